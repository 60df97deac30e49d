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


REPAIR = Repair(UNKNOWN_ATTRIBUTE, where=_is_renamed)


@REPAIR.wraps("llvmlite.ir.values", "_BaseArgument.add_attribute")
def _leave_out(cuda: Cuda, original: Original, attr: str) -> Any:
    try:
        return original()
    except ValueError:
        if attr != "nocapture" or not cuda.owns(caller()):
            raise
    cuda.applied(REPAIR, "the attribute `nocapture` is left out")
    return None
