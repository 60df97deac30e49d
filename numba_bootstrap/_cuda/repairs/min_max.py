"""Restores `min` and `max` in the kernels of the CUDA targets."""

from importlib import import_module

from ..._runtime import min_max
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda


def _cannot_call_them(cuda: Cuda) -> bool:
    return bool(cuda.target.has(traits.LACKS_STAR_ARGS)) and cuda.target.numba >= (0, 66)


REPAIR = Repair(min_max.FAULT, where=_cannot_call_them)
REPAIR.reads(".cudadecl", "registry")


@REPAIR.when_ready
def _register(cuda: Cuda) -> None:
    """The target still lowers two floats to libdevice's `fmax` and `fmin`, which ignore a NaN.

    Typing the call directly makes those reachable again.
    """
    lowering = import_module(cuda.module(".cudaimpl")).registry
    min_max.restore(cuda, REPAIR, cuda.loaded(".cudadecl").registry, lowering, "cuda")
