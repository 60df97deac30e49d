"""Lets clang's Python bindings load an older libclang. numba-hip calls none of what that lacks."""

from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..loaded_target import Rocm

OLDER_LIBCLANG = Fault("hip-libclang", fixed_by=FixedBy.IMPORT,
    cause="numba-hip's bindings for clang ask for functions that an older libclang lacks.",
    fix="leaves those out",
    errors=("LibclangError: ...undefined symbol: clang_",))  # fmt: skip

REPAIR = Repair(OLDER_LIBCLANG)


@REPAIR.wraps("rocm.bindings.clang.cindex", "register_function")
def _leave_out(rocm: Rocm, original: Original, lib: Any, item: Any) -> Any:
    if hasattr(lib, item[0]):
        return original()
    rocm.works_around(REPAIR, "clang's bindings do without the functions that libclang lacks")
    return None
