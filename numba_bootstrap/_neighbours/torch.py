"""How torch sees this machine, read from its files without importing it."""

import os
from typing import Iterator

from .._core.packages import torch_build
from .._core.versions import dotted, numbers
from .._faults import Finding, Level
from .._faults.neighbours import NO_KERNEL_IMAGE, NO_TORCH, NVJITLINK_SHADOWED, TORCH_TOO_NEW
from .._runtime.backend import Context
from . import torch_builds


def _unsuited(context: Context) -> Iterator[Finding]:
    """Where torch is missing or cannot use this machine's NVIDIA GPU: the builds that can."""
    driver = numbers((context.report.driver or {}).get("cuda", ""))
    gpus = [numbers(architecture) for _, architecture in context.report.gpus]
    cuda = torch_build(context.host, "cuda")
    if not driver:
        return
    if not context.version("torch"):
        fault, text = NO_TORCH, "torch is not installed, and Numba does not need it."
    elif not cuda:
        fault, text = NO_TORCH, "This torch cannot use an NVIDIA GPU."
    elif driver[:1] < cuda[:1]:
        fault, text = TORCH_TOO_NEW, f"This torch cannot use a driver for CUDA {dotted(driver)}."
    elif gpu := torch_builds.lacks(cuda, gpus):
        fault, text = (
            NO_KERNEL_IMAGE,
            f"This torch has no code for compute capability {dotted(gpu)}.",
        )
    else:
        return
    if gpus and context.host.machine == "x86_64":
        builds, fix = torch_builds.advice(driver, gpus)
        again = " --force-reinstall" * ("pip" in fix and bool(context.version("torch")))
        yield fault.seen(f"{text} {builds}", level=Level.NOTE, fix=fix + again)
    elif context.version("torch"):
        yield fault.seen(text, level=Level.NOTE)


def check(context: Context) -> Iterator[Finding]:
    """torch's build, and an nvJitLink that would break its import."""
    host = context.host
    yield from _unsuited(context)
    if not context.version("torch"):
        return
    cuda, hip = torch_build(host, "cuda"), torch_build(host, "hip")
    if cuda or hip:
        kind = f"CUDA {dotted(cuda)}" if cuda else f"ROCm {dotted(hip)}"
    else:
        kind = "the CPU only"
    yield Finding(Level.OK, "torch", f"torch {context.version('torch')}, built for {kind}")

    installed, path = context.report.installed, host.get_paths("LD_LIBRARY_PATH")
    linkers = [p for p in installed if p.kind == "nvjitlink" and p.version[:1] == cuda[:1]]
    own = next((linker for linker in linkers if linker.origin == "pip"), None)
    first = next((linker for linker in linkers if os.path.dirname(linker.path) in path), None)
    if own and first and len(first.version) > 1 and first.version < own.version:
        text = f"{first.name} on LD_LIBRARY_PATH hides torch's {dotted(own.version)}: "
        text += "`import torch` fails with `undefined symbol: __nvJitLink...`."
        fix = f"take {os.path.dirname(first.path)} off LD_LIBRARY_PATH"
        yield NVJITLINK_SHADOWED.seen(text, first.path, fix=fix)
