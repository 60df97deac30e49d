"""NVVM rejects `compute_50` or `compute_120`.

Numba infers what libNVVM can compile from the version of cudart or NVRTC. But that may be of
another release, and Numba's tables may predate the toolkit.
"""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any, Callable

from .._plan.facts import knows_gpu, oldest_gpu
from .._targets.cuda import Cuda

Original = Callable[..., Any]


def apply(cuda: Cuda) -> None:
    """Keep to what the chosen libNVVM can compile."""

    def get_supported_ccs(original: Original) -> Any:
        nvvm, listed = cuda.plan().version("nvvm"), original()
        kept = [cc for cc in listed if not nvvm or (cc >= oldest_gpu(nvvm) and knows_gpu(nvvm, cc))]
        return type(listed)(kept)

    def find_closest_arch(original: Original, capability: Any) -> Any:
        # `compile_ptx` with no `cc` asks for Numba's default, which CUDA 13 has dropped.
        default = sys.modules["numba.core.config"].CUDA_DEFAULT_PTX_CC
        oldest = oldest_gpu(cuda.plan().version("nvvm"))
        return original(max(capability, oldest) if capability == default else capability)

    def patch(module: ModuleType) -> None:
        if hasattr(module, "get_supported_ccs") and hasattr(module, "find_closest_arch"):
            cuda.session.patches.wrap(module, "get_supported_ccs", get_supported_ccs)
            cuda.session.patches.wrap(module, "find_closest_arch", find_closest_arch)

    cuda.session.after(
        f"numba.cuda.cudadrv.{'nvrtc' if cuda.target.needs_nvrtc else 'nvvm'}", patch
    )
