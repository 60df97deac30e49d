"""Tells NVRTC where CUDA's C++ library is, which numba-cuda needs for kernels that allocate.

CUDA 13 has moved it to a folder `cccl`, and CUDA 12's wheels have it in a package of its own.
"""

import os
from typing import Any

from ..._faults import BY_IMPORT, Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

MOVED_HEADERS = Fault("cpp-headers", fixed_by=FixedBy.IMPORT,
    cause="numba-cuda before 0.16 does not look where CUDA 13 keeps its C++ library.",
    fix="adds that folder to NVRTC's search",
    causes=(
        ("numba-cuda is older than 0.16, and the toolkit is CUDA 13 or comes as wheels",
         "a folder `cccl` or `cuda_cccl` is in the toolkit", BY_IMPORT),
        ("CUDA's C++ library is not installed", "there is no such folder",
         "install nvidia-cuda-cccl, or nvidia-cuda-cccl-cu12; with conda, cuda-cccl"),
    ),
    errors=('cannot open source file "cuda/atomic"',))  # fmt: skip
_PLACES = (("cccl",), (os.pardir, os.pardir, "cuda_cccl", "include"))  # from CUDA's `include`

REPAIR = Repair(MOVED_HEADERS, where=has(traits.MISSES_CCCL))


@REPAIR.wraps(".cudadrv.nvrtc", "NVRTC.compile_program")
def _compile(cuda: Cuda, original: Original, options: Any) -> Any:
    searched = [option[2:] for option in options if option.startswith("-I")]
    folders = (os.path.join(folder, *place) for folder in searched for place in _PLACES)
    found = [folder for folder in folders if os.path.isfile(os.path.join(folder, "cuda", "atomic"))]
    if found:
        cuda.applied(REPAIR, "NVRTC finds CUDA's C++ library")
    # They come last, so no header that is found already changes.
    return original(options=[*options, *(f"-I{folder}" for folder in found)])
