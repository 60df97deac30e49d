"""How torch sees this machine, read from its files without importing it."""

import os
from typing import Iterator

from .._core.packages import torch_build
from .._core.versions import dotted, numbers
from .._faults import Finding, Level
from .._faults.neighbours import NVJITLINK_SHADOWED, TORCH_TOO_NEW
from .._runtime.backend import Context


def check(context: Context) -> Iterator[Finding]:
    """torch's build, and an nvJitLink that would break its import."""
    host = context.host
    if not context.version("torch"):
        return
    cuda, hip = torch_build(host, "cuda"), torch_build(host, "hip")
    if cuda or hip:
        kind = f"CUDA {dotted(cuda)}" if cuda else f"ROCm {dotted(hip)}"
    else:
        kind = "the CPU only"
    yield Finding(Level.OK, "torch", f"torch {context.version('torch')}, built for {kind}")
    accepted = numbers((context.report.driver or {}).get("cuda", ""))
    if () < accepted[:1] < cuda[:1]:
        yield TORCH_TOO_NEW.seen(f"This torch cannot use a driver for CUDA {dotted(accepted)}.")

    installed, path = context.report.installed, host.get_paths("LD_LIBRARY_PATH")
    linkers = [p for p in installed if p.kind == "nvjitlink" and p.version[:1] == cuda[:1]]
    own = next((linker for linker in linkers if linker.origin == "pip"), None)
    first = next((linker for linker in linkers if os.path.dirname(linker.path) in path), None)
    if own and first and len(first.version) > 1 and first.version < own.version:
        text = f"{first.name} on LD_LIBRARY_PATH hides torch's {dotted(own.version)}: "
        text += "`import torch` fails with `undefined symbol: __nvJitLink...`."
        fix = f"take {os.path.dirname(first.path)} off LD_LIBRARY_PATH"
        yield NVJITLINK_SHADOWED.seen(text, first.path, fix=fix)
