"""The self-test's parent process: it sends stages to children, and outlives their crashes."""

from __future__ import annotations

import contextlib
from typing import Any, Dict, Iterator, Sequence

from .. import _backends as _backend
from .._core import child as _child
from .._core.host import Host
from . import _stages

Result = Dict[str, Any]

_SPOILS_CONTEXT = ("ILLEGAL", "LAUNCH_FAILED", "MISALIGNED")


def run(
    where: str, stages: Sequence[str], seconds: float, environ: dict[str, str]
) -> Iterator[Result]:
    """The stages' results, each as it ends. After a crash, a fresh child takes over the rest."""
    environ = {"NUMBA_ENABLE_CUDASIM": str(int(where == "simulator")), **environ}
    pending = list(stages)
    while pending:
        with _child.Child(_child.command("selftest._worker", where, *pending), environ) as child:
            while pending:
                head = {"name": pending.pop(0).partition("=")[0], "where": where}
                try:
                    result = child.next(seconds)
                except _child.Lost as reason:
                    yield {**head, "status": "failed", "detail": str(reason), "seconds": None}
                    break
                yield {**head, **result}
                if result["status"] == "failed" and any(
                    w in result["detail"] for w in _SPOILS_CONTEXT
                ):
                    break


def results(seconds: float, more: Sequence[str] = ()) -> Iterator[Result]:
    """Every stage of the self-test, and then `more` on the GPU."""
    kernels: tuple[str, ...] = (*_stages.BASICS, *_stages.RUNGS, *_stages.LINKED)
    rocm = _backend.wants_rocm(Host.current())
    if rocm:
        device, kernels = "ROCm device", _stages.ROCM
        stages = ["environment", device, *kernels]
    else:
        device = "driver"
        stages = ["environment", device, "libNVVM", *kernels, "torch", *more]
    with contextlib.closing(run("gpu", stages, seconds, {})) as on_gpu:  # type: ignore[type-var]
        for result in on_gpu:
            yield result
            if result["name"] == device and result["status"] != "passed":
                break
        else:
            return
    # A driver that has just crashed or hung must not get another chance to.
    lost = {"NUMBA_CUDA_DRIVER": "0", "NUMBA_HSA_DRIVER": "0"} if result["seconds"] is None else {}
    yield from run("compiler", kernels if rocm else ("libNVVM", *kernels), seconds, lost)
    yield from run("simulator", () if rocm else _stages.PORTABLE, seconds, lost)
