"""Mends numba-hip's two caches: that of kernels, and that of its library of device functions."""

from __future__ import annotations

import os
import zlib
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..loaded_target import Rocm

LOST_KERNEL = Fault("hip-cache", fixed_by=FixedBy.IMPORT,
    cause="numba-hip reads a `cache=True` kernel back as a device function.",
    fix="reads it as a kernel",
    errors=("Missing entry_name - are you trying to get the hipfunc",))  # fmt: skip
STALE_LIBRARY = Fault("hip-stale-library", fixed_by=FixedBy.IMPORT,
    cause="numba-hip stores its device functions under a name that is the same for every ROCm, so "
    "after a change of ROCm it takes the other one's.",
    fix="gives each ROCm a file of its own")  # fmt: skip

KERNELS, LIBRARY = Repair(LOST_KERNEL), Repair(STALE_LIBRARY, is_routine=True)


@KERNELS.wraps(".codegen", "HIPCodeLibrary._rebuild")
def _as_kernel(rocm: Rocm, original: Original, hsa_assembly_cache: Any, codeobj_cache: Any) -> Any:
    library = original()
    if library._device and codeobj_cache:  # only a kernel has a code object
        library._device, library._hsa_assembly_cache = False, hsa_assembly_cache
        rocm.applied(KERNELS, "a cached kernel is read back as a kernel")
    return library


@LIBRARY.wraps(".util.fscache", "get_cached_file_path")
def _for_this_rocm(rocm: Rocm, original: Original, version: str | None) -> Any:
    """The library is compiled by comgr from a header in hiprtc-builtins, and rewritten by LLVM."""
    paths = map(rocm.library, ("amd_comgr", "hiprtc-builtins", "LLVM"))
    files = [(path, os.stat(path)) for path in paths if os.path.isabs(path)]
    marks = repr([(path, found.st_size, found.st_mtime) for path, found in files])
    rocm.applied(LIBRARY, "each ROCm has its own stored device functions")
    return original(version=f"{version}_{zlib.crc32(marks.encode()):08x}")
