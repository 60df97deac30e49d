"""Reads HIP's header of device functions where its library gives no length for it."""

from __future__ import annotations

import ctypes
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..loaded_target import Rocm

EMPTY_HEADER = Fault("hip-header", fixed_by=FixedBy.IMPORT,
    cause="conda-forge's HIP 6.0 says that its header of device functions has a length of zero.",
    fix="reads the header to its end",
    errors=("hipdevicelib' has no attribute 'get_lane_id'",))  # fmt: skip

REPAIR = Repair(EMPTY_HEADER)


@REPAIR.wraps("rocm.comgr.hiprtc_header", "read_header_from_library")
def _read_to_the_end(rocm: Rocm, original: Original, library_path: Any) -> Any:
    if original() != "":
        return original()
    start = ctypes.c_char.in_dll(ctypes.CDLL(str(library_path)), "__hipRTC_header")
    rocm.works_around(REPAIR, "HIP's header is read to its end")
    text = ctypes.string_at(ctypes.addressof(start))
    return text[: text.rindex(b"\n") + 1].decode()  # a number follows its last line
