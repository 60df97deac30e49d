"""`numba.hip` works only where ROCm, its clang and the Python bindings are of one release."""

from typing import Iterator

from ..._core.versions import dotted, numbers
from ..._faults import Finding, Level
from ..._faults.rocm import HIP_MISMATCH
from ..._runtime.backend import Context
from ..target import USES_HIP_BINDINGS, Kind


def check(context: Context) -> Iterator[Finding]:
    """Name each version that is out of step. https://github.com/ROCm/numba-hip/issues/5"""
    plan = context.report.plan
    if plan.root is None or not any(t.has(USES_HIP_BINDINGS) for t in plan.facts.targets):
        return
    root, level = plan.root, Level.FAULT if context.error else Level.WARNING
    for name in ("rocm-bindings-hip", "hip-python", "rocm-llvm-python"):
        bindings = numbers(context.version(name))[:2]
        if bindings and root.version and bindings != root.version:
            wanted, here = dotted(bindings), dotted(root.version)
            text = f"{name} is built for ROCm {wanted}; found ROCm {here}."
            fix = f"install ROCm {wanted}, or a numba-hip for ROCm {here}"
            yield HIP_MISMATCH.seen(text, root.path, fix=fix, level=level)
            break
    libclang, bitcode = plan.parts.get(Kind.LIBCLANG), root.part(Kind.BITCODE)
    if libclang and bitcode and libclang.version and bitcode.version not in ((), libclang.version):
        text = f"This ROCm is built with clang {dotted(bitcode.version)}; "
        text += f"found libclang {dotted(libclang.version)}."
        yield HIP_MISMATCH.seen(text, libclang.path, level=level)
