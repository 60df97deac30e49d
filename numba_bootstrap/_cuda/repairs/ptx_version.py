"""`CUDA_ERROR_UNSUPPORTED_PTX_VERSION`; or nvJitLink's `ERROR_OUTDATED_LIBRARY`.

libNVVM is newer than the linker: the driver's, or the nvJitLink that torch brought. This module
acts where the plan found no libNVVM that fits. https://github.com/NVIDIA/numba-cuda/issues/163
and https://github.com/NVIDIA/cuda-python/issues/788
"""

from __future__ import annotations

import re
from types import ModuleType
from typing import Any, Callable

from ..._core.files import Version, dotted
from ..attachment import Cuda

Original = Callable[..., Any]


def lower(ptx: bytes, limit: Version) -> bytes:
    """Relabel PTX that is newer than `limit`. The assembler still refuses newer instructions."""
    match = re.search(rb"^\.version\s+([0-9]+)\.([0-9]+)", ptx, re.MULTILINE)
    if match is None or (int(match[1]), int(match[2])) <= limit:
        return ptx
    return ptx[: match.start(1)] + dotted(limit).encode() + ptx[match.end() :]


def apply(cuda: Cuda) -> None:
    """Assemble with a newer nvJitLink, or turn LTO off and relabel the PTX, as the plan says."""
    session = cuda.session

    def new_linker(original: Original, *args: Any, **kwargs: Any) -> Any:
        plan = cuda.plan()
        if plan.assembler is None:
            return original(*args, **kwargs)
        from .nvjitlink import linker_class

        session.mended("assembler", f"{plan.assembler.name} links kernels in place of the driver")
        return linker_class(plan, plan.assembler)(*args, **kwargs)

    def add_ptx(original: Original, linker: Any, ptx: Any, *args: Any, **kwargs: Any) -> Any:
        limit = cuda.plan().ptx_limit
        if limit and isinstance(ptx, bytes):
            session.mended("ptx-version", f"newer PTX is relabelled as {dotted(limit)}")
            ptx = lower(ptx, limit)
        return original(linker, ptx, *args, **kwargs)

    def new_kernel(original: Original, *args: Any, **kwargs: Any) -> Any:
        if not cuda.plan().lto:
            session.mended("lto-off", "link-time optimisation is off, since nvJitLink would refuse")
            kwargs["lto"] = False
        return original(*args, **kwargs)

    def patch_linkers(module: ModuleType) -> None:
        for name in ("CtypesLinker", "CudaPythonLinker", "_Linker"):
            if "add_ptx" in vars(getattr(module, name, object)):
                session.patches.wrap(getattr(module, name), "add_ptx", add_ptx)
        if hasattr(getattr(module, "Linker", None), "add_file_guess_ext"):
            session.patches.wrap(module.Linker, "new", new_linker)

    session.after("numba.cuda.cudadrv.driver", patch_linkers)
    if cuda.target.uses_nvjitlink:
        # Every kernel passes here, also one that was decorated before a late import.
        session.after(
            "numba.cuda.dispatcher",
            lambda module: session.patches.wrap(module._Kernel, "__init__", new_kernel),
        )
