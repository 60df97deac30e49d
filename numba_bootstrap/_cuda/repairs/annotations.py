"""Lets a kernel have an inner function with annotations on Python 3.14.

Python now attaches them with a new flag, which the targets' copies of Numba's bytecode reader lack.
numba-cuda 0.20 has only half a copy, and on any Python cannot take what Numba's half says of them.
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
    effect="kernels with an inner function do not compile",
    cause="The target cannot read an inner function, since Python 3.14 has changed annotations.",
    fix="skips the annotations, which Numba never uses",
    errors=("byteflow.py..., in op_SET_FUNCTION_ATTRIBUTE",
            "op_MAKE_FUNCTION() got an unexpected keyword argument 'annotate'"))  # fmt: skip
_ANNOTATE = 0x10

REPAIR = Repair(
    UNKNOWN_FLAG,
    where=lambda cuda: sys.version_info >= (3, 14) and cuda.target.has(traits.READS_BYTECODE),
)
HALF_A_COPY = Repair(
    UNKNOWN_FLAG,
    where=lambda cuda: cuda.target.numba >= (0, 63) and cuda.target.has(traits.INTERPRETS_BYTECODE),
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


@HALF_A_COPY.wraps(".core.interpreter", "Interpreter._dispatch")
def _leave_out(cuda: Cuda, original: Original, kws: Any) -> Any:
    if "annotate" not in kws:
        return original()
    cuda.applied(HALF_A_COPY, "kernels may have inner functions")
    return original(kws={name: value for name, value in kws.items() if name != "annotate"})
