"""Overrules libNVVM 12.9's verifier where it refuses a float atomic addition for Blackwell.

The compiler itself gets it right. https://github.com/NVIDIA/numba-cuda/issues/603
"""

import re
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..discovery.kinds import Kind
from ..loaded_target import Cuda, planned

ATOMICS_REFUSED = Fault("atomics-check", fixed_by=FixedBy.IMPORT,
    effect="kernels with a float atomic do not compile for this GPU",
    cause="For a Blackwell GPU, libNVVM 12.9 fails to verify a float `cuda.atomic.add`.",
    fix="compiles the kernel all the same",
    errors=("atomicrmw does not support operation: 'fadd'",))  # fmt: skip
# The verifier's log, if it has nothing else to say.
_ONLY_THAT = r"(?:.*\n +context: .*\n +atomicrmw does not support operation: 'fadd'\.\s*)+"

REPAIR = Repair(ATOMICS_REFUSED, where=planned(traits.VERIFIES_FIRST))
REPAIR.reads(".cudadrv.nvvm", "CompilationUnit.get_log")


@REPAIR.wraps(".cudadrv.nvvm", "CompilationUnit.verify")
def _verify(cuda: Cuda, original: Original, self: Any) -> Any:
    try:
        return original()
    except Exception:
        is_12_9 = cuda.plan().version(Kind.NVVM) == (12, 9)
        if not (is_12_9 and re.fullmatch(_ONLY_THAT, self.get_log())):
            raise
    cuda.applied(REPAIR, "float atomics compile for Blackwell")
    return None
