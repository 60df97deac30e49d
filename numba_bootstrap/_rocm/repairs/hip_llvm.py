"""Gives numba-hip an LLVM that suits comgr's, where the one in its bindings does not."""

from __future__ import annotations

import os
import sys
from typing import Any

from ..._core import alias
from ..._core.loader import load_with_needs
from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..link import llvm
from ..loaded_target import PATHS, Rocm

UNFIT_LLVM = Fault("hip-llvm", fixed_by=FixedBy.IMPORT,
    effect="numba-hip does not work with this ROCm",
    cause="The LLVM in numba-hip's bindings loads only beside ROCm 10, and writes bitcode that an "
    "older ROCm refuses.",
    fix="takes this ROCm's own LLVM, or that of the package rocm-llvm-python",
    errors=("librocm_sysdeps...cannot open shared object file",
            "Unknown attribute kind (...Producer: 'LLVM23"))  # fmt: skip
NO_ALL_TARGETS = Fault("hip-llvm-targets", fixed_by=FixedBy.IMPORT,
    cause="numba-hip starts LLVM by functions that only AMD's builds of LLVM have.",
    fix="starts LLVM's AMDGPU target alone",
    errors=("dlsym ...LLVMInitializeAllTarget",))  # fmt: skip

REPAIR, TARGETS = Repair(UNFIT_LLVM), Repair(NO_ALL_TARGETS)
_BINDINGS = "rocm.bindings.llvm.c"
_STARTERS = ("TargetInfo", "Target", "TargetMC")


def _loaded(rocm: Rocm, path: str) -> Any:
    try:
        return load_with_needs(path, rocm.plan.facts.library_folders) if path else None
    except OSError:
        return None


@REPAIR.before()
def _choose(rocm: Rocm) -> None:
    if f"{_BINDINGS}.core" in sys.modules:  # which holds on to the functions that it has found
        return
    stock = rocm.library("LLVM")
    paths = (stock, rocm.comgr.shared_llvm, rocm.plan.facts.llvm_wheel)
    loaded = ((path, _loaded(rocm, path)) for path in paths)
    chosen = next((path for path, it in loaded if it and llvm.fits(it, rocm.comgr)), stock)
    if chosen == stock:
        return
    rocm.works_around(REPAIR, f"numba-hip's LLVM is {os.path.normpath(chosen)}")
    rocm.llvm = chosen
    if not _loaded(rocm, stock):  # the bindings' modules need its name, and none of its symbols
        alias.load_as(os.path.basename(stock), chosen)


@REPAIR.wraps(PATHS, "get_library_path")
def _path(rocm: Rocm, original: Original, shortname: str) -> Any:
    return os.fsencode(rocm.llvm) if shortname == "LLVM" and rocm.llvm else original()


TARGETS.reads(f"{_BINDINGS}.target", *(f"LLVMInitializeAll{name}s" for name in _STARTERS))


@TARGETS.when_ready
def _start_one_target(rocm: Rocm) -> None:
    library, bindings = _loaded(rocm, rocm.library("LLVM")), rocm.loaded(f"{_BINDINGS}.target")
    if library is None or hasattr(library, "LLVMInitializeAllTargets"):
        return
    for name in _STARTERS:
        start = library[f"LLVMInitializeAMDGPU{name}"]
        rocm.session.patches.set(bindings, f"LLVMInitializeAll{name}s", start)
    rocm.applied(TARGETS, "LLVM starts its AMDGPU target alone")
