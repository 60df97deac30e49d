"""NVIDIA's profilers. Several may be installed, and the first on PATH is often the oldest."""

from __future__ import annotations

import os
import re
import subprocess

from ..._core.files import expand
from ..._core.host import Host
from ..._core.value import NamedTuple
from ..._core.versions import Version, numbers

_LINUX = {
    "ncu": (
        "usr/local/cuda*/bin",
        "opt/nvidia/nsight-compute/*",
        "usr/local/NVIDIA-Nsight-Compute*",
    ),
    "nsys": ("usr/local/cuda*/bin", "opt/nvidia/nsight-systems*/*/bin"),
}
_WINDOWS = {
    "ncu": ("NVIDIA Corporation/Nsight Compute */target/windows-desktop-*",),
    "nsys": ("NVIDIA Corporation/Nsight Systems */target-windows-x64",),
}


class Profiler(NamedTuple):
    path: str
    version: Version


def find(host: Host, name: str) -> list[Profiler]:
    """Every "ncu" or "nsys" that runs, those on PATH first. Each is asked for its version."""
    bases = host.get_paths("PROGRAMFILES") if host.windows else [host.root]
    patterns = (_WINDOWS if host.windows else _LINUX)[name]
    folders = [folder for base in bases for pattern in patterns for folder in expand(base, pattern)]
    folders += [os.path.join(root, "bin") for root in (host.prefix, *host.get_paths("CUDA_HOME"))]
    program = f"{name}.exe" if host.windows else name
    files = host.which(name) + [os.path.join(folder, program) for folder in folders]
    unique = {os.path.realpath(file): file for file in reversed(files) if os.path.isfile(file)}
    found = [
        Profiler(file, _version(file)) for file in dict.fromkeys(files) if file in unique.values()
    ]
    return [profiler for profiler in found if profiler.version]


def _version(path: str) -> Version:
    try:
        output = subprocess.run(
            [path, "--version"], capture_output=True, timeout=20, check=False
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ()
    match = re.search(rb"[Vv]ersion (20[0-9.]+)", output)
    return numbers(match[1].decode())[:3] if match else ()
