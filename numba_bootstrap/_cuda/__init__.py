"""NVIDIA's GPUs. This file is on the import path: it only looks for signs of them."""

from __future__ import annotations

import os
import sys

from .._core.host import Host

REDIRECTOR = "_numba_cuda_redirector"  # the module by which numba-cuda takes over `numba.cuda`


def has_device(host: Host) -> bool:
    """Whether the system shows an NVIDIA GPU, with or without a usable driver library."""
    marks = ("/dev/nvidiactl", "/proc/driver/nvidia", "/dev/nvmap", "/usr/lib/wsl/lib/libcuda.so.1")
    return not host.windows and any(map(host.has, marks))


def has_libraries(host: Host) -> bool:
    """Whether CUDA seems installed. DTK's compatibility layer has no `nvvm`, and is not CUDA."""
    return host.has("/usr/local/cuda/nvvm") or bool(host.locate("nvidia"))


def is_redirected(host: Host) -> bool:
    """Whether numba-cuda's redirector has run, or would if Python were started again.

    Not so where numba-cuda is only on PYTHONPATH, or under `python -S`. A frozen application runs
    no .pth file, and has the redirector only if it was built with it.
    """
    if REDIRECTOR in sys.modules or hasattr(sys, "frozen"):
        return True
    files = (os.path.join(folder, f"{REDIRECTOR}.pth") for folder in host.sites)
    return host.runs_pth_files and any(map(os.path.isfile, files))


def switches(host: Host) -> dict[str, bool]:
    """For each variable that keeps Numba off the GPU, whether it is on."""
    return {
        name: _is_on(host.environ.get(name, ""))
        for name in ("NUMBA_DISABLE_CUDA", "NUMBA_ENABLE_CUDASIM")
    }


def _is_on(value: str) -> bool:
    """Numba reads a number. Anything else, even "true", leaves the switch off."""
    try:
        return bool(int(value))
    except ValueError:
        return False
