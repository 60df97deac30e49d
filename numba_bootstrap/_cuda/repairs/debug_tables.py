"""Lets a `debug=True` kernel that is made of several of Numba's modules compile for Blackwell.

libNVVM writes two optional tables once for each module, and the assembler takes only one of each.
They only index names that the rest of the debug information has. A newer libNVVM refuses `-g` for
several modules, but without it still writes the debug information that they hold.
"""

import re
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

_SEVERAL_MODULES = "number of debug compile units is more than 1"
REPEATED_TABLES = Fault("debug-tables", fixed_by=FixedBy.IMPORT,
    cause="For a Blackwell GPU, libNVVM or the assembler refuses some `debug=True` kernels of "
    "numba-cuda before 0.23.",
    fix="leaves out the option, or the two optional tables, that they refuse",
    errors=("Internal error: overlapping non-identical data", _SEVERAL_MODULES))  # fmt: skip

REPAIR = Repair(REPEATED_TABLES, where=has(traits.REPEATS_DEBUG_TABLES))


@REPAIR.wraps(".cudadrv.nvvm", "compile_ir")
def _leave_out(cuda: Cuda, original: Original) -> Any:
    try:
        ptx = original()
    except Exception as error:
        if _SEVERAL_MODULES not in str(error):
            raise
        ptx = original.again_without("g")
        cuda.applied(REPAIR, "debug information is written without libNVVM's option `-g`")
    if ptx.count(b"\t.debug_pubnames") < 2 or not re.search(rb"\n\.target sm_1[0-9]{2}", ptx):
        return ptx
    cuda.applied(REPAIR, "debug information is written as Blackwell's assembler takes it")
    return re.sub(rb"\.section\s+\.debug_pub\w+\s*\{[^}]*\}", b"", ptx)
