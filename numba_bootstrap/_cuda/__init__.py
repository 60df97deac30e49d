"""NVIDIA's GPUs. This file is on the import path: it only looks for signs of them."""

from .._core.host import Host

REDIRECTOR = "_numba_cuda_redirector"  # the module by which numba-cuda takes over `numba.cuda`


def has_device(host: Host) -> bool:
    """Whether the system shows an NVIDIA GPU, with or without a usable driver library."""
    marks = ("/dev/nvidiactl", "/proc/driver/nvidia", "/dev/nvmap", "/usr/lib/wsl/lib/libcuda.so.1")
    return not host.windows and any(map(host.has, marks))


def has_libraries(host: Host) -> bool:
    """Whether CUDA seems installed. DTK's compatibility layer has no `nvvm`, and is not CUDA."""
    return host.has("/usr/local/cuda/nvvm") or bool(host.locate("nvidia"))
