"""Runs LLVM's tools for `numba.roc`.

By itself it runs them through a shell, unquoted, and always links the bitcode for gfx803.
"""

from __future__ import annotations

import functools
import os
import re
import subprocess
import sys
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Incompatible, Instead, Repair
from ..discovery import bitcode_version
from ..loaded_target import Rocm
from ..target import Kind

OLD_OPTIONS = Fault("roc-toolchain", fixed_by=FixedBy.IMPORT,
    cause="numba.roc gives LLVM's tools the options, bitcode names and object format of 2018.",
    fix="gives them those of their own version",
    errors=("llvm-link ... returned non-zero exit status",))  # fmt: skip


def is_upstreams(rocm: Rocm) -> bool:
    """Hygon's builds have a toolchain of their own."""
    return not rocm.plan.facts.dtk_numba


def _lacks_roctools(rocm: Rocm) -> bool:
    """With Numba's own package of 2018, its options are the right ones."""
    return not os.path.isdir(os.path.join(rocm.host.prefix, "share", "rocmtools"))


REPAIR = Repair(OLD_OPTIONS, where=is_upstreams, needed=_lacks_roctools)
REPAIR.reads(".hsadrv.error", "HsaSupportError")
REPAIR.reads(".hsadrv.devices", "get_context")
REPAIR.reads(".hlc.common", "AMDGCNModule.bitcodes")
_HLC = ".hlc.hlc"


def bitcode_files(folder: str, gpu: str) -> list[str]:
    """The device libraries for one GPU, under whichever names this folder has."""
    wave = "off" if len(gpu) > len("gfx906") else "on"  # gfx10 and later have 32-wide waves
    names = (
        "opencl", "ocml", "ockl", "oclc_correctly_rounded_sqrt_off", "oclc_daz_opt_off",
        "oclc_finite_only_off", "oclc_unsafe_math_off", f"oclc_isa_version_{gpu[3:]}",
        f"oclc_wavefrontsize64_{wave}", "oclc_abi_version_400", "irif",
    )  # fmt: skip
    files = [name + end for name in names for end in (".amdgcn.bc", ".bc")]
    files = [file for file in files if os.path.isfile(os.path.join(folder, file))]
    if not any("isa_version" in file for file in files):
        raise _error(f"The bitcode in {folder} has nothing for {gpu}. Install a newer ROCm.")
    return files


def _error(message: str) -> Instead:
    return Instead(sys.modules["numba.roc.hsadrv.error"].HsaSupportError(message))


def _run(*arguments: str) -> str:
    try:
        done = subprocess.run(
            arguments, capture_output=True, text=True, errors="replace", check=False
        )
    except OSError as error:
        raise _error(f"{error}. Install LLVM's tools and lld, or set HSAILBIN to them.") from error
    if done.returncode != 0:
        raise _error(f"{arguments[0]} failed: {done.stderr.strip()[:2000]}")
    return done.stdout


@functools.lru_cache(maxsize=None)
def _llvm_version(folder: str) -> int:
    match = re.search(r"LLVM version ([0-9]+)", _run(os.path.join(folder, "llc"), "--version"))
    return int(match[1]) if match else 0


def _code_object(llvm: int) -> int:
    """Version 2, which Numba was written for, where the GPU and LLVM still have it."""
    if llvm < 18 and int(_gpu()[3:], 16) <= 0x906:
        return 2
    return 4 if llvm >= 13 else 3


def _gpu() -> str:
    return str(sys.modules["numba.roc.hsadrv.devices"].get_context().agent.name.decode())


def _bitcode(rocm: Rocm) -> str:
    return rocm.plan.parts[Kind.BITCODE].path if Kind.BITCODE in rocm.plan.parts else ""


def _tool(rocm: Rocm, tool: str, *arguments: str) -> None:
    """Run a tool by argument list, with the options of its version."""
    if Kind.LLVM in rocm.plan.parts:
        folder = rocm.plan.parts[Kind.LLVM].path
    else:
        folder = os.environ.get("HSAILBIN", os.path.join(rocm.host.prefix, "bin"))
    llvm, options = _llvm_version(folder), []
    if tool != "ld.lld" and llvm in (14, 15, 16) and bitcode_version(_bitcode(rocm)) >= (15,):
        options += ["-opaque-pointers"]
    if tool in ("opt", "llc"):
        options += ["-mtriple", "amdgcn--amdhsa", "-mcpu", _gpu()]
    if tool == "llc" and llvm >= 12:
        options += [f"--amdhsa-code-object-version={_code_object(llvm)}"]
    elif tool == "llc" and llvm >= 7 and _code_object(llvm) == 2:
        options += ["-mattr=-code-object-v3"]
    _run(os.path.join(folder, tool), *options, *arguments)


@REPAIR.when_ready
def _check(rocm: Rocm) -> None:
    if "oclc_isa_version_803.amdgcn.bc" not in rocm.loaded(".hlc.common").AMDGCNModule.bitcodes:
        raise Incompatible("this numba.roc links other bitcode than upstream's")
    rocm.applied(REPAIR, "LLVM's tools get the options and bitcode of their version")


def _runs(method: str, tool: str, *options: str) -> None:
    """Have one of numba.roc's steps run this tool."""

    @REPAIR.wraps(_HLC, method)
    def step(rocm: Rocm, original: Original, ipath: str, opath: str) -> None:
        _tool(rocm, tool, *options, "-o", opath, ipath)


_runs("CmdLine.verify", "opt", "-S")  # opt verifies whatever it reads
_runs("CmdLine.optimize", "opt", "-O3", "-disable-simplify-libcalls", "-S")
_runs("CmdLine.generate_hsail", "llc", "-O2", "-filetype=asm")
_runs("CmdLine.generate_brig", "llc", "-O2", "-filetype=obj")
_runs("CmdLine.link_brig", "ld.lld", "-shared")


@REPAIR.wraps(_HLC, "CmdLine.link_libs")
def _link_libs(rocm: Rocm, original: Original, ipath: str, libpaths: list[str], opath: str) -> None:
    _tool(rocm, "llvm-link", "-S", "-o", opath, ipath, *libpaths)


@REPAIR.wraps(_HLC, "Module.link_builtins")
def _link_builtins(rocm: Rocm, original: Original, ipath: str, opath: str) -> None:
    files = [os.path.join(_bitcode(rocm), name) for name in bitcode_files(_bitcode(rocm), _gpu())]
    _tool(rocm, "llvm-link", "-S", "--only-needed", "-o", opath, ipath, *files)


@REPAIR.wraps(".compiler", "HSAKernel._parse_kernel_resource")
def _read_registers(rocm: Rocm, original: Original, self: Any) -> Any:
    scalar, vector = (re.search(rf"\.{kind}gpr_count: *([0-9]+)", self.assembly) for kind in "sv")
    if not (scalar and vector):
        return original()
    self._wavefront_sgpr_count, self._workitem_vgpr_count = int(scalar[1]), int(vector[1])
    self._cacheprog._entry_name += ".kd"  # from version 3, a kernel is known by its descriptor
    return None
