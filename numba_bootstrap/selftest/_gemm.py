"""The GEMM kernels: what each kernel needs, and the stage that checks it against float32."""

from __future__ import annotations

from typing import Any, NamedTuple, Tuple

import numpy as np

from .._core.versions import Version, dotted
from .._cuda.discovery.kinds import Kind
from ._compare import agree
from ._compile import for_each_gpu, gpus, summary, tensor_ptx
from ._environment import capability, current_plan
from ._kernels import Array, Kernel, Launch, naive, tiled
from ._kernels.target import cuda
from ._kernels.tiles import CHECKED_TILE, CHECKED_WAYS, ceiling
from ._stages import COMPILER, GEMMS, GPU, Skip

Size = Tuple[int, int, int]

# Rounding a result to float16 costs up to 2**-11 of it.
TOLERANCE = 1e-3
HOPPER = (9, 0)


class Gemm(NamedTuple):
    """The GPU and the multiples of M, N and K that a kernel needs, and sizes to check."""

    capability: Version
    multiples: Size
    sizes: tuple[Size, ...]


_RAGGED = ((256, 256, 256), (75, 130, 47))
_EVEN = ((512, 512, 512), (2304, 384, 192), (128, 256, 64))
NEEDS = {
    "naive GEMM": Gemm((), (1, 1, 1), _RAGGED),
    "tiled GEMM": Gemm((), (1, 1, 1), _RAGGED),
    "Turing GEMM": Gemm((7, 5), (128, 128, 64), _EVEN),
    "mma.sync GEMM": Gemm((8, 0), (128, 128, 64), _EVEN),
    "wgmma GEMM": Gemm(HOPPER, (1, 8, 8), tuple(CHECKED_WAYS)),
}
_PLAIN = {"naive GEMM": naive.gemm_naive, "tiled GEMM": tiled.gemm_tiled}


def tensor_kernel(name: str) -> Kernel:
    """The one that the self-test checks. Its instructions are not made until they are needed."""
    from ._kernels import mma, turing, wgmma

    if name == "wgmma GEMM":
        return wgmma.kernel(CHECKED_TILE)
    return turing.KERNEL if name == "Turing GEMM" else mma.KERNEL


def obstacle(name: str, has: Version, size: Size | None = None) -> str:
    """Why this kernel cannot run with this compute capability, or at this size; else empty."""
    gemm = NEEDS[name]
    if gemm.capability == HOPPER != has:
        return f"it needs Hopper (compute capability 9.0), and this GPU has {dotted(has)}"
    if has < gemm.capability:
        needed = dotted(gemm.capability)
        return f"it needs compute capability {needed} or later, and this GPU has {dotted(has)}"
    if gemm.capability == HOPPER:
        plan = current_plan()
        if () < plan.version(Kind.NVVM) < (12, 1) or () < plan.ptx_limit < (8, 1):
            return "it needs CUDA 12.1 or later"
    if size and any(length % step for length, step in zip(size, gemm.multiples)):
        return "it needs M, N and K to be multiples of {}, {} and {}".format(*gemm.multiples)
    if size and name in _PLAIN and size[0] > 16 * 65535:
        return f"its grid holds at most M = {16 * 65535}"
    return ""


def matrices(size: Size) -> tuple[Any, Any, Any]:
    """Random A and B, and a C full of NaN, so that an element left unwritten shows."""
    m, n, k = size
    random = np.random.default_rng()
    a, b = (random.standard_normal((rows, k), np.float32).astype(np.float16) for rows in (m, n))
    return a, b, np.full((m, n), np.nan, np.float16)


def reference(a: Any, b: Any) -> Any:
    """A @ B.T in float32."""
    return a.astype(np.float32) @ b.astype(np.float32).T


def prepare(name: str, a: Array, b: Array, c: Array, stream: Any = 0, tuned: bool = True) -> Launch:
    """A function that launches this kernel on these device arrays. Tuning may compile another."""
    (m, k), n = a.shape, b.shape[0]
    if name in _PLAIN:
        side = naive.SIDE
        grid = (ceiling(n, side), ceiling(m, side))
        return lambda: _PLAIN[name][grid, (side, side), stream](a, b, c)
    from . import _driver, _hopper

    if name == "wgmma GEMM":
        schedule = _hopper.shortlist((m, n, k))[0] if tuned else _hopper.checked((m, n, k))
        return _hopper.prepare(schedule, a, b, c, stream, early=not tuned)
    args = [*map(_driver.pointer, (a, b, c)), m, n, k]
    return _driver.launcher(tensor_kernel(name), (m // 128) * (n // 128), args, stream)


def warm_up(name: str) -> None:
    """Before this process has the GPU: compile a tensor-core kernel for the first one."""
    has = capability(cuda.gpus[0])
    if name not in _PLAIN and not obstacle(name, has):
        from . import _driver

        _driver.image(tensor_kernel(name), has)


def _compile(name: str) -> str:
    if name in _PLAIN:
        return for_each_gpu(_PLAIN[name].py_func, matrices((2, 2, 2)))
    listed = gpus(NEEDS[name].capability)
    able = [gpu for gpu in listed if not obstacle(name, gpu.capability)]
    if not able:
        raise Skip(obstacle(name, listed[0].capability))
    return "; ".join(summary(tensor_ptx(tensor_kernel(name)), gpu) for gpu in able)


def check(name: str, where: str) -> str:
    """Compile one kernel; on a GPU or in the simulator, run it at each of its sizes."""
    if where == COMPILER:
        return _compile(name)
    if where == GPU and obstacle(name, capability()):
        raise Skip(obstacle(name, capability()))
    sizes = NEEDS[name].sizes if where == GPU else ((18, 9, 20),)
    for size in sizes:
        a, b, c = matrices(size)
        a_there, b_there, c_there = map(cuda.to_device, (a, b, c))
        launch = prepare(name, a_there, b_there, c_there, tuned=False)
        launch()
        verdict = agree(c_there.copy_to_host(), reference(a, b), TOLERANCE)
    return f"{', '.join('x'.join(map(str, size)) for size in sizes)}: {verdict}"


def launch_once(name: str, where: str, size: str) -> str:
    """Launch each kernel that can run, once, for a profiler to watch."""
    m, n, k = map(int, size.split(","))
    arrays = [cuda.to_device(matrix) for matrix in matrices((m, n, k))]
    names = [gemm for gemm in GEMMS if not obstacle(gemm, capability(), (m, n, k))]
    for gemm in names:
        launch = prepare(gemm, *arrays)
        launch()
        cuda.synchronize()
    return ", ".join(names)
