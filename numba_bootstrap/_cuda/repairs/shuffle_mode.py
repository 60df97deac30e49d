"""Writes the kind of a warp shuffle as a constant, which libNVVM requires for Blackwell.

https://github.com/NVIDIA/numba-cuda/issues/228
"""

from __future__ import annotations

import re
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

COMPUTED_MODE = Fault("shuffle-mode", fixed_by=FixedBy.IMPORT,
    cause="For a Blackwell GPU, libNVVM crashes on `cuda.shfl_sync` and its kin as numba-cuda "
    "before 0.10 writes them.",
    fix="writes them as later releases do")  # fmt: skip
_CALL = re.compile(r'(@"llvm\.nvvm\.shfl\.sync\.i32"\(i32 [^,]+, i32 )(%[^,]+)')

REPAIR = Repair(COMPUTED_MODE, where=has(traits.COMPUTES_SHUFFLE_MODE))


def with_constant_modes(module: str) -> str:
    """LLVM's text, in which a mode that is only a narrowed constant is that constant."""

    def fold(call: re.Match[str]) -> str:
        function = module[module.rfind("\ndefine ", 0, call.start()) : call.start()]
        constant = re.search(rf"{re.escape(call[2])} = trunc i64 ([0-3]) to i32", function)
        is_call = "declare " not in function.rpartition("\n")[2]
        return call[1] + constant[1] if constant and is_call else call[0]

    return _CALL.sub(fold, module)


@REPAIR.wraps(".cudadrv.nvvm", "llvm_replace")
def _fold(cuda: Cuda, original: Original) -> Any:
    folded = with_constant_modes(original())
    if folded != original():
        cuda.applied(REPAIR, "warp shuffles compile for Blackwell")
    return folded
