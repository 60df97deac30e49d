"""What Numbast needs that no import can supply. Plain kernels run without it."""

from __future__ import annotations

import os
from typing import Iterator

from .._core.files import expand
from .._core.host import Host
from .._core.versions import dotted, numbers
from .._faults import Finding, Install, Level
from .._faults.neighbours import NO_CLANG_HEADERS, NO_CRT_HEADERS, NO_CXX_HEADERS
from .._install import distributions
from .._install.installers import with_command
from .._runtime.backend import Context
from . import clang


def no_crt_headers(host: Host) -> Finding:
    """The finding, with the install that matches CUDA 13's runtime wheel."""
    runtime = distributions.versions(host).get("nvidia-cuda-runtime")
    wheel = f"nvidia-cuda-crt=={dotted(numbers(runtime)[:2])}.*" if runtime else ""
    install = Install((wheel,), ("cuda-crt",)) if wheel else None
    return with_command(host, NO_CRT_HEADERS.seen(install=install))


def cause_of(host: Host, error: str) -> Finding | None:
    """What an error of the parser means, if it is one of these."""
    if NO_CRT_HEADERS.search(error):
        return no_crt_headers(host)
    return next((f.seen() for f in (NO_CLANG_HEADERS, NO_CXX_HEADERS) if f.search(error)), None)


def check(context: Context) -> Iterator[Finding]:
    """Each set of headers, and NVRTC."""
    host, seen = context.host, context.report
    if not context.version("ast-canopy"):
        return
    lacks = []
    if not clang.resource_folder(host):
        lacks.append(NO_CLANG_HEADERS.seen())
    if not expand(host.root, "usr/include/c++/*/cmath") and not host.which("clang++"):
        lacks.append(NO_CXX_HEADERS.seen())
    if "nvrtc" not in seen.libraries:
        lacks.append(
            Finding(Level.NOTE, "numbast", "Numbast lacks NVRTC.", fix="numba-bootstrap fix")
        )
    headers = [library for library in seen.installed if library.kind == "headers"]
    if not context.version("nvidia-cuda-nvcc-cu12") and not any(
        os.path.isdir(os.path.join(os.path.dirname(library.path), "crt")) for library in headers
    ):
        lacks.append(no_crt_headers(host))
    hint = "an undefined symbol at link time means that a shim is not in `link=`"
    yield from lacks or [Finding(Level.OK, "numbast", f"Numbast can parse; {hint}")]
