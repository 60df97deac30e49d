"""The child process that runs stages: `_worker WHERE STAGE...`, with one event for each."""

from __future__ import annotations

import sys
import time
import warnings
from importlib import import_module
from typing import Any

from .._core.child import emit
from ._stages import FAILED, GPU, PASSED, SKIPPED, STAGES, Skip


def run(where: str, name: str, *args: str) -> dict[str, Any]:
    """Run one stage. A stage returns its detail, or a dict with that and more."""
    module, function = STAGES[name].partition(":")[::2]
    try:
        outcome = getattr(import_module(module, __package__), function)(name, where, *args)
    except Skip as reason:
        return {"status": SKIPPED, "detail": str(reason)}
    except Exception as error:
        ours = isinstance(error, AssertionError) or hasattr(error, "explained")
        detail = str(error) if ours else f"{type(error).__name__}: {error}"
        # After an error of the driver's, every later call in this context may fail.
        return {"status": FAILED, "detail": detail.strip(), "spoiled": where == GPU and not ours}
    return {"status": PASSED, **(outcome if isinstance(outcome, dict) else {"detail": outcome})}


def main(where: str, *stages: str) -> None:
    """Run the stages in order. "NAME=ARGUMENT" gives one an argument."""
    warnings.simplefilter("ignore")  # ours are in the environment's report
    for stage in stages:
        start = time.perf_counter()
        emit(**run(where, *stage.split("=")), seconds=round(time.perf_counter() - start, 2))


if __name__ == "__main__":
    main(*sys.argv[1:])
