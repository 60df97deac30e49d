"""Which GPU backend this machine has, from a handful of file probes. On the import path."""

from __future__ import annotations

import os

from ._core.host import Host

BACKENDS = ("cuda", "rocm")
_ROCM_VARIABLES = ("ROCM_PATH", "ROCM_HOME", "DTK_HOME", "DTKROOT", "ROCMLITE_LIBRARY_PATH")


def has_nvidia_device(host: Host) -> bool:
    """Whether the system shows an NVIDIA GPU, with or without a usable driver library."""
    marks = ("/dev/nvidiactl", "/proc/driver/nvidia", "/dev/nvmap", "/usr/lib/wsl/lib/libcuda.so.1")
    return not host.windows and any(os.path.exists(host.system(mark)) for mark in marks)


def rocm_targets(host: Host) -> list[str]:
    """The ROCm targets that the installed Numba has."""
    numba = host.package("numba")
    roc = numba and os.path.isfile(os.path.join(numba, "roc", "hsadrv", "driver.py"))
    return ["numba.roc"] * bool(roc) + ["numba.hip"] * bool(host.package("numba/hip"))


def wants_rocm(host: Host) -> bool:
    """Whether ROCm is the backend to serve: by the setting, the devices, then what is installed."""
    chosen = host.get("NUMBA_BOOTSTRAP_BACKEND").lower()
    if chosen in BACKENDS:
        return chosen == "rocm"
    if host.platform != "linux":
        return False
    nvidia, amd = has_nvidia_device(host), os.path.exists(host.system("/dev/kfd"))
    if nvidia and not amd:
        return False
    if rocm_targets(host):
        return True
    if nvidia:
        return False
    # DTK's CUDA compatibility layer has no `nvvm`, so it does not count as CUDA here.
    cuda = os.path.exists(host.system("/usr/local/cuda/nvvm")) or bool(host.locate("nvidia"))
    return (amd or not cuda) if _rocm_is_installed(host) else (amd and not cuda)


def _rocm_is_installed(host: Host) -> bool:
    try:
        names = os.listdir(host.system("/opt"))
    except OSError:
        names = []
    return any(map(host.get, _ROCM_VARIABLES)) or any(n.startswith(("rocm", "dtk")) for n in names)
