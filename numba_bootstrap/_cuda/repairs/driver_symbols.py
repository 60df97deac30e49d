"""Avoids two `_v2` functions of the driver. https://github.com/numba/numba/issues/10255"""

import ctypes
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

V2_SYMBOLS = Fault("driver-symbols", fixed_by=FixedBy.IMPORT,
    effect="Numba crashes with this driver",
    cause="Numba calls two `_v2` functions of driver 580 with too few arguments; Linux segfaults.",
    fix="calls the plain ones",
    errors=("access violation reading 0x0000000000000",))  # fmt: skip

_PLAIN = ("cuCtxGetDevice", "cuCtxSynchronize")


def _uses_ctypes(cuda: Cuda) -> bool:
    return not getattr(cuda.config, "CUDA_USE_NVIDIA_BINDING", cuda.target.uses_bindings)


def _driver_has_them(cuda: Cuda) -> bool:
    path = "" if cuda.is_switched_off or not _uses_ctypes(cuda) else cuda.settled_driver().path
    return bool(path) and hasattr(ctypes.CDLL(path), f"{_PLAIN[0]}_v2")


REPAIR = Repair(
    V2_SYMBOLS,
    where=has(traits.CALLS_V2_SYMBOLS),
    needed=_driver_has_them,
    is_routine=True,
    is_random=True,
)


@REPAIR.wraps(".cudadrv.driver", "Driver._find_api")
def _find_plain(cuda: Cuda, original: Original, self: Any, fname: str) -> Any:
    return getattr(self.lib, fname) if fname in _PLAIN else original()


@REPAIR.when_ready
def _forget_bound(cuda: Cuda) -> None:
    if cuda.late:
        for name in _PLAIN:
            vars(cuda.loaded(".cudadrv.driver").driver).pop(name, None)
    if _uses_ctypes(cuda):
        cuda.applied(REPAIR, f"{' and '.join(_PLAIN)} avoid their _v2 namesakes")
