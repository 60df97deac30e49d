"""Why `ncu` may profile nothing. Kernels run whatever is said here."""

from __future__ import annotations

import os
import re
from typing import Iterator

from ..._core.files import read_text
from ..._core.host import Host
from ..._core.versions import dotted
from ..._faults import Finding
from ..._faults.neighbours import COUNTERS_ON_LINUX, COUNTERS_ON_WINDOWS, NO_COUNTERS, OLD_NCU
from ..._runtime.backend import Context
from ..discovery import profilers

_FIRST_FOR_WSL = (2023,)
_FALLBACK = "profile with nsys, which needs no counters"


def no_counters(host: Host) -> Finding:
    """The finding, with this system's fix."""
    fix = COUNTERS_ON_WINDOWS if host.wsl or host.windows else COUNTERS_ON_LINUX
    return NO_COUNTERS.seen(fix=fix, alternative=_FALLBACK)


def too_old(host: Host, found: list[profilers.Profiler]) -> Iterator[Finding]:
    """What is wrong with the versions of these copies of `ncu`."""
    first, newest = found[0], max(found, key=lambda profiler: profiler.version)
    if first.version < newest.version and first.path in host.which("ncu"):
        text = f"The ncu on PATH is {dotted(first.version)}, and hides {dotted(newest.version)}."
        yield OLD_NCU.seen(text, first.path, fix=f"run {newest.path}")
    elif host.wsl and newest.version < _FIRST_FOR_WSL:
        text = f"ncu {dotted(newest.version)} is too old to profile in WSL."
        yield OLD_NCU.seen(text, newest.path, alternative=_FALLBACK)


def check(context: Context) -> Iterator[Finding]:
    """Notes on the installed `ncu`."""
    host = context.host
    found = profilers.find(host, "ncu")
    if not found:
        return
    yield from too_old(host, found)
    settings = read_text(host.system("/proc/driver/nvidia/params"))
    if host.wsl or (re.search("RmProfilingAdminOnly: *1", settings) and os.geteuid() != 0):
        yield no_counters(host)
