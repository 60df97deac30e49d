"""Keeps a `cache=True` kernel from a node that cannot load it.

Numba stores machine code under a key that leaves out the driver, and a cluster's nodes share the
folder. The key stays as it is, so that a cache keeps its hits; each hit is tried on the driver.
"""

import ctypes
from typing import Any

from ..._faults import REFUSED_IMAGE_CAUSES, Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda

FOREIGN_CACHE = Fault("kernel-cache", fixed_by=FixedBy.IMPORT,
    cause="A `cache=True` kernel was compiled on a node with a newer driver or linker.",
    fix="compiles it again, where this node's driver refuses it",
    causes=REFUSED_IMAGE_CAUSES[::-1],
    errors=("cuModuleLoadDataEx results in CUDA_ERROR_INVALID_IMAGE",))  # fmt: skip

REPAIR = Repair(FOREIGN_CACHE)
# An invalid image, no binary for the GPU, invalid PTX, too new a PTX, and an invalid source.
_REFUSALS = (200, 209, 218, 222, 300)


@REPAIR.wraps(traits.READS_CACHE)
def _miss_if_refused(cuda: Cuda, original: Original) -> Any:
    kernel = original()
    if kernel is None or not cuda.settled_driver().path:
        return kernel
    capability = tuple(cuda.target.load().get_current_device().compute_capability[:2])
    if any(_is_refused(cuda, cubin) for cubin in cuda.target.cached_cubins(kernel, capability)):
        cuda.applied(REPAIR, "a cached kernel that this driver refuses is compiled again")
        return None
    return kernel


def _is_refused(cuda: Cuda, image: bytes) -> bool:
    driver, module = ctypes.CDLL(cuda.driver.path), ctypes.c_void_p()
    result = driver.cuModuleLoadDataEx(ctypes.byref(module), bytes(image), 0, None, None)
    if result == 0:
        driver.cuModuleUnload(module)
    return result in _REFUSALS
