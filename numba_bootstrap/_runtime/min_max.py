"""Restores `min` and `max` in kernels. https://github.com/numba/numba/issues/10753"""

from __future__ import annotations

import operator
from functools import lru_cache
from typing import Any, Callable

from .._faults import Fault, FixedBy
from .attachment import Attachment
from .repair import Repair

FAULT = Fault("min-max", fixed_by=FixedBy.IMPORT,
    effect="`min` and `max` do not compile in kernels",
    cause="Numba 0.66 made `min` and `max` take `*args`, which the built-in target, "
    "numba-hip and numba-cuda before 0.8 cannot call.",
    fix="restores them, with the results of Numba 0.61",
    errors=("Signature mismatch: 2 argument types given, but function takes 1",
            "Signature mismatch: 3 argument types given, but function takes 1",
            "Signature mismatch: 4 argument types given, but function takes 1",
            "object of type 'Integer' has no len()", "object of type 'Float' has no len()"),
)  # fmt: skip


def restore(to: Attachment, repair: Repair, typing: Any, lowering: Any, target: str) -> None:
    """Type and lower the two in one target's registries, so that they give what they used to."""
    declared = [t for function, kind in typing.globals if function is max for t in kind.templates]
    if any(template.__module__ != __name__ for template in declared):
        return  # the target has them again
    in_force: list[bool] = []  # Numba's registries cannot forget, so the typing declines instead

    @lru_cache(maxsize=None)
    def fails_stock(context: Any, function: Any, args: tuple[Any, ...]) -> bool:
        in_force.clear()  # Numba compiles under one lock, so no other thread sees this
        try:
            return context.resolve_function_type(function, args, {}) is None
        except Exception:
            return True
        finally:
            in_force.append(True)

    def is_needed(context: Any, function: Any, args: tuple[Any, ...]) -> bool:
        """Numba's own way is tried first. Where that works, it gives another value for a NaN."""
        if not (in_force and fails_stock(context, function, tuple(args))):
            return False
        to.applied(repair, "min and max compile in kernels, with their results of Numba 0.61")
        return True

    for function, comparison in ((min, operator.lt), (max, operator.gt)):
        _lower(lowering, function, comparison)
        _declare(typing, function, target, is_needed)
    in_force.append(True)
    to.patches.on_undo(in_force.clear)


def _declare(
    registry: Any, function: Callable[..., Any], target: str, is_needed: Callable[..., bool]
) -> None:
    from numba.core import types
    from numba.core.typing.templates import AbstractTemplate, signature

    scalars = (types.Number, types.Boolean, types.NPDatetime, types.NPTimedelta)

    class Template(AbstractTemplate):
        key = function
        metadata = {"target": target}  # noqa: RUF012  (tried before the generic overloads)

        def generic(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
            packed = len(args) == 1 and isinstance(args[0], types.BaseTuple)
            values = tuple(args[0]) if packed else args
            if kws or len(values) < (1 if packed else 2):
                return None
            if not all(isinstance(value, scalars) for value in values):
                return None
            result = self.context.unify_types(*map(types.unliteral, values))
            if result is None or not is_needed(self.context, function, args):
                return None
            return signature(result, *map(types.unliteral, args))

    registry.register_global(function, types.Function(Template))


def _lower(registry: Any, function: Callable[..., Any], comparison: Callable[..., Any]) -> None:
    from numba.core import cgutils, types
    from numba.cpython.builtins import do_minmax

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kinds = signature.args
        if len(args) == 1:
            kinds, args = list(kinds[0]), cgutils.unpack_tuple(builder, args[0])
        return do_minmax(context, builder, kinds, args, comparison)

    registry.lower(function, types.VarArg(types.Any))(lower)
