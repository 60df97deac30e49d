"""The stages on ROCm and DTK: `numba.roc` has kernels of its own; `numba.hip` poses as CUDA."""

from __future__ import annotations

import math
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numpy as np

from .. import _rocm
from .._core.host import Host
from ._compare import agree
from ._environment import facts
from ._stages import COMPILER, ROCM, Skip

# The module that has each kernel for `numba.hip`, and its name there and in `_kernels.roc`.
_KERNELS = dict(zip(ROCM, (("basics", "maths"), ("naive", "gemm_naive"), ("tiled", "gemm_tiled"))))


def _target() -> tuple[bool, Any]:
    """Whether the target is `numba.roc`, and its module."""
    targets = _rocm.installed_targets(Host.current())
    if not targets:
        raise AssertionError("this Numba has no ROCm target")
    module = import_module(targets[0])
    if targets[0] == _rocm.HIP:
        module.pose_as_cuda()
    return targets[0] == _rocm.ROC, module


def find_device(name: str, where: str) -> str:
    """Open the device. Skips only where the machine has none."""
    if not _rocm.has_device(Host.current()) and not facts()["gpus"]:
        raise Skip("this machine has no AMD or Hygon GPU")
    is_roc, target = _target()
    label = target.get_context().agent.name if is_roc else target.get_current_device().name
    return str(label.decode() if isinstance(label, bytes) else label)


def check(name: str, where: str) -> str:
    """Compile one kernel; on a GPU, run it too."""
    is_roc, target = _target()
    module, function = _KERNELS[name]
    kernel = getattr(
        import_module(f"._kernels.{'roc' if is_roc else module}", __package__), function
    )
    a, b = (np.random.standard_normal((rows, 48)).astype(np.float32) for rows in (32, 64))
    if function == "maths":
        x = a.ravel()
        inputs, shape = [x], (x.size // 64, 64)
        expected = np.exp(np.sin(x)) + np.log1p(x * x) + [*map(math.erf, x)]
    else:
        inputs, shape, expected = [a, b], ((4, 2), (16, 16)), a @ b.T  # type: ignore[assignment]
    out = np.full(expected.shape, np.nan, np.float32)
    if where == COMPILER:
        return _compile(is_roc, target, kernel, [*inputs, out])
    kernel[shape](*inputs, out)
    return agree(out, expected, 1e-4)


def _compile(is_roc: bool, target: Any, kernel: Any, args: list[Any]) -> str:
    from numba import typeof

    gpu = next((gpu["architecture"] for gpu in facts()["gpus"]), "gfx906")
    signature = tuple(map(typeof, args))
    if not is_roc:
        code = target.compile_ptx(kernel.py_func, signature, cc=gpu)[0]
        return f"LLVM code for {gpu}, {len(code)} bytes"
    context = SimpleNamespace(agent=SimpleNamespace(name=gpu.encode()))
    target.hsadrv.devices.get_context = lambda: context  # all that a compile asks of the device
    code = target.compiler.compile_kernel(kernel.py_func, signature).binary
    if code[:4] != b"\x7fELF" or code[18] != 224:
        raise AssertionError("the result is not an AMDGPU code object")
    return f"a code object for {gpu}, {len(code)} bytes"
