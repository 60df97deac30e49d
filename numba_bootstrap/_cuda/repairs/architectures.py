"""Keeps Numba to the architectures that the chosen libNVVM has.

Numba infers them from cudart or NVRTC. But that may be of another release, and Numba's tables may
predate the toolkit.
"""

from typing import Any

from ..._core.findings import Fault, Mender
from ..._core.value import Original
from ..attachment import Cuda
from ..discovery.kinds import Kind
from ..releases import Release

DEFAULT_DROPPED = Fault("architectures", mender=Mender.IMPORT,
    cause="CUDA 13 has dropped Numba's default architecture.",
    cure="raises the default to 7.5",
    errors=("-arch=compute_50 is an unsupported option",))  # fmt: skip


def apply(cuda: Cuda) -> None:
    """Keep to what the chosen libNVVM can compile."""

    def release() -> Release:
        decision = cuda.decision()
        return decision.facts.release(decision.plan.version(Kind.NVVM)) if decision else Release()

    def get_supported_ccs(original: Original) -> Any:
        nvvm, listed = release(), original()
        # One that is too old stays, as it does stock: libNVVM's own error is then explained.
        return type(listed)(cc for cc in listed if cc < nvvm.oldest_gpu or nvvm.knows(cc))

    def get_asm_str(original: Original, library: Any, cc: Any = None) -> Any:
        # `compile_ptx` with no `cc` asks for Numba's default, which CUDA 13 has dropped.
        if cc == cuda.config.CUDA_DEFAULT_PTX_CC:
            cc = max(cc, release().oldest_gpu)
        return original(library, cc)

    if cuda.target.needs_nvrtc:  # those versions ask NVRTC for their default too
        cuda.wrap("cudadrv.nvrtc", "get_supported_ccs", get_supported_ccs)
    else:
        cuda.wrap("cudadrv.nvvm", "get_supported_ccs", get_supported_ccs)
        cuda.wrap("codegen", "CUDACodeLibrary.get_asm_str", get_asm_str)
