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

from ..._core.findings import Fault, Mender
from ..._core.value import Original
from ..attachment import Rocm
from ..discovery import Kind, bitcode_version

OLD_OPTIONS = Fault("roc-toolchain", mender=Mender.IMPORT,
    cause="numba.roc gives LLVM's tools the options, bitcode names and object format of 2018.",
    cure="gives them those of their own version",
    errors=("llvm-link ... returned non-zero exit status",))  # fmt: skip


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


def _error(message: str) -> Exception:
    error: Exception = sys.modules["numba.roc.hsadrv.error"].HsaSupportError(message)
    return error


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


def apply(rocm: Rocm) -> None:
    """Run the tools by argument list, with the options of their version."""
    session, plan = rocm.session, rocm.plan
    bitcode = plan.parts[Kind.BITCODE].path if Kind.BITCODE in plan.parts else ""

    def folder(tools: Any) -> str:
        return plan.parts[Kind.LLVM].path if Kind.LLVM in plan.parts else os.path.dirname(tools.llc)

    def run(tools: Any, tool: str, *arguments: str) -> None:
        llvm, options = _llvm_version(folder(tools)), []
        if tool != "ld.lld" and llvm in (14, 15, 16) and bitcode_version(bitcode) >= (15,):
            options += ["-opaque-pointers"]
        if tool in ("opt", "llc"):
            options += ["-mtriple", "amdgcn--amdhsa", "-mcpu", _gpu()]
        if tool == "llc" and llvm >= 12:
            options += [f"--amdhsa-code-object-version={_code_object(llvm)}"]
        elif tool == "llc" and llvm >= 7 and _code_object(llvm) == 2:
            options += ["-mattr=-code-object-v3"]
        _run(os.path.join(folder(tools), tool), *options, *arguments)

    steps = {
        "verify": ("opt", "-S"),  # opt verifies whatever it reads
        "optimize": ("opt", "-O3", "-disable-simplify-libcalls", "-S"),
        "generate_hsail": ("llc", "-O2", "-filetype=asm"),
        "generate_brig": ("llc", "-O2", "-filetype=obj"),
        "link_brig": ("ld.lld", "-shared"),
    }

    def step(name: str, original: Original, tools: Any, ipath: str, opath: str) -> None:
        run(tools, *steps[name], "-o", opath, ipath)

    def link_libs(
        original: Original, tools: Any, ipath: str, libpaths: list[str], opath: str
    ) -> None:
        run(tools, "llvm-link", "-S", "-o", opath, ipath, *libpaths)

    def link_builtins(original: Original, module: Any, ipath: str, opath: str) -> None:
        files = [os.path.join(bitcode, name) for name in bitcode_files(bitcode, _gpu())]
        run(module._cmd, "llvm-link", "-S", "--only-needed", "-o", opath, ipath, *files)

    def read_registers(original: Original, kernel: Any) -> None:
        counts = [re.search(rf"\.{kind}gpr_count: *([0-9]+)", kernel.assembly) for kind in "sv"]
        if not (counts[0] and counts[1]):
            original(kernel)
            return
        kernel._wavefront_sgpr_count, kernel._workitem_vgpr_count = (
            int(counts[0][1]),
            int(counts[1][1]),
        )
        # From version 3, a kernel is known by its descriptor.
        kernel._cacheprog._entry_name += ".kd"

    for name in steps:
        session.wrap("numba.roc.hlc.hlc", f"CmdLine.{name}", functools.partial(step, name))
    session.wrap("numba.roc.hlc.hlc", "CmdLine.link_libs", link_libs)
    session.wrap("numba.roc.hlc.hlc", "Module.link_builtins", link_builtins)
    session.wrap("numba.roc.compiler", "HSAKernel._parse_kernel_resource", read_registers)
    session.mended(OLD_OPTIONS, "LLVM's tools get the options and bitcode of their version")
