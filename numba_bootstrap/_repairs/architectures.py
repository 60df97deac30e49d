"""`No supported GPU compute capabilities found`; or NVVM rejects `compute_50` or `compute_120`.

Numba infers what libNVVM can compile from cudart's version. But cudart may be missing, silent
without a driver, or of another release, and Numba's tables may predate the toolkit.
"""

from __future__ import annotations

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any, Callable

from .._discovery.files import Version, read_text
from .._patches import Patches
from .._plan.facts import knows_gpu, oldest_gpu
from .._targets.cuda import Cuda

Original = Callable[..., Any]


def apply(cuda: Cuda) -> None:
    """Supply the version that discovery found, and keep to what libNVVM can compile."""
    session = cuda.session

    def version_of(*kinds: str) -> Version:
        pieces = cuda.plan().pieces
        known = (pieces[kind].version for kind in kinds if kind in pieces)
        return next((version for version in known if len(version) == 2), ())

    def get_version(original: Original, runtime: Any) -> Any:
        try:
            version = original(runtime)
        except Exception:
            if not version_of("cudart", "nvvm") or sys.modules["numba.core.config"].DISABLE_CUDA:
                raise
            version = (0, 0)
        if version[0]:
            return version
        session.mended(
            "runtime-version", "the toolkit's version is supplied, since cudart gives none"
        )
        return version_of("cudart", "nvvm") or version

    def get_supported_ccs(original: Original) -> Any:
        nvvm, listed = version_of("nvvm"), original()
        kept = [cc for cc in listed if not nvvm or (cc >= oldest_gpu(nvvm) and knows_gpu(nvvm, cc))]
        return type(listed)(kept)

    def find_closest_arch(original: Original, capability: Any) -> Any:
        # `compile_ptx` with no `cc` asks for Numba's default, which CUDA 13 has dropped.
        default = sys.modules["numba.core.config"].CUDA_DEFAULT_PTX_CC
        oldest = oldest_gpu(version_of("nvvm"))
        return original(max(capability, oldest) if capability == default else capability)

    def local_runtime_version(original: Original) -> Any:
        # Recent numba-cuda asks as it is imported, and without cudart would not import at all.
        try:
            return original()
        except (RuntimeError, OSError):
            major, minor = version_of("nvvm") or (0, 0)
            return 0, 1000 * major + 10 * minor

    def lend_version(module: ModuleType) -> None:
        if "getLocalRuntimeVersion" in read_text(module.__file__ or ""):
            runtime = import_module("cuda.bindings.runtime")
            lent.set(
                runtime,
                "getLocalRuntimeVersion",
                partial(local_runtime_version, runtime.getLocalRuntimeVersion),
            )

    def patch_runtime(module: ModuleType) -> None:
        if not cuda.target.needs_nvrtc:  # those versions ask NVRTC, not cudart
            session.patches.wrap(module.Runtime, "get_version", get_version)

    def patch_tables(module: ModuleType) -> None:
        if hasattr(module, "get_supported_ccs") and hasattr(module, "find_closest_arch"):
            session.patches.wrap(module, "get_supported_ccs", get_supported_ccs)
            session.patches.wrap(module, "find_closest_arch", find_closest_arch)

    lent = Patches()
    session.before("numba.cuda.debuginfo", lend_version)
    session.hook.watch("numba.cuda.debuginfo", "finally", lambda module: lent.undo())
    session.after("numba.cuda.cudadrv.runtime", patch_runtime)
    session.after(
        f"numba.cuda.cudadrv.{'nvrtc' if cuda.target.needs_nvrtc else 'nvvm'}", patch_tables
    )
