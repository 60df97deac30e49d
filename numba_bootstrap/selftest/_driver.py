"""The driver calls for the tensor-core kernels and the bench that Numba does not offer."""

from __future__ import annotations

import ctypes
import functools
import re
import struct
from typing import Any, Sequence

import numpy as np

from .._core.versions import dotted
from .._cuda.discovery.kinds import Kind
from .._cuda.link import nvjitlink
from .._cuda.repairs import ptx_version
from ._compile import tensor_ptx
from ._environment import capability, current_plan
from ._kernels import Array, Kernel, Launch
from ._kernels.layout import MAP_BYTES
from ._kernels.target import cuda

_MAX_DYNAMIC_SHARED_BYTES, _CLUSTERS_OVER_8 = 8, 14  # attributes of a function
_CLUSTER_SHAPE, _MAY_START_EARLY = 4, 6  # attributes of a launch
_HOPPER_PTX = (8, 1)  # the oldest that has all of the `wgmma` kernel's instructions
_ATTRIBUTE = struct.Struct("I4x3I52x")


def pointer(array: Array) -> int:
    """Where a device array starts."""
    return int(array.__cuda_array_interface__["data"][0])


def handle(stream: Any) -> ctypes.c_void_p:
    """The driver's handle of one of Numba's streams, or of the default one."""
    value = stream.handle if stream else 0
    return ctypes.c_void_p(getattr(value, "value", None) or int(value))


def call(name: str, *args: object) -> None:
    """Call a function of the driver, in the current context."""
    result = _library()[name](*args)
    if result != 0:
        raise RuntimeError(f"{name} gives error {result}")


@functools.lru_cache(maxsize=None)
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(current_plan().facts.driver.path)


@functools.lru_cache(maxsize=None)
def image(kernel: Kernel, capability: tuple[int, ...]) -> bytes:
    """What the driver can load on such a GPU, by the way that the plan has for any PTX.

    nvJitLink ignores `setmaxnreg`, and spills. So a kernel that has it needs `can_assemble`.
    """
    plan, ptx = current_plan(), tensor_ptx(kernel).encode()
    if b"setmaxnreg" in ptx:
        return ptx_version.lower(ptx, _HOPPER_PTX)
    ptx = ptx_version.lower(ptx, plan.ptx_limit) if plan.ptx_limit else ptx
    linker = plan.assembler or plan.pieces.get(Kind.NVJITLINK)
    if linker is None:
        return ptx
    link = nvjitlink.Link(plan, linker, capability)
    link.add(ptx + b"\0", "ptx", kernel.function.__name__)
    return link.complete()


@functools.lru_cache(maxsize=None)
def can_assemble() -> bool:
    """Whether the driver takes our PTX for Hopper. Its assembler may be old, missing or off."""
    ptx = f".version {dotted(_HOPPER_PTX)}\n.target sm_90a\n.address_size 64\n.entry k() {{ ret; }}"
    return bool(_library().cuModuleLoadData(ctypes.byref(ctypes.c_void_p()), ptx.encode()) == 0)


@functools.lru_cache(maxsize=None)
def _function(kernel: Kernel, device: int) -> ctypes.c_void_p:
    module, function = ctypes.c_void_p(), ctypes.c_void_p()
    (name,) = re.findall(r"\.entry (\S+?)\s*\(", tensor_ptx(kernel))
    call("cuModuleLoadDataEx", ctypes.byref(module), image(kernel, capability()), 0, None, None)
    call("cuModuleGetFunction", ctypes.byref(function), module, name.encode())
    call("cuFuncSetAttribute", function, _MAX_DYNAMIC_SHARED_BYTES, kernel.shared_bytes)
    if kernel.architecture >= (9, 0):
        call("cuFuncSetAttribute", function, _CLUSTERS_OVER_8, 1)
    return function


