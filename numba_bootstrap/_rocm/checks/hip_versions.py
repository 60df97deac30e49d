"""`numba.hip` works only where ROCm, its clang and the Python bindings are of one release."""

from __future__ import annotations

from typing import Iterator

from ..._core.files import dotted, numbers
from ..._core.findings import Finding
from ..._doctor.context import Context
from ..backend import decide


def check(context: Context) -> Iterator[Finding]:
    """Name each version that is out of step. https://github.com/ROCm/numba-hip/issues/5"""
    found, plan = decide(context.host)
    if "numba.hip" not in found.targets or plan.root is None:
        return
    root, level = plan.root, "fault" if context.error else "warning"
    for name in ("rocm-bindings-hip", "hip-python", "rocm-llvm-python"):
        bindings = numbers(context.version(name))[:2]
        if bindings and root.version and bindings != root.version:
            text = (
                f"{name} is built for ROCm {dotted(bindings)}; found ROCm {dotted(root.version)}."
            )
            fix = f"install ROCm {dotted(bindings)}, or a numba-hip for ROCm {dotted(root.version)}"
            yield Finding(level, "rocm-mismatch", text, root.path, fix)
            break
    libclang, bitcode = plan.parts.get("libclang"), root.part("bitcode")
    if libclang and bitcode and libclang.version and bitcode.version not in ((), libclang.version):
        text = f"This ROCm is built with clang {dotted(bitcode.version)}; "
        text += f"found libclang {dotted(libclang.version)}."
        fix = "install this ROCm's own libclang, or set NUMBA_HIP_LIBCLANG_FILE to it"
        yield Finding(level, "rocm-mismatch", text, libclang.path, fix)
