"""Leaves out an attribute of LLVM's that llvmlite no longer knows, as numba-cuda 0.30.4 does.

It is only a hint to the optimiser, and libNVVM does not read its new spelling.
"""

from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original, caller
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda

UNKNOWN_ATTRIBUTE = Fault("no-capture", fixed_by=FixedBy.IMPORT,
    cause="llvmlite 0.48 renamed an attribute that numba-cuda writes for `a.min()`, `a.copy()` and "
    "all else that allocates.",
    fix="leaves the attribute out",
    errors=("unknown attr 'nocapture'",))  # fmt: skip


def _is_renamed(cuda: Cuda) -> bool:
    is_old = () < cuda.version("llvmlite") < (0, 48)
    return bool(cuda.target.has(traits.WRITES_NOCAPTURE)) and not is_old


def _numba_writes_it(cuda: Cuda) -> bool:
    return _is_renamed(cuda) and bool(cuda.target.has(traits.USES_NUMBAS_PASSES))


REPAIR = Repair(UNKNOWN_ATTRIBUTE, where=_is_renamed)
NEW_SPELLING = Repair(UNKNOWN_ATTRIBUTE, where=_numba_writes_it)


@REPAIR.wraps("llvmlite.ir.values", "_BaseArgument.add_attribute")
def _leave_out(cuda: Cuda, original: Original, attr: str) -> Any:
    try:
        return original()
    except ValueError:
        if attr != "nocapture" or not cuda.owns(caller()):
            raise
    cuda.applied(REPAIR, "the attribute `nocapture` is left out")
    return None


@NEW_SPELLING.wraps(".cudadrv.nvvm", "llvm_replace")
def _take_out(cuda: Cuda, original: Original) -> str:
    text: str = original()
    if " captures(none)" in text:
        cuda.applied(NEW_SPELLING, "the attribute `captures(none)` is left out")
    return text.replace(" captures(none)", "")
