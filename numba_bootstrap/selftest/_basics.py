"""The stages that check the small kernels against NumPy."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ._compare import agree
from ._compile import for_each_gpu, gpus, summary, to_ptx
from ._kernels import basics
from ._kernels.target import cuda
from ._stages import COMPILER

_BLOCKS = 3


def _case(name: str) -> tuple[Any, Any, Any]:
    """A kernel, its input, and what it should make of that."""
    x = np.random.default_rng().standard_normal(_BLOCKS * basics.THREADS).astype(np.float32)
    i = np.arange(x.size)
    kernel, expected = {
        "libdevice maths": (
            basics.maths,
            np.exp(np.sin(x)) + np.log1p(x * x) + [*map(math.erf, x)],
        ),
        "shared memory": (basics.block_sums, x.reshape(_BLOCKS, -1).sum(axis=1, dtype=np.float64)),
        "atomics": (basics.histogram, np.bincount((abs(x) * 64).astype(int) % 8, minlength=8)),
        "min and max": (basics.clamp, x.clip(-0.5, 0.5) + np.maximum(i % 3, i % 5).clip(1)),
    }[name]
    return kernel, x, expected


def compile_with_libdevice(name: str, where: str) -> str:
    """Compile the maths kernel, and see that libdevice's functions were linked into it."""
    kernel, x, _ = _case("libdevice maths")
    gpu = gpus()[0]
    ptx = to_ptx(kernel.py_func, (x, x), gpu.capability)
    if ".extern .func" in ptx:
        raise AssertionError("libdevice's functions are left undefined")
    return summary(ptx, gpu)


def check(name: str, where: str) -> str:
    """Compile one kernel; on a GPU or in the simulator, run it too."""
    kernel, x, expected = _case(name)
    out = np.zeros(expected.size, np.float32)
    if where == COMPILER:
        return for_each_gpu(kernel.py_func, (x, out))
    on_device = cuda.to_device(out)
    kernel[_BLOCKS, basics.THREADS](cuda.to_device(x), on_device)
    return agree(on_device.copy_to_host(), expected, 1e-4)
