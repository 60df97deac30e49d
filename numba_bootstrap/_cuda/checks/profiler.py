"""Why `ncu` may profile nothing."""

from __future__ import annotations

import re
from typing import Iterator

from ..._core.files import dotted, read_text
from ..._core.findings import Finding
from ..._core.host import Host
from ..discovery import profilers

_FIRST_FOR_WSL = (2023,)
_FIRST_WINDOWS_BUILD = 19044


def counters_cure(host: Host) -> str:
    """What to do about ERR_NVGPUCTRPERM."""
    if host.wsl or host.windows:
        return (
            "in Windows' NVIDIA Control Panel, under Developer, allow all users the GPU's "
            f"performance counters; WSL also needs Windows build {_FIRST_WINDOWS_BUILD} or later"
        )
    return "profile as root, or load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0"


def check(host: Host, root: bool = False) -> Iterator[Finding]:
    """Notes on the installed `ncu`. Kernels run whatever they say."""
    found = profilers.find(host, "ncu")
    if not found:
        return
    first, newest = found[0], max(found, key=lambda profiler: profiler.version)
    fallback = "profile with nsys, which needs no counters"
    if first.version < newest.version and first.path in host.which("ncu"):
        text = f"The ncu on PATH is {dotted(first.version)}, and hides {dotted(newest.version)}."
        yield Finding("note", "ncu-old", text, first.path, f"run {newest.path}")
    elif host.wsl and newest.version < _FIRST_FOR_WSL:
        text = f"ncu {dotted(newest.version)} is too old to profile in WSL."
        yield Finding(
            "note", "ncu-old", text, newest.path, "install a current Nsight Compute", fallback
        )
    restricted = re.search(
        "RmProfilingAdminOnly: *1", read_text(host.system("/proc/driver/nvidia/params"))
    )
    if host.wsl or (restricted and not root):
        text = "ncu gives ERR_NVGPUCTRPERM unless you may read the GPU's performance counters."
        yield Finding("note", "ncu-permission", text, "", counters_cure(host), fallback)
