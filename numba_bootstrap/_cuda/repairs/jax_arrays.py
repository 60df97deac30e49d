"""Lets a JAX array be a kernel's argument.

To learn its type, numba-cuda asks for it by DLPack with the stream -1, which means "do not wait".
JAX takes that for a stream's handle. This is on the path of a launch only for JAX's arrays.
"""

from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original, caller
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

NO_SUCH_STREAM = Fault("jax-arrays", fixed_by=FixedBy.IMPORT,
    cause="numba-cuda asks for a JAX array with a stream that JAX does not understand.",
    fix="asks without a stream",
    errors=("JaxRuntimeError: INTERNAL: CUDA error: : CUDA_ERROR_INVALID_HANDLE",))  # fmt: skip

REPAIR = Repair(NO_SUCH_STREAM, where=has(traits.TYPES_BY_DLPACK))


@REPAIR.wraps("jax._src.array", "ArrayImpl.__dlpack__")
def _without_stream(cuda: Cuda, original: Original, stream: Any) -> Any:
    if stream != -1 or not cuda.owns(caller()):
        return original()
    cuda.applied(REPAIR, "JAX's arrays serve as arguments")
    return original(stream=None)
