"""Restores `min` and `max` in kernels. https://github.com/numba/numba/issues/10753"""

from __future__ import annotations

import operator
import os
from types import ModuleType
from typing import Any, Callable

from ..._core.files import read_text
from ..._core.findings import Fault, Mender
from ..attachment import Cuda
from ..discovery.target import BUILT_IN

MIN_MAX = Fault("min-max", mender=Mender.IMPORT,
    cause="Numba 0.66 made `min` and `max` take `*args`, which the built-in target cannot call.",
    cure="restores them, with the results of Numba 0.61",
    errors=("Signature mismatch: ... argument types given, but function takes 1",))  # fmt: skip


def apply(cuda: Cuda) -> None:
    """Type and lower the two for the CUDA target alone, so that they give what they used to.

    The target still has its lowerings of two floats to libdevice's `fmax` and `fmin`, which
    ignore a NaN. Typing the call directly makes them reachable again.
    """
    builtins = os.path.join(os.path.dirname(cuda.target.folder), "cpython", "builtins.py")
    if cuda.target.name != BUILT_IN or "def ol_max(*" not in read_text(builtins):
        return
    in_force = [True]  # Numba's registries cannot forget, so the undo makes the typing decline
    cuda.session.patches.on_undo(in_force.clear)

    def register(module: ModuleType) -> None:
        from numba.cuda import cudaimpl

        for function, comparison in ((min, operator.lt), (max, operator.gt)):
            _declare(module.registry, function, in_force)
            _lower(cudaimpl.registry, function, comparison)

    cuda.session.after("numba.cuda.cudadecl", register)
    cuda.session.mended(MIN_MAX, "min and max compile in kernels, with their results of Numba 0.61")


def _scalars() -> tuple[type, ...]:
    from numba.core import types

    return types.Number, types.Boolean, types.NPDatetime, types.NPTimedelta


def _declare(registry: Any, function: Callable[..., Any], in_force: list[bool]) -> None:
    from numba.core import types
    from numba.core.typing.templates import AbstractTemplate, signature

    class Template(AbstractTemplate):
        key = function
        metadata = {"target": "cuda"}  # noqa: RUF012  (tried before the generic overloads)

        def generic(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
            packed = len(args) == 1 and isinstance(args[0], types.BaseTuple)
            values = tuple(args[0]) if packed else args
            if not in_force or kws or len(values) < (1 if packed else 2):
                return None
            if not all(isinstance(value, _scalars()) for value in values):
                return None
            result = self.context.unify_types(*map(types.unliteral, values))
            return None if result is None else signature(result, *map(types.unliteral, args))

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
