"""Tells NVRTC where CUDA's C++ library is, which numba-cuda needs for kernels that allocate.

CUDA 13 has moved it to a folder `cccl`, and CUDA 12's wheels have it in a package of its own.
torch's wheels bring none, so it may have to come from another toolkit.
"""

from __future__ import annotations

import os
from typing import Any, Iterable

from ..._faults import BY_IMPORT, Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..discovery.kinds import Kind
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
_PLACES = ((), ("cccl",), (os.pardir, os.pardir, "cuda_cccl", "include"))  # from CUDA's `include`

REPAIR = Repair(MOVED_HEADERS, where=has(traits.MISSES_CCCL))


def _library_near(includes: Iterable[str]) -> list[str]:
    folders = (os.path.join(folder, *place) for folder in includes for place in _PLACES)
    return [folder for folder in folders if os.path.isfile(os.path.join(folder, "cuda", "atomic"))]


def _other_includes(cuda: Cuda) -> list[str]:
    """Those of each toolkit of NVRTC's series."""
    plan = cuda.plan()
    series, headers = plan.version(Kind.NVRTC)[:1], plan.facts.pieces(Kind.HEADERS)
    return [os.path.dirname(piece.path) for piece in headers if piece.version[:1] == series]


@REPAIR.wraps(".cudadrv.nvrtc", "NVRTC.compile_program")
def _compile(cuda: Cuda, original: Original, options: Any) -> Any:
    searched = [option[2:] for option in options if option.startswith("-I")]
    folders = _library_near(searched) or _library_near(_other_includes(cuda))[:1]
    found = [folder for folder in folders if folder not in searched]
    if found:
        cuda.applied(REPAIR, "NVRTC finds CUDA's C++ library")
    # They come last, so no header that is found already changes.
    return original(options=[*options, *(f"-I{folder}" for folder in found)])
