"""Gives Numba the bytes of an IPC handle, which the newest cuda-bindings no longer show.

Their class cannot be changed, so Numba gets a subclass. Other users of the bindings keep theirs.
"""

import ctypes
from functools import lru_cache
from types import ModuleType
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..loaded_target import Cuda

NO_BYTES = Fault("ipc-handles", fixed_by=FixedBy.IMPORT,
    cause="The newest cuda-bindings lack the field by which Numba sends a device array to another "
    "process.",
    fix="supplies the field",
    errors=("CUipcMemHandle' object has no attribute 'reserved'",))  # fmt: skip
_DRIVER, _SIZE = ".cudadrv.driver", 64

REPAIR = Repair(NO_BYTES, where=lambda cuda: cuda.target.uses_bindings)


@lru_cache(maxsize=None)
def _with_bytes(kind: type) -> Any:
    def read(handle: Any) -> bytes:
        return ctypes.string_at(handle.getPtr(), _SIZE)

    def write(handle: Any, value: Any) -> None:
        (ctypes.c_ubyte * _SIZE).from_address(handle.getPtr())[:] = list(value)

    return type(kind.__name__, (kind,), {"reserved": property(read, write)})


@REPAIR.wraps(_DRIVER, "IpcHandle.__init__")
def _send(cuda: Cuda, original: Original, handle: Any) -> Any:
    if hasattr(handle, "reserved") or not hasattr(handle, "getPtr"):
        return original()
    copy = _with_bytes(handle.__class__)()
    ctypes.memmove(copy.getPtr(), handle.getPtr(), _SIZE)
    cuda.applied(REPAIR, "IPC handles show their bytes")
    return original(handle=copy)


@REPAIR.wraps(_DRIVER, "IpcHandle._rebuild")
@REPAIR.wraps(".api", "open_ipc_array")
def _receive(cuda: Cuda, original: Original) -> Any:
    module = cuda.loaded(_DRIVER)
    binding = getattr(module, "binding", None)
    if binding and not hasattr(binding.CUipcMemHandle, "reserved"):
        copy = ModuleType(binding.__name__)
        vars(copy).update(vars(binding), CUipcMemHandle=_with_bytes(binding.CUipcMemHandle))
        cuda.session.patches.set(module, "binding", copy)
        cuda.applied(REPAIR, "IPC handles show their bytes")
    return original()
