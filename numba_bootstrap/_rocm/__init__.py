"""AMD's and Hygon's GPUs. This file is on the import path: it only looks for signs of them."""

import os

from .._core.host import WSL_DEVICE, Host
from .._runtime.watchlist import TARGETS

DEVICE = "/dev/kfd"
ROOT_SETTINGS = ("ROCM_PATH", "ROCM_HOME", "DTK_HOME", "DTKROOT")


def has_device(host: Host) -> bool:
    """Whether the system shows such a GPU. WSL's device is any maker's: there, ROCm must tell."""
    return host.has(DEVICE) or (host.has(WSL_DEVICE) and has_libraries(host))


def can_open_device(host: Host) -> bool:
    """Whether there is one, and this user may use it."""
    device = DEVICE if host.has(DEVICE) else WSL_DEVICE
    return has_device(host) and os.access(host.system(device), os.R_OK | os.W_OK)


def has_target(host: Host) -> bool:
    """Whether a ROCm target is installed."""
    return any(row.locate(host) for row in TARGETS if row.backend == "rocm")


def has_libraries(host: Host) -> bool:
    """Whether ROCm or DTK seems installed."""
    try:
        names = os.listdir(host.system("/opt"))
    except OSError:
        names = []
    by_conda = os.path.exists(os.path.join(host.prefix, "lib", "libamdhip64.so"))
    return is_named(host) or by_conda or any(name.startswith(("rocm", "dtk")) for name in names)


def is_named(host: Host) -> bool:
    """Whether a variable of the user's names it."""
    return any(map(host.get, (*ROOT_SETTINGS, "ROCMLITE_LIBRARY_PATH")))