def launcher(
    kernel: Kernel,
    blocks: int,
    args: Sequence[int | bytes],
    stream: Any,
    cluster: int = 1,
    early: bool = False,
) -> Launch:
    """A function that launches the kernel. An `early` one waits for its predecessor by itself."""
    function = _function(kernel, int(cuda.get_current_device().id))
    values = [ctypes.c_int64(v) if isinstance(v, int) else ctypes.c_buffer(v) for v in args]
    pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    shape = (blocks, 1, 1, kernel.threads, 1, 1, kernel.shared_bytes)
    attributes = _attributes(cluster if cluster > 1 else 0, early)

    def launch(keep: object = values) -> None:
        if kernel.architecture < (9, 0):
            call("cuLaunchKernel", function, *shape, handle(stream), pointers, None)
        else:
            call("cuLaunchKernelEx", _config(shape, stream, attributes), function, pointers, None)

    return launch


def clusters_at_once(kernel: Kernel, cluster: int) -> int:
    """How many clusters of this size the GPU can run."""
    function, count = _function(kernel, int(cuda.get_current_device().id)), ctypes.c_int()
    attributes = _attributes(cluster)
    config = _config((cluster, 1, 1, kernel.threads, 1, 1, kernel.shared_bytes), 0, attributes)
    is_refused = _library().cuOccupancyMaxActiveClusters(ctypes.byref(count), function, config)
    return 0 if is_refused and cluster > 1 else count.value  # a slice of a GPU has no large ones


def _attributes(cluster: int, early: bool = False) -> Any:
    packed = _ATTRIBUTE.pack(_CLUSTER_SHAPE, cluster, 1, 1) if cluster else b""
    if early and current_plan().facts.driver.cuda >= (12, 3):  # before, a graph could not hold it
        packed += _ATTRIBUTE.pack(_MAY_START_EARLY, 1, 0, 0)
    return ctypes.create_string_buffer(packed)


def _config(shape: Sequence[int], stream: Any, attributes: Any) -> bytes:
    """It points to the attributes, which the caller must keep."""
    places = (handle(stream).value or 0, ctypes.addressof(attributes))
    return struct.pack("7IPPI4x", *shape, *places, len(attributes) // _ATTRIBUTE.size)


def tensor_maps(tiles: Sequence[tuple[Array, int]]) -> bytes:
    """Describe float16 matrices to the copy engine, each with the height of its 64-wide tiles."""
    raw = np.zeros(MAP_BYTES * (len(tiles) + 1), np.uint8)
    maps = raw[-raw.ctypes.data % MAP_BYTES :][: MAP_BYTES * len(tiles)].reshape(-1, MAP_BYTES)
    float16, not_interleaved, swizzle_128_bytes, fetch_128_bytes, zeros_beyond_edge = 6, 0, 3, 2, 0
    for record, (array, height) in zip(maps, tiles):
        shape, pitch = (ctypes.c_uint64 * 2)(*array.shape[::-1]), ctypes.c_uint64(array.strides[0])
        box, steps = (ctypes.c_uint32 * 2)(64, height), (ctypes.c_uint32 * 2)(1, 1)
        start = ctypes.c_void_p(pointer(array))
        matrix = (float16, 2, start, shape, ctypes.byref(pitch), box, steps)
        layout = (not_interleaved, swizzle_128_bytes, fetch_128_bytes, zeros_beyond_edge)
        call("cuTensorMapEncodeTiled", ctypes.c_void_p(record.ctypes.data), *matrix, *layout)
    return bytes(maps)


def recorded(launch: Launch, count: int, stream: Any) -> Launch:
    """So many launches as one graph, which the GPU runs without waiting for Python."""
    graph, runnable, relaxed = ctypes.c_void_p(), ctypes.c_void_p(), 2
    call("cuStreamBeginCapture_v2", handle(stream), relaxed)
    try:
        for _ in range(count):
            launch()
    finally:
        call("cuStreamEndCapture", handle(stream), ctypes.byref(graph))
    call("cuGraphInstantiateWithFlags", ctypes.byref(runnable), graph, ctypes.c_uint64(0))
    return lambda: call("cuGraphLaunch", runnable, handle(stream))
