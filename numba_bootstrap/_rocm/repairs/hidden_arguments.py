"""Clears the hidden arguments after a kernel's own, which `get_global_id` adds to its result."""

import ctypes
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..loaded_target import Rocm
from .roc_toolchain import is_upstreams

UNWRITTEN = Fault("hidden-arguments", fixed_by=FixedBy.IMPORT,
    effect="a kernel may work on the wrong elements",
    cause="numba.roc never writes the offsets that `get_global_id` reads, so a kernel may work on "
    "the wrong elements, or crash.",
    fix="sets them to zero")  # fmt: skip

REPAIR = Repair(UNWRITTEN, where=is_upstreams, needed=is_upstreams, is_random=True)


@REPAIR.wraps(".compiler", "HSAKernel.bind")
def _cleared(rocm: Rocm, original: Original) -> Any:
    _, symbol, arguments, _ = original()
    if arguments is not None:
        ctypes.memset(arguments, 0, symbol.kernarg_segment_size)
    return original()


@REPAIR.when_ready
def _note(rocm: Rocm) -> None:
    rocm.applied(REPAIR, "a kernel's hidden arguments are zero")
