"""The GEMM ladder: what each rung needs, and the stage that checks it against float32."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any, NamedTuple, Tuple

import numpy as np
from numba import cuda

from .._core.versions import dotted
from ._compare import agree
from ._kernels import Launch
from ._stages import COMPILER, GPU, RUNGS, Skip

Size = Tuple[int, int, int]

# Rounding a result to float16 costs up to 2**-11 of it.
TOLERANCE = 1e-3


class Rung(NamedTuple):
    """A module of `_kernels`, the multiples that it needs of M, N and K, and sizes to check."""

    module: str
    multiples: Size
    sizes: tuple[Size, ...]


_RAGGED = ((256, 256, 256), (75, 130, 47))
LADDER = {
    "naive GEMM": Rung("naive", (1, 1, 1), _RAGGED),
    "tiled GEMM": Rung("tiled", (1, 1, 1), _RAGGED),
    "mma.sync GEMM": Rung("mma", (128, 128, 64), ((512,) * 3, (2304, 384, 192), (128, 256, 64))),
    # The last has more tiles than an H100 has clusters, and ragged edges.
    "wgmma GEMM": Rung("wgmma", (1, 8, 8), ((512,) * 3, (100, 264, 40), (2400, 2056, 328))),
}


def _module(name: str) -> Any:
    return import_module(f"._kernels.{LADDER[name].module}", __package__)


def _compiles_for_hopper() -> bool:
    option = getattr(sys.modules.get("numba.cuda.cudadrv.nvrtc"), "get_arch_option", None)
    return (
        option is not None and "arch" in option.__code__.co_varnames[: option.__code__.co_argcount]
    )


def obstacle(name: str, size: Size | None = None) -> str:
    """Why this rung cannot run on this GPU and target, or at this size; else empty."""
    rung = LADDER[name]
    has = tuple(cuda.get_current_device().compute_capability[:2])
    if rung.module == "mma" and has < (8, 0):
        return f"it needs compute capability 8.0 or later, and this GPU has {dotted(has)}"
    if rung.module == "wgmma" and has != (9, 0):
        return f"it needs Hopper (compute capability 9.0), and this GPU has {dotted(has)}"
    if rung.module == "wgmma" and not _compiles_for_hopper():
        return "it needs the architecture sm_90a, which only a recent numba-cuda compiles for"
    if size and any(length % step for length, step in zip(size, rung.multiples)):
        return "it needs M, N and K to be multiples of {}, {} and {}".format(*rung.multiples)
    if size and rung.module in ("naive", "tiled") and size[0] > 16 * 65535:
        return f"its grid holds at most M = {16 * 65535}"
    return ""


def matrices(size: Size) -> tuple[Any, Any, Any]:
    """Random A and B, and a C full of NaN, so that an element left unwritten shows."""
    m, n, k = size
    random = np.random.default_rng()
    a, b = (
        random.standard_normal(shape, np.float32).astype(np.float16) for shape in ((m, k), (n, k))
    )
    return a, b, np.full((m, n), np.nan, np.float16)


def reference(a: Any, b: Any) -> Any:
    """A @ B.T in float32."""
    return a.astype(np.float32) @ b.astype(np.float32).T


def prepare(name: str, a: Any, b: Any, c: Any) -> Launch:
    """A function that launches this rung on these device arrays."""
    launch: Launch = _module(name).prepare(a, b, c)
    return launch


def check(name: str, where: str) -> str:
    """Compile one rung; on a GPU or in the simulator, run it at each of its sizes."""
    rung = LADDER[name]
    if where == COMPILER:
        from ._compile import summary, to_ptx

        kernel = getattr(_module(name), f"gemm_{rung.module}")
        if rung.module != "wgmma":
            return summary(to_ptx(kernel, matrices((2, 2, 2))))
        capability = (9, 0, "a") if _compiles_for_hopper() else (9, 0)
        return summary(to_ptx(kernel, (np.zeros((3, 128), np.uint8), 1, 1, 1), capability))
    if where == GPU and obstacle(name):
        raise Skip(obstacle(name))
    sizes = rung.sizes if where == GPU else ((18, 9, 20),)
    for size in sizes:
        a, b, c = matrices(size)
        result = cuda.to_device(c)
        prepare(name, cuda.to_device(a), cuda.to_device(b), result)()
        verdict = agree(result.copy_to_host(), reference(a, b), TOLERANCE)
    return f"{', '.join('x'.join(map(str, size)) for size in sizes)}: {verdict}"


def launch_once(name: str, where: str, size: str) -> str:
    """Launch each rung that can run, once, for a profiler to watch."""
    m, n, k = map(int, size.split(","))
    arrays = [cuda.to_device(matrix) for matrix in matrices((m, n, k))]
    names = [rung for rung in RUNGS if not obstacle(rung, (m, n, k))]
    for rung in names:
        prepare(rung, *arrays)()
        cuda.synchronize()
    return ", ".join(names)
