"""The first two stages: what is installed, and whether the driver starts."""

from __future__ import annotations

import functools
from typing import Any

from .. import _cuda
from .._core.host import Host
from .._core.versions import Version, dotted
from .._cuda.loaded_target import Cuda
from .._cuda.plan.choice import Plan
from .._doctor import status
from .._faults import Level
from .._faults.driver import NO_DEVICE
from .._runtime import session
from ._stages import FAILED, PASSED, Skip


def facts() -> dict[str, Any]:
    """This process's report, as data."""
    return status.report(session.current()).to_dict()


def describe(name: str, where: str) -> dict[str, Any]:
    """The report, which fails the stage if it has a fault."""
    report = status.report(session.current())
    data = report.to_dict()
    summary = [" ".join(data["target"].values())] if data["target"] else []
    summary += [f"{kind} {found['version']}".strip() for kind, found in data["libraries"].items()]
    wrong = [
        f for level in (Level.FAULT, Level.WARNING) for f in report.findings if f.level == level
    ]
    detail = "\n".join(map(str, filter(None, [", ".join(summary), *wrong])))
    return {"status": PASSED if data["ok"] else FAILED, "detail": detail, "report": data}


@functools.lru_cache(maxsize=None)
def current_plan() -> Plan:
    """The plan of the CUDA target that this process has imported."""
    current = session.current()
    loaded = [to for to in current.attached.values() if isinstance(to, Cuda)] if current else []
    plan: Plan = loaded[0].plan() if loaded else status.describe(current, Host.current()).plan
    return plan


def capability(device: Any = None) -> Version:
    """A GPU's compute capability; by default, the current one's."""
    from ._kernels.target import cuda

    return tuple((device or cuda.get_current_device()).compute_capability[:2])


def _name(device: Any) -> str:
    return str(device.name.decode() if isinstance(device.name, bytes) else device.name)


def devices() -> dict[str, Any]:
    """Each visible GPU, by a label for people; none where the driver does not start."""
    from ._kernels.target import cuda

    try:
        return {f"GPU {index} ({_name(gpu)})": gpu for index, gpu in enumerate(cuda.gpus)}
    except Exception:  # the stage meets the same error
        return {}


def start_driver(name: str, where: str) -> str:
    """Make a context. Skips only where the machine has no GPU at all."""
    from ._kernels.target import cuda

    try:
        device = cuda.current_context().device
    except cuda.CudaSupportError as error:
        report = facts()
        answers = report["driver"] and not NO_DEVICE.search(str(error))
        if answers or report["gpus"] or _cuda.has_device(Host.current()):
            raise
        raise Skip("this machine has no NVIDIA GPU") from None
    return f"{_name(device)}, compute capability {dotted(capability(device))}"
