"""The driver calls that the tensor-core kernels need, and that Numba does not offer."""

from __future__ import annotations

import ctypes
from typing import Any, Sequence

import numpy as np
from numba import cuda

from . import Array

_MAX_DYNAMIC_SHARED_BYTES = 8


def pointer(array: Array) -> ctypes.c_void_p:
    """Where a device array starts."""
    return ctypes.c_void_p(array.__cuda_array_interface__["data"][0])


def _call(name: str, *args: object) -> None:
    result = cuda.cudadrv.driver.driver.lib[name](*args)
    if result != 0:
        raise RuntimeError(f"{name} gives error {result}")


def configured(dispatcher: Any, args: Sequence[Any], shared_bytes: int) -> Any:
    """Compile a kernel for these arguments, and allow it over 48 KB of shared memory."""
    kernel = dispatcher.specialize(*args)
    (compiled,) = kernel.overloads.values()
    function = compiled._codelibrary.get_cufunc().handle
    handle = ctypes.c_void_p(getattr(function, "value", None) or int(function))
    if type(function).__name__ == "CUkernel":
        device = int(cuda.get_current_device().id)
        _call("cuKernelSetAttribute", _MAX_DYNAMIC_SHARED_BYTES, shared_bytes, handle, device)
    else:
        _call("cuFuncSetAttribute", handle, _MAX_DYNAMIC_SHARED_BYTES, shared_bytes)
    return kernel


def tensor_maps(tiles: Sequence[tuple[Array, int]]) -> Array:
    """Describe float16 matrices to the copy engine, each with the height of its 64-wide tiles."""
    raw = np.zeros(128 * (len(tiles) + 1), np.uint8)
    maps = raw[-raw.ctypes.data % 128 :][: 128 * len(tiles)].reshape(-1, 128)
    float16, not_interleaved, swizzle_128_bytes, fetch_256_bytes, zeros_beyond_edge = 6, 0, 3, 3, 0
    for record, (array, height) in zip(maps, tiles):
        shape, pitch = (ctypes.c_uint64 * 2)(*array.shape[::-1]), ctypes.c_uint64(array.strides[0])
        box, steps = (ctypes.c_uint32 * 2)(64, height), (ctypes.c_uint32 * 2)(1, 1)
        matrix = (float16, 2, pointer(array), shape, ctypes.byref(pitch), box, steps)
        layout = (not_interleaved, swizzle_128_bytes, fetch_256_bytes, zeros_beyond_edge)
        _call("cuTensorMapEncodeTiled", ctypes.c_void_p(record.ctypes.data), *matrix, *layout)
    return cuda.to_device(maps)
