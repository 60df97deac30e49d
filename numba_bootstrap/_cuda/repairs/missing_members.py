"""Supplies two members of Numba's classes that a target uses, and that some releases lack."""

from importlib import import_module
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda

NO_RELOAD_INIT = Fault("reload-init", fixed_by=FixedBy.IMPORT,
    cause="Numba 0.63.0 gives an attribute to the CPU's libraries alone, and asks it of all.",
    fix="gives it to the GPU's too, as 0.63.1 does",
    errors=("'CUDACodeLibrary' object has no attribute '_reload_init'",))  # fmt: skip
NO_ARGUMENT_TYPES = Fault("argument-types", fixed_by=FixedBy.IMPORT,
    cause="numba-cuda up to 0.0.18 calls a method that Numba 0.61 removed.",
    fix="puts it back",
    errors=("has no attribute 'resolve_argument_type'",))  # fmt: skip


def _lacks_reload_init(cuda: Cuda) -> bool:
    """https://github.com/numba/numba/issues/10373"""
    return cuda.target.numba_release == (0, 63, 0) and bool(
        cuda.target.has(traits.USES_NUMBAS_PASSES)
    )


def _lacks_argument_types(cuda: Cuda) -> bool:
    asks = cuda.target.has(traits.ASKS_ARGUMENT_TYPES)
    return bool(asks) and cuda.target.numba >= (0, 61)


RELOAD_INIT = Repair(NO_RELOAD_INIT, where=_lacks_reload_init, needed=_lacks_reload_init)
ARGUMENT_TYPES = Repair(NO_ARGUMENT_TYPES, where=_lacks_argument_types)
ARGUMENT_TYPES.reads(".target", "CUDATypingContext")


@RELOAD_INIT.wraps(".codegen", "CUDACodeLibrary.__init__")
def _add_reload_init(cuda: Cuda, original: Original, self: Any) -> Any:
    self._reload_init = set()
    cuda.applied(RELOAD_INIT, "the GPU's libraries have the attribute that Numba 0.63.0 asks for")
    return original()


@ARGUMENT_TYPES.when_ready
def _add_argument_types(cuda: Cuda) -> None:
    typing = import_module("numba.core.typing.typeof")
    typeof, as_argument = typing.typeof, typing.Purpose.argument

    def resolve_argument_type(context: Any, value: Any) -> Any:
        target = cuda.loaded(".")
        # A launch synchronises with the array's stream; to type it, that is not needed.
        is_foreign = target.is_cuda_array(value) and not hasattr(value, "_numba_type_")
        return typeof(target.as_cuda_array(value, sync=False) if is_foreign else value, as_argument)

    context = cuda.loaded(".target").CUDATypingContext
    cuda.session.patches.set(context, "resolve_argument_type", resolve_argument_type)
    cuda.applied(ARGUMENT_TYPES, "Numba's typing context has its method for arguments again")
