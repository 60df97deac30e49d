"""Lets kernels on numba-cuda loop over other packages' types, as they can on the built-in target.

numba-cuda takes from Numba's registry only what other packages have put there, going by a
function's module. But Numba's `iternext_impl` wraps a package's function in one of Numba's own.
"""

from functools import partial
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

FOREIGN_ITERATORS = Fault("foreign-iterators", fixed_by=FixedBy.IMPORT,
    cause="numba-cuda drops the iterators of other packages' types, such as Awkward's arrays.",
    fix="keeps them",
    errors=("No definition for lowering iternext(ak.",))  # fmt: skip

REPAIR = Repair(FOREIGN_ITERATORS, where=has(traits.FILTERS_REGISTRY))
_SEEN = "_numba_bootstrap_seen"  # in a registry: how many of its functions we have looked at


@REPAIR.wraps(".core.base", "BaseContext.install_external_registry")
def _claim(cuda: Cuda, original: Original, registry: Any) -> Any:
    """Give each of Numba's `iternext` wrappers the module of the type that it is for."""
    patches, added = cuda.session.patches, registry.functions[getattr(registry, _SEEN, 0) :]
    if added:
        patches.set(registry, _SEEN, len(registry.functions))
    for function, operation, types in added:
        if operation != "iternext" or not types:
            continue
        wrappers, owners = function.__module__, getattr(types[0], "__module__", "numba.")
        if wrappers.startswith("numba.") and not owners.startswith("numba."):
            function.__module__ = owners
            patches.on_undo(partial(setattr, function, "__module__", wrappers))
            cuda.applied(REPAIR, "other packages' iterators work in kernels")
    return original()
