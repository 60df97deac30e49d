"""Finds ROCm's libraries and clang's headers where numba-hip's bindings do not look."""

from __future__ import annotations

import os
from typing import Any

from ..._core import loader
from ..._core.files import expand
from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import clang_headers
from ..loaded_target import PATHS, Rocm
from ..target import Kind

NOT_FOUND = Fault("hip-libraries", fixed_by=FixedBy.IMPORT,
    cause="numba-hip's bindings look for ROCm's libraries and clang's headers only where AMD's "
    "installer puts them.",
    fix="finds Debian's and conda's too",
    errors=("libamd_comgr.so: cannot open shared object file",
            "could not locate the hiprtc-builtins library",
            "no clang resource directory found for libclang"))  # fmt: skip

LIBRARIES, HEADERS = Repair(NOT_FOUND), Repair(NOT_FOUND)
# Each library, and the part that it lies beside.
_BESIDE = {
    "amd_comgr": Kind.COMGR,
    **dict.fromkeys(["amdhip64", "hiprtc", "hiprtc-builtins"], Kind.HIP),
}


@LIBRARIES.wraps(PATHS, "get_library_path")
def _find(rocm: Rocm, original: Original, shortname: str) -> Any:
    stock, part = original(), rocm.plan.parts.get(_BESIDE.get(shortname, ""))
    if part is None or os.path.isabs(stock):
        return stock
    # A bare name is left to the loader, but the header in hiprtc-builtins is read only by a path.
    try:
        loaded = loader.path_of(os.fsdecode(stock))
    except OSError:
        loaded = ""
    if loaded and not shortname.endswith("builtins"):
        return stock
    found = loaded or next(iter(expand(os.path.dirname(part.path), f"lib{shortname}.so*")), "")
    if found:
        rocm.applied(LIBRARIES, f"ROCm's libraries are taken from {os.path.dirname(found)}")
    return os.fsencode(found) or stock


@HEADERS.wraps(PATHS, "get_clang_resource_dir")
def _find_headers(rocm: Rocm, original: Original, libclang_file: str | None) -> Any:
    found = original() or clang_headers(libclang_file or "")
    if found and not original():
        rocm.applied(HEADERS, f"clang's headers are taken from {found}")
    return found or None
