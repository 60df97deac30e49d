"""The self-test's parent process: it sends stages to children, and outlives their crashes."""

from __future__ import annotations

import contextlib
from typing import Any, Dict, Iterator, Sequence

from .. import _backends
from .._core import child
from .._core.host import Host
from ._stages import COMPILER, FAILED, GPU, PASSED, SIMULATOR, SUITES, Suite

Result = Dict[str, Any]


def suite() -> Suite:
    """The stages for this machine's backend."""
    return SUITES[_backends.chosen(Host.current()).name]


def run(
    where: str, stages: Sequence[str], seconds: float, environ: dict[str, str]
) -> Iterator[Result]:
    """The stages' results, each as it ends. After a crash, a fresh child takes over the rest."""
    environ = {"NUMBA_ENABLE_CUDASIM": "1" if where == SIMULATOR else "0", **environ}
    pending = list(stages)
    while pending:
        with child.Child(child.command("selftest._worker", where, *pending), environ) as worker:
            while pending:
                head = {"name": pending.pop(0).partition("=")[0], "where": where}
                try:
                    result = worker.next(seconds)
                except child.Lost as reason:
                    yield {**head, "status": FAILED, "detail": str(reason), "seconds": None}
                    break
                spoiled = result.pop("spoiled", False)
                yield {**head, **result}
                if spoiled:
                    break


def results(seconds: float, more: Sequence[str] = ()) -> Iterator[Result]:
    """Every stage of the self-test, and then `more` of its GEMMs on the GPU."""
    device, kernels, gpu_only, portable, has_gemms = suite()
    stages = ["environment", device, *kernels, *gpu_only, *(more if has_gemms else ())]
    with contextlib.closing(run(GPU, stages, seconds, {})) as on_gpu:  # type: ignore[type-var]
        for result in on_gpu:
            yield result
            if result["name"] == device and result["status"] != PASSED:
                break
        else:
            return
    # A driver that has just crashed or hung must not get another chance to.
    lost = {"NUMBA_CUDA_DRIVER": "0", "NUMBA_HSA_DRIVER": "0"} if result["seconds"] is None else {}
    yield from run(COMPILER, kernels, seconds, lost)
    yield from run(SIMULATOR, portable, seconds, lost)
