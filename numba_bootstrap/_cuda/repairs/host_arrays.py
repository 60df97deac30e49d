"""Lets a boolean or read-only NumPy array be a kernel's argument, with a NumPy before 2.1.

numba-cuda reads it by DLPack, which those do not offer for such arrays. With them, this is on the
path of a launch that copies an array from the host.
"""

from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original, caller
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda

NOT_BY_DLPACK = Fault("host-arrays", fixed_by=FixedBy.IMPORT,
    cause="numba-cuda reads a NumPy array by DLPack, which an older NumPy refuses if the array is "
    "boolean or read-only.",
    fix="reads it by NumPy's own interface",
    errors=("DLPack only supports signed/unsigned integers, float and complex",
            "only supports dlpack for writeable arrays",
            "Cannot export readonly array since signalling readonly"))  # fmt: skip
_ARRAYS = ".cudadrv.devicearray"


def _has_old_numpy(cuda: Cuda) -> bool:
    return bool(cuda.target.has(traits.COPIES_BY_DLPACK)) and () < cuda.version("numpy") < (2, 1)


REPAIR = Repair(NOT_BY_DLPACK, where=_has_old_numpy)
REPAIR.reads(_ARRAYS, "StridedMemoryView.from_array_interface", "_to_strided_memory_view")


@REPAIR.wraps(_ARRAYS, "_make_strided_memory_view")
def _view(cuda: Cuda, original: Original, obj: Any) -> Any:
    try:
        return original()
    except (TypeError, BufferError) as error:
        # Its other caller copies the result back, which must not reach read-only memory.
        is_read = caller().f_code.co_name == "_to_strided_memory_view"
        if not (NOT_BY_DLPACK.search(str(error)) and (is_read or obj.flags.writeable)):
            raise
    cuda.applied(REPAIR, "boolean and read-only arrays serve as arguments")
    return cuda.loaded(_ARRAYS).StridedMemoryView.from_array_interface(obj)
