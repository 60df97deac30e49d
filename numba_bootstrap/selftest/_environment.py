"""The first two stages: what is installed, and whether the driver starts."""

from __future__ import annotations

from typing import Any

from .. import _backends as _backend
from .. import status
from .._core.files import dotted
from .._core.host import Host
from ._stages import Skip


def describe(name: str, where: str) -> dict[str, Any]:
    """The report, which fails the stage if it has a fault."""
    report = status()
    facts = report.to_dict()
    faults = [f for f in report._findings if f.level == "fault"]
    summary = [" ".join(facts["target"].values())] if facts["target"] else []
    summary += [
        f"{kind} {library['version']}".strip() for kind, library in facts["libraries"].items()
    ]
    lines = [", ".join(summary), *faults, *(f for f in report._findings if f.level == "warning")]
    detail = "\n".join(map(str, filter(None, lines)))
    return {"status": "failed" if faults else "passed", "detail": detail, "report": facts}


def start_driver(name: str, where: str) -> str:
    """Make a context. Skips only where the machine has no GPU at all."""
    from numba import cuda
    from numba.cuda.cudadrv.error import CudaSupportError

    try:
        device = cuda.current_context().device
    except CudaSupportError as error:
        report = status().to_dict()
        answers = report["driver"] and "CUDA_ERROR_NO_DEVICE" not in str(error)
        if answers or report["gpus"] or _backend.has_nvidia_device(Host.current()):
            raise
        raise Skip("this machine has no NVIDIA GPU") from None
    label = device.name.decode() if isinstance(device.name, bytes) else device.name
    return f"{label}, compute capability {dotted(device.compute_capability[:2])}"
