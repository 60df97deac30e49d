"""Keeps Numba to the architectures that the chosen libNVVM has.

Numba infers them from cudart or NVRTC. But that may be of another release, and Numba's tables may
predate the toolkit. An architecture that the user has asked for is never exchanged by us.
"""

from __future__ import annotations

import contextlib
from typing import Any

from ..._core.versions import Version, dotted
from ..._faults import BY_IMPORT, Fault, FixedBy
from ..._runtime.calls import Original, caller
from ..._runtime.repair import Instead, Repair
from ..discovery import traits
from ..discovery.kinds import Kind
from ..discovery.releases import Release
from ..loaded_target import Cuda, has, planned

DEFAULT_DROPPED = Fault("architectures", fixed_by=FixedBy.IMPORT,
    effect="Numba compiles for a GPU that the toolkit does not know",
    cause="CUDA 13 has dropped Numba's default architecture.",
    fix="raises the default to 7.5",
    causes=(
        ("CUDA 13 has dropped Numba's default architecture",
         "neither your GPU nor your program asks for 5.0", BY_IMPORT),
        ("The GPU has compute capability 5.0, or the program asks for it",
         "see `nvidia-smi`, `cc=` and NUMBA_FORCE_CUDA_CC", "install CUDA 12.9 or older"),
    ),
    errors=("-arch=compute_50 is an unsupported option",))  # fmt: skip

DEFAULT = Repair(DEFAULT_DROPPED, where=planned(traits.ASKS_CUDART))  # the others ask NVRTC
LIST = Repair(DEFAULT_DROPPED, where=planned())

_COMPILERS = "compile_ptx|compile|compile_all"
_NUMBAS_DEFAULTS = ((5, 0), (5, 3))
DEFAULT.reads("config", "CUDA_DEFAULT_PTX_CC")


def _release(cuda: Cuda) -> Release:
    plan = cuda.plan()
    return plan.facts.release(plan.version(Kind.NVVM))


@DEFAULT.wraps(".compiler", _COMPILERS)
def _raise_default(cuda: Cuda, original: Original, cc: Any) -> Any:
    default = cuda.config.CUDA_DEFAULT_PTX_CC
    is_users = default not in _NUMBAS_DEFAULTS or cuda.host.get("NUMBA_CUDA_DEFAULT_PTX_CC")
    if cc is not None or is_users:
        return original()
    with contextlib.suppress(Exception):  # only these tell if the program has chosen a toolkit
        cuda.loaded(".cudadrv.nvvm").NVVM()
        cuda.loaded(".cudadrv.libs").get_cudalib("nvvm")
    oldest = _release(cuda).oldest_gpu
    if default >= oldest:
        return original()
    cuda.applied(DEFAULT, f"the default architecture is {dotted(oldest)}, as libNVVM needs")
    return original(cc=oldest)


@LIST.wraps(".cudadrv.nvvm", "get_supported_ccs", where=has(traits.ASKS_CUDART))
@LIST.wraps(".cudadrv.nvrtc", "get_supported_ccs", where=has(traits.ASKS_NVRTC))
def _leave_out_unknown(cuda: Cuda, original: Original) -> Any:
    nvvm, listed = _release(cuda), original()
    # One that is too old stays, as it does stock: libNVVM's own error is then explained.
    unknown: set[Version] = {cc for cc in listed if cc > nvvm.oldest_gpu and not nvvm.knows(cc)}
    if not unknown:
        return listed
    cuda.unlisted |= unknown
    cuda.applied(LIST, "Numba keeps to the architectures that libNVVM has")
    return type(listed)(cc for cc in listed if cc not in unknown)


@LIST.wraps(".compiler", _COMPILERS)
def _refuse_unknown(cuda: Cuda, original: Original, cc: Any) -> Any:
    """Refuse an explicit `cc=` that libNVVM lacks. Numba would silently take the next one."""
    compiled = original()
    is_users = not cuda.owns(caller()) and isinstance(cc, tuple)
    if is_users and cc[:2] in cuda.unlisted:
        from ..plan.verdict import refused_architecture

        finding = refused_architecture(cuda.plan(), cc[:2])
        raise Instead(cuda.errors.NvvmSupportError(str(finding)))
    return compiled
