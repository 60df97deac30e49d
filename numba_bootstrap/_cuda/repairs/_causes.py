"""Which of the plan's findings explains an error. This is loaded only once something has failed."""

from __future__ import annotations

from ..._faults import Finding, Level
from ..._faults.packages import OUTGROWN
from ..._faults.toolkit import (
    LIBDEVICE_MISSING,
    LIBNVVM_MISSING,
    LIBNVVM_REFUSED,
    LIBNVVM_UNFIT,
    NVJITLINK_TOO_NEW,
    PARTIAL_TOOLKIT,
    WORKAROUND,
)
from ..._install import shadows
from ..._install.installers import with_command
from ..loaded_target import Cuda
from ..plan import clues
from ..plan.verdict import outgrown, refused_architecture
from ..planner import findings, first_fault
from .library_search import NOT_FOUND
from .ptx_version import LTO_REFUSED, PTX_TOO_NEW
from .runtime_version import NO_RUNTIME

# Where the user's code is compiled and loaded, a fault explains only errors it is known by.
_KNOWN_BY = {
    LIBNVVM_MISSING: (NOT_FOUND, NO_RUNTIME),
    LIBDEVICE_MISSING: (NOT_FOUND,),
    PARTIAL_TOOLKIT: (NOT_FOUND, PARTIAL_TOOLKIT),
    LIBNVVM_UNFIT: (LIBNVVM_UNFIT, NO_RUNTIME, PTX_TOO_NEW, LTO_REFUSED),
    LIBNVVM_REFUSED: (PTX_TOO_NEW, LTO_REFUSED),
    NVJITLINK_TOO_NEW: (NVJITLINK_TOO_NEW, LIBNVVM_UNFIT),
    WORKAROUND: (PTX_TOO_NEW, LTO_REFUSED),
}


def find_for_loading(cuda: Cuda, error: Exception) -> Finding | None:
    """For an error from loading a library. Any fault of the plan's explains that."""
    plan = cuda.planner.with_gpus()
    found = findings(plan) if plan else []
    return next((f for f in found if f.level == Level.FAULT or f.is_a(WORKAROUND)), None)


def is_misfit(cuda: Cuda) -> bool:
    """Whether the toolkit loads, and yet cannot serve this driver or GPU."""
    plan = cuda.planner.with_gpus(ask_nvml=False)
    fault = plan and first_fault(plan)
    return bool(fault and fault.is_a(LIBNVVM_UNFIT, LIBNVVM_REFUSED, NVJITLINK_TOO_NEW))


def find_for_compiling(cuda: Cuda, error: Exception) -> Finding | None:
    """For an error from compiling or loading a kernel."""
    plan, text = cuda.planner.with_gpus(), f"{type(error).__name__}: {error}"
    if plan is None:
        return None
    for finding in findings(plan):
        kinds = [
            kind for fault, known in _KNOWN_BY.items() if finding.is_a(fault) for kind in known
        ]
        if finding.level != Level.NOTE and any(kind.search(text) for kind in kinds):
            return finding
    asked = clues.architecture(text) if LIBNVVM_UNFIT.search(text) else ()
    asked = getattr(cuda.config, "FORCE_CUDA_CC", None) or asked  # then nothing else compiles
    return refused_architecture(plan, asked[:2]) if asked else None


def find_for_importing(cuda: Cuda, error: Exception) -> Finding | None:
    """For an error that says that the packages do not go together."""
    hidden = next(shadows.in_this_process(cuda.host), None)
    is_moved = OUTGROWN.search(str(error))
    finding = hidden or (is_moved and outgrown(cuda.target, str(error)))
    return with_command(cuda.host, finding) if finding else None
