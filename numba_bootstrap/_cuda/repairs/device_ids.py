"""Lets a device's `id` be an index. https://github.com/NVIDIA/numba-cuda/issues/318"""

from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

ID_IS_NO_INDEX = Fault("device-ids", fixed_by=FixedBy.IMPORT,
    cause="With cuda-python, a device's `id` is no integer, so `cuda.gpus[device.id]` fails.",
    fix="lets it serve as an index",
    errors=("list indices must be integers or slices, not ...CUdevice",))  # fmt: skip

REPAIR = Repair(ID_IS_NO_INDEX, where=has(traits.INDEXES_BY_ID))


# Wrapping the list's `__getitem__` would put our code into every launch.
@REPAIR.wraps(".cudadrv.driver", "Device.__init__")
def _make_index(cuda: Cuda, original: Original, self: Any) -> Any:
    result, kind = original(), type(self.id)
    if not hasattr(kind, "__index__"):
        body = {"__index__": kind.__int__, "__module__": kind.__module__, "__slots__": ()}
        self.id = type(kind.__name__, (kind,), body)(int(self.id))
        cuda.applied(REPAIR, "a device's id serves as an index")
    return result
