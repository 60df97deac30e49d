"""NVVM rejects `compute_50` or `compute_120`.

Numba infers what libNVVM can compile from the version of cudart or NVRTC. But that may be of
another release, and Numba's tables may predate the toolkit.
"""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any, Callable

from ..attachment import Cuda
from ..plan.facts import knows_gpu, oldest_gpu

Original = Callable[..., Any]


def apply(cuda: Cuda) -> None:
    """Keep to what the chosen libNVVM can compile."""

    def get_supported_ccs(original: Original) -> Any:
        nvvm, listed = cuda.plan().version("nvvm"), original()
        kept = [cc for cc in listed if not nvvm or knows_gpu(nvvm, cc)]
        return type(listed)(kept)

    def get_asm_str(original: Original, library: Any, cc: Any = None) -> Any:
        # `compile_ptx` with no `cc` asks for Numba's default, which CUDA 13 has dropped.
        if cc == sys.modules["numba.core.config"].CUDA_DEFAULT_PTX_CC:
            cc = max(cc, oldest_gpu(cuda.plan().version("nvvm")))
        return original(library, cc)

    def patch_table(module: ModuleType) -> None:
        if hasattr(module, "get_supported_ccs"):
            cuda.session.patches.wrap(module, "get_supported_ccs", get_supported_ccs)

    def patch_default(module: ModuleType) -> None:
        cuda.session.patches.wrap(module.CUDACodeLibrary, "get_asm_str", get_asm_str)

    if cuda.target.needs_nvrtc:  # those versions ask NVRTC for their default too
        cuda.session.after("numba.cuda.cudadrv.nvrtc", patch_table)
    else:
        cuda.session.after("numba.cuda.cudadrv.nvvm", patch_table)
        cuda.session.after("numba.cuda.codegen", patch_default)
