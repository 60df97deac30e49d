"""Lets a kernel have an inner function with annotations on Python 3.14.

Python now attaches them with a new flag, which the targets' copies of Numba's bytecode reader lack.
https://github.com/numba/numba/issues/10319
"""

import sys
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda

UNKNOWN_FLAG = Fault("inner-annotations", fixed_by=FixedBy.IMPORT,
    cause="On Python 3.14, the target cannot read an inner function that has annotations.",
    fix="skips the annotations, which Numba never uses",
    errors=("byteflow.py..., in op_SET_FUNCTION_ATTRIBUTE",))  # fmt: skip
_ANNOTATE = 0x10

REPAIR = Repair(
    UNKNOWN_FLAG,
    where=lambda cuda: sys.version_info >= (3, 14) and cuda.target.has(traits.READS_BYTECODE),
)


@REPAIR.wraps(".core.byteflow", "TraceRunner.op_SET_FUNCTION_ATTRIBUTE")
def _skip(cuda: Cuda, original: Original, state: Any, inst: Any) -> Any:
    if inst.arg != _ANNOTATE:
        return original()
    function = state.pop()
    state.pop()  # the function that would compute the annotations
    state.push(function)
    cuda.applied(REPAIR, "inner functions may have annotations")
    return None
