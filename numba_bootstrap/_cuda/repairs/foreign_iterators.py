"""Lets kernels on numba-cuda loop over other packages' types, as they can on the built-in target.

numba-cuda takes from Numba's registry only what other packages have put there, going by a
function's module. But Numba's `iternext_impl` wraps a package's function in one of Numba's own.
"""

from __future__ import annotations

from functools import partial
from typing import Any

from ..._core.findings import Fault, Mender
from ..._core.value import Original
from ..attachment import Cuda

FOREIGN_ITERATORS = Fault("foreign-iterators", mender=Mender.IMPORT,
    cause="numba-cuda drops the iterators of other packages' types, such as Awkward's arrays.",
    cure="keeps them",
    errors=("No definition for lowering iternext(ak.",))  # fmt: skip
_WRAPPERS = "numba.core.imputils"


def apply(cuda: Cuda) -> None:
    """Give such a wrapper the module of the type that it is for."""
    seen: dict[int, int] = {}  # how many of each registry's functions

    def claim(registry: Any) -> None:
        start, seen[id(registry)] = seen.get(id(registry), 0), len(registry.functions)
        for function, operation, types in registry.functions[start:]:
            module = getattr(types[0], "__module__", "numba.") if types else "numba."
            wrapped = getattr(function, "__module__", "") == _WRAPPERS
            if wrapped and operation == "iternext" and not module.startswith("numba."):
                function.__module__ = module
                cuda.session.patches.on_undo(partial(setattr, function, "__module__", _WRAPPERS))
                cuda.session.mended(FOREIGN_ITERATORS, "other packages' iterators work in kernels")

    def install(original: Original, context: Any, registry: Any) -> Any:
        cuda.session.guard(claim, registry)
        return original(context, registry)

    cuda.wrap("core.base", "BaseContext.install_external_registry", install)
