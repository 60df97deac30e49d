"""Has NVRTC compile for the newest architecture that it knows, where the GPU is newer still.

Numba does so with libNVVM. The driver takes PTX for any earlier architecture.
"""

from typing import Any

from ..._core.versions import dotted
from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..discovery.kinds import Kind
from ..loaded_target import Cuda, planned

UNKNOWN_TO_NVRTC = Fault("cpp-architecture", fixed_by=FixedBy.IMPORT,
    cause="The GPU is newer than NVRTC, which Numba needs for 16-bit maths and CUDA C++.",
    fix="asks NVRTC for the newest architecture that it has",
    errors=("nvrtcCompileProgram: NVRTC_ERROR_INVALID_OPTION",))  # fmt: skip

REPAIR = Repair(UNKNOWN_TO_NVRTC, where=planned(traits.WRAPS_NVRTC))


@REPAIR.wraps(".cudadrv.nvrtc", "compile")
def _compile(cuda: Cuda, original: Original, cc: Any) -> Any:
    try:
        return original()
    except Exception:
        plan = cuda.plan()
        nvrtc = plan.facts.release(plan.version(Kind.NVRTC))
        nearest = max((known for known in nvrtc.capabilities if known < tuple(cc)), default=())
        if nvrtc.knows(cc) or not nearest:
            raise
    cuda.applied(REPAIR, f"NVRTC compiles for compute capability {dotted(nearest)}")
    return original.again(cc=nearest)
