"""The stages on ROCm and DTK."""

import math
from importlib import import_module
from typing import Any

import numpy as np

from .. import _rocm
from .._backends import find_target
from .._core.host import Host
from .._rocm import architectures
from .._rocm.target import RocmTarget
from ._compare import agree
from ._environment import facts
from ._stages import COMPILER, Skip

# Each kernel's file, unless the target has a file of its own, and its name there.
_KERNELS = {
    "ROCm maths": ("basics", "maths"),
    "ROCm naive GEMM": ("naive", "gemm_naive"),
    "ROCm tiled GEMM": ("tiled", "gemm_tiled"),
}


def _target() -> RocmTarget:
    target: RocmTarget = find_target(Host.current())
    if not target.folder:
        raise AssertionError("this Numba has no ROCm target")
    return target


def find_device(name: str, where: str) -> str:
    """Open the device. Skips only where the machine has none."""
    if not _rocm.has_device(Host.current()) and not facts()["gpus"]:
        raise Skip("this machine has no AMD or Hygon GPU")
    label = _target().device_name()
    return str(label.decode() if isinstance(label, bytes) else label)


def check(name: str, where: str) -> str:
    """Compile one kernel; on a GPU, run it too."""
    target = _target()
    module, function = _KERNELS[name]
    kernel = getattr(import_module(f"._kernels.{target.kernels or module}", __package__), function)
    halves = [np.random.standard_normal((rows, 48)).astype(np.float16) for rows in (32, 64)]
    a, b = (half.astype(np.float32) for half in halves)
    shape: Any
    if function == "maths":
        x = a.ravel()
        inputs, shape = [x], (x.size // 64, 64)
        expected = np.exp(np.sin(x)) + np.log1p(x * x) + [*map(math.erf, x)]
    else:
        inputs, shape = [half.view(np.uint16) for half in halves], ((4, 2), (16, 16))
        expected = a.astype(np.float64) @ b.T
    out = np.full(expected.shape, np.nan, np.float32)
    if where == COMPILER:
        gpu = next((gpu["architecture"] for gpu in facts()["gpus"]), architectures.DEFAULT)
        return f"a code object for {target.compile(kernel, [*inputs, out], gpu)}"
    kernel[shape](*inputs, out)
    return agree(out, expected, 1e-4)
