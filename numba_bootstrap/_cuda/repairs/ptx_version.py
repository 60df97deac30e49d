"""Acts where the plan found no libNVVM that the linker accepts.

https://github.com/NVIDIA/numba-cuda/issues/163 and https://github.com/NVIDIA/cuda-python/issues/788
"""

from __future__ import annotations

import re
from typing import Any

from ..._core.findings import Fault, Mender
from ..._core.value import Original
from ..._core.versions import Version, dotted
from ..attachment import Cuda
from ..plan import clues
from ..targets import mlir

PTX_TOO_NEW = Fault("ptx-version", mender=Mender.IMPORT,
    tells=clues.of_ptx,
    cause="libNVVM writes newer PTX than the driver accepts.",
    cure="takes a libNVVM that fits; as a last resort, relabels the PTX",
    errors=("CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
            "Unsupported .version ...; current version is '...'", "requires PTX ISA .version"),
)  # fmt: skip
NEEDS_ASSEMBLER = Fault("assembler", mender=Mender.IMPORT,
    cause="libNVVM is newer than the driver, within its major version.",
    cure="has a new enough nvJitLink turn the PTX into machine code")  # fmt: skip
LTO_REFUSED = Fault("lto-off", mender=Mender.IMPORT,
    cause="libNVVM is newer than torch's nvJitLink, or is from CUDA 11.",
    cure="takes a libNVVM that fits; as a last resort, turns link-time optimisation off",
    errors=("ERROR_OUTDATED_LIBRARY", "nvJitLinkError: ERROR_INTERNAL", "ERROR_NVVM_COMPILE",
            "may need newer version of nvJitLink"))  # fmt: skip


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

        session.mended(
            NEEDS_ASSEMBLER, f"{plan.assembler.name} links kernels in place of the driver"
        )
        return linker_class(plan, plan.assembler)(*args, **kwargs)

    def add_ptx(original: Original, linker: Any, ptx: Any, *args: Any, **kwargs: Any) -> Any:
        limit = cuda.plan().ptx_limit
        if limit and isinstance(ptx, bytes):
            session.mended(PTX_TOO_NEW, f"newer PTX is relabelled as {dotted(limit)}")
            ptx = lower(ptx, limit)
        return original(linker, ptx, *args, **kwargs)

    def without_lto() -> bool:
        if not cuda.plan().lto:
            session.mended(LTO_REFUSED, "link-time optimisation is off, as nvJitLink would refuse")
        return not cuda.plan().lto

    def new_kernel(original: Original, *args: Any, **kwargs: Any) -> Any:
        return original(*args, **({**kwargs, "lto": False} if without_lto() else kwargs))

    def link_plan(original: Original, options: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        off = {"lto": False, "_lto_explicit": True} if without_lto() else {}
        return original({**options, **off}, *args, **kwargs)

    for name in ("CtypesLinker", "CudaPythonLinker", "_Linker"):
        cuda.wrap("cudadrv.driver", f"{name}.add_ptx", add_ptx)
    cuda.wrap("cudadrv.driver", "Linker.new", new_linker)
    if cuda.target.uses_nvjitlink:
        # Every kernel passes here, also one that was decorated before a late import.
        cuda.wrap("dispatcher", "_Kernel.__init__", new_kernel)
    if cuda.target.name == mlir.NAME:
        session.wrap("numba_cuda_mlir.linker", "resolve_link_plan", link_plan)
