"""Lets numba-cuda-mlir run on NumPy 1, which it allows. It uses NumPy 2's name `bool`."""

from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original, caller
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda

NO_BOOL = Fault("bool-type", fixed_by=FixedBy.IMPORT,
    cause="numba-cuda-mlir allows NumPy 1, but uses a name that only NumPy 2 has.",
    fix="supplies the name, to numba-cuda-mlir alone",
    errors=("cannot import name 'bool' from 'numba_cuda_mlir",))  # fmt: skip


def _has_numpy_1(cuda: Cuda) -> bool:
    return bool(cuda.target.has(traits.IMPORTS_BOOL)) and () < cuda.version("numpy") < (2,)


ITS_OWN = Repair(NO_BOOL, where=_has_numpy_1, needed=_has_numpy_1)
NUMPYS = Repair(NO_BOOL, where=_has_numpy_1)
ITS_OWN.reads(".types", "bool_")


@ITS_OWN.when_ready
def _supply(cuda: Cuda) -> None:
    types = cuda.loaded(".types")
    if not hasattr(types, "bool"):
        cuda.session.patches.set(types, "bool", types.bool_)
        cuda.applied(ITS_OWN, "the type `bool` is there with NumPy 1 too")


@NUMPYS.wraps("numpy", "__getattr__")
def _lend(cuda: Cuda, original: Original, attr: str) -> Any:
    if attr != "bool" or not caller().f_globals.get("__name__", "").startswith("numba_cuda_mlir."):
        return original()
    return cuda.loaded("numpy").bool_
