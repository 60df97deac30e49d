"""Acts where the plan found no libNVVM that the linker accepts.

https://github.com/NVIDIA/numba-cuda/issues/163 and https://github.com/NVIDIA/cuda-python/issues/788
"""

import re
from typing import Any

from ..._core.versions import Version, dotted
from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import facts, traits
from ..loaded_target import Cuda, planned

PTX_TOO_NEW = Fault(facts.RELABELLING, fixed_by=FixedBy.IMPORT,
    effect="the driver refuses the toolkit's code as too new",
    cause="libNVVM writes newer PTX than the driver accepts.",
    fix="takes a libNVVM that fits; as an unsupported workaround, relabels the PTX",
    errors=("CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
            "Unsupported .version ...; current version is", "requires PTX ISA .version",
            "PTX was compiled with an unsupported toolchain"))  # fmt: skip
LTO_REFUSED = Fault(facts.LTO_OFF, fixed_by=FixedBy.IMPORT,
    cause="libNVVM is newer than torch's nvJitLink, or is from CUDA 11.",
    fix="takes a libNVVM that fits; as an unsupported workaround, turns link-time optimisation off",
    errors=("ERROR_OUTDATED_LIBRARY", "nvJitLinkError: ERROR_INTERNAL", "ERROR_NVVM_COMPILE",
            "may need newer version of nvJitLink",
            "IR version 1.9 incompatible with current version 2.0"))  # fmt: skip

RELABEL = Repair(
    PTX_TOO_NEW, where=planned(), needed=lambda cuda: bool(cuda.plan_with(PTX_TOO_NEW).ptx_limit)
)
LTO_OFF = Repair(
    LTO_REFUSED,
    where=planned(traits.LINKS_BY_NVJITLINK),
    needed=lambda cuda: not cuda.plan_with(LTO_REFUSED).lto,
)


def lower(ptx: bytes, limit: Version) -> bytes:
    """Relabel PTX that is newer than `limit`. The assembler still refuses newer instructions."""
    match = re.search(rb"^\.version\s+([0-9]+)\.([0-9]+)", ptx, re.MULTILINE)
    if match is None or (int(match[1]), int(match[2])) <= limit:
        return ptx
    return ptx[: match.start(1)] + dotted(limit).encode() + ptx[match.end() :]


@RELABEL.wraps(".cudadrv.driver", "*.add_ptx")
def _relabel(cuda: Cuda, original: Original, ptx: Any) -> Any:
    limit = cuda.plan().ptx_limit
    if not limit or not isinstance(ptx, bytes):
        return original()
    cuda.planner.warn()
    cuda.applied(RELABEL, f"newer PTX is relabelled as {dotted(limit)}")
    return original(ptx=lower(ptx, limit))


def _goes_without_lto(cuda: Cuda) -> bool:
    if not cuda.plan().lto:
        cuda.planner.warn()
        cuda.applied(LTO_OFF, "link-time optimisation is off, as nvJitLink would refuse")
    return not cuda.plan().lto


@LTO_OFF.wraps(traits.TAKES_LTO_FLAG)
def _new_kernel(cuda: Cuda, original: Original, lto: Any) -> Any:
    return original(lto=False) if _goes_without_lto(cuda) else original()


@LTO_OFF.wraps(traits.TAKES_LTO_OPTION)
def _plan_link(cuda: Cuda, original: Original, targetoptions: Any) -> Any:
    if not _goes_without_lto(cuda):
        return original()
    return original(targetoptions={**targetoptions, "lto": False, "_lto_explicit": True})
