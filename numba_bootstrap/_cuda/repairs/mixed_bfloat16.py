"""Gives bfloat16 and another number a common type, as in `max(a[i], 0)` or `x if c else 0.5`.

The type asks the typing context, which asks the type again. We have it ask as float32, which holds
every bfloat16 exactly. Where the other number is asked first, it looks for a NumPy type in vain.
"""

import sys
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

ENDLESS_UNIFY = Fault("mixed-bfloat16", fixed_by=FixedBy.IMPORT,
    cause="The target fails, or recurses without end, where bfloat16 meets another type of number.",
    fix="takes the type that float32 would have there",
    errors=('ext_types.py", line ..., in unify',
            "__nv_bfloat16 cannot be represented as a NumPy dtype"))  # fmt: skip

REPAIR = Repair(ENDLESS_UNIFY, where=has(traits.HAS_BFLOAT16))
AS_SECOND = Repair(ENDLESS_UNIFY, where=has(traits.HAS_BFLOAT16))


class _AsFloat32:
    """A typing context that answers for float32 when it is asked about this type."""

    def __init__(self, cuda: Cuda, context: Any, bfloat16: Any) -> None:
        self._cuda, self._context, self._bfloat16 = cuda, context, bfloat16

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def unify_pairs(self, first: Any, second: Any) -> Any:
        if first is self._bfloat16:
            self._cuda.applied(REPAIR, "bfloat16 has a common type with other numbers")
            first = sys.modules[type(first).__module__].Float("float32")
        return self._context.unify_pairs(first, second)


@REPAIR.wraps(".types", "Bfloat16.unify", where=has(traits.TYPES_ARE_ONE_FILE))
@REPAIR.wraps(".types.ext_types", "Bfloat16.unify", where=has(traits.TYPES_ARE_A_PACKAGE))
def _unify(cuda: Cuda, original: Original, self: Any, typingctx: Any) -> Any:
    return original(typingctx=_AsFloat32(cuda, typingctx, self))


@AS_SECOND.wraps(".typing.context", "BaseContext.unify_pairs")
def _ask_bfloat16(cuda: Cuda, original: Original, self: Any, first: Any, second: Any) -> Any:
    try:
        return original()
    except Exception as error:
        if type(second).__name__ != "Bfloat16" or not ENDLESS_UNIFY.search(str(error)):
            raise
    return second.unify(self, first)
