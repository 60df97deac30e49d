"""NVIDIA's GPUs. This file may be on the import path: it only reads signs and switches."""

from __future__ import annotations

from .._core.host import Host


def has_device(host: Host) -> bool:
    """Whether the system shows an NVIDIA GPU, with or without a usable driver library."""
    marks = ("/dev/nvidiactl", "/proc/driver/nvidia", "/dev/nvmap", "/usr/lib/wsl/lib/libcuda.so.1")
    return not host.windows and any(map(host.has, marks))


def has_libraries(host: Host) -> bool:
    """Whether CUDA seems installed. DTK's compatibility layer has no `nvvm`, and is not CUDA."""
    return host.has("/usr/local/cuda/nvvm") or bool(host.locate("nvidia"))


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
