"""Which of the plan's findings explains an error. This is loaded only once something has failed."""

from __future__ import annotations

from ..._core import shadows
from ..._core.faults import WORKAROUND
from ..._core.findings import Finding, Level
from ..._core.installers import with_command
from ..attachment import Cuda
from ..plan import clues, faults
from ..plan.verdict import outgrown, refused_architecture
from .library_search import NOT_FOUND
from .ptx_version import LTO_REFUSED, PTX_TOO_NEW
from .runtime_version import NO_RUNTIME

# Where the user's code is compiled and loaded, a fault explains only errors it is known by.
_KNOWN_BY = {
    faults.LIBNVVM_MISSING: (NOT_FOUND, NO_RUNTIME),
    faults.LIBDEVICE_MISSING: (NOT_FOUND,),
    faults.PARTIAL_TOOLKIT: (NOT_FOUND, faults.PARTIAL_TOOLKIT),
    faults.LIBNVVM_UNFIT: (faults.LIBNVVM_UNFIT, NO_RUNTIME, PTX_TOO_NEW, LTO_REFUSED),
    faults.LIBNVVM_REFUSED: (PTX_TOO_NEW, LTO_REFUSED),
    faults.NVJITLINK_TOO_NEW: (faults.NVJITLINK_TOO_NEW, faults.LIBNVVM_UNFIT),
    WORKAROUND: (PTX_TOO_NEW, LTO_REFUSED),
}


def of_compiling(cuda: Cuda, error: Exception) -> Finding | None:
    """For an error from compiling or loading a kernel."""
    decision, text = cuda.informed(), f"{type(error).__name__}: {error}"
    if decision is None:
        return None
    for finding in decision.findings:
        kinds = [
            kind for fault, known in _KNOWN_BY.items() if finding.is_a(fault) for kind in known
        ]
        if finding.level != Level.NOTE and any(kind.search(text) for kind in kinds):
            return finding
    asked = clues.architecture(text) if faults.LIBNVVM_UNFIT.search(text) else ()
    asked = getattr(cuda.config, "FORCE_CUDA_CC", None) or asked  # then nothing else compiles
    return refused_architecture(decision.facts, decision.plan, asked[:2]) if asked else None


def of_importing(cuda: Cuda, error: Exception) -> Finding | None:
    """For an error that says that the packages do not go together."""
    hidden = next(shadows.in_this_process(cuda.host), None)
    is_moved = faults.OUTGROWN.search(str(error))
    finding = hidden or (is_moved and outgrown(cuda.target, str(error)))
    return with_command(cuda.host, finding) if finding else None
