"""The child process that runs stages: `_worker WHERE STAGE...`, with one event for each.

Given "wait" for a first stage, it does what needs no GPU, and then waits for its stdin to end.
"""

from __future__ import annotations

import contextlib
import gc
import sys
import time
import warnings
from importlib import import_module
from typing import Any, Callable

from .._core.child import emit
from ._stages import FAILED, GPU, ON_EACH_GPU, PASSED, SKIPPED, STAGES, WAIT, Skip


def _attempt(where: str, action: Callable[[], Any]) -> dict[str, Any]:
    """A stage returns its detail, or a dict with that and more."""
    try:
        outcome = action()
    except Skip as reason:
        return {"status": SKIPPED, "detail": str(reason)}
    except Exception as error:
        ours = isinstance(error, AssertionError) or hasattr(error, "explained")
        detail = str(error) if ours else f"{type(error).__name__}: {error}"
        # After an error of the driver's, every later call in this context may fail.
        return {"status": FAILED, "detail": detail.strip(), "spoiled": where == GPU and not ours}
    return {"status": PASSED, **(outcome if isinstance(outcome, dict) else {"detail": outcome})}


def _on_each_gpu(stage: Callable[[], Any]) -> Any:
    """Where several GPUs are visible, the stage runs on each, and a failure names its GPU."""
    from ._environment import devices

    found = devices()
    if len(found) < 2:
        return stage()

    def on(device: Any) -> Any:
        with device:
            return stage()

    results = {}
    for label, device in found.items():
        emit(progress=label, gpu=label)
        results[label] = _attempt(GPU, lambda device=device: on(device))  # type: ignore[misc]
        if results[label].get("spoiled"):
            break
    failed = {label: result for label, result in results.items() if result["status"] == FAILED}
    if failed:
        detail = "\n".join(f"{label}: {result['detail']}" for label, result in failed.items())
        return {**[*failed.values()][-1], "detail": detail}
    passed = [result for result in results.values() if result["status"] == PASSED]
    if not passed:
        return next(iter(results.values()))
    return {"detail": f"on {len(passed)} of {len(found)} GPUs; {passed[0]['detail']}"}


def run(where: str, name: str, *args: str) -> dict[str, Any]:
    module, function = STAGES[name].split(":")

    def stage() -> Any:
        return getattr(import_module(module, __package__), function)(name, where, *args)

    each = where == GPU and name in ON_EACH_GPU
    return _attempt(where, (lambda: _on_each_gpu(stage)) if each else stage)


def main(where: str, *stages: str) -> None:
    """Run the stages in order. "NAME=ARGUMENT" gives one an argument."""
    warnings.simplefilter("ignore")  # ours are in the environment's report
    gc.set_threshold(200_000)  # importing and compiling make little garbage, and many objects
    if stages[:1] == (WAIT,):
        stages = stages[1:]
        for name in (stage.partition("=")[0] for stage in stages):
            with contextlib.suppress(Exception):  # the stage will meet it again, and report it
                module = import_module(STAGES[name].partition(":")[0], __package__)
                getattr(module, "warm_up", str)(name)
        sys.stdin.read()
    for stage in stages:
        start = time.perf_counter()
        emit(**run(where, *stage.split("=")), seconds=round(time.perf_counter() - start, 2))


if __name__ == "__main__":
    main(*sys.argv[1:])
