"""Leaves two optional tables out of a `debug=True` kernel's PTX for Blackwell, if it repeats them.

libNVVM writes them once for each of Numba's modules, and the assembler takes only one of each.
They only index names that the rest of the debug information has.
"""

import re
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

REPEATED_TABLES = Fault("debug-tables", fixed_by=FixedBy.IMPORT,
    cause="For a Blackwell GPU, the assembler refuses some `debug=True` kernels of numba-cuda "
    "before 0.23.",
    fix="leaves out two optional tables of the debug information",
    errors=("Internal error: overlapping non-identical data",))  # fmt: skip

REPAIR = Repair(REPEATED_TABLES, where=has(traits.REPEATS_DEBUG_TABLES))


@REPAIR.wraps(".cudadrv.nvvm", "compile_ir")
def _leave_out(cuda: Cuda, original: Original) -> Any:
    ptx = original()
    if ptx.count(b"\t.debug_pubnames") < 2 or not re.search(rb"\n\.target sm_1[0-9]{2}", ptx):
        return ptx
    cuda.applied(REPAIR, "debug information is written as Blackwell's assembler takes it")
    return re.sub(rb"\.section\s+\.debug_pub\w+\s*\{[^}]*\}", b"", ptx)
