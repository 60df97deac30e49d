"""Where CUDA's pieces are installed, as data. A new layout is a new row."""

from __future__ import annotations

from typing import Mapping

from ..._core.value import NamedTuple
from .kinds import Kind


class Files(NamedTuple):
    """A piece of a toolkit: its name for people, and its file names, best first."""

    label: str
    linux: tuple[str, ...]
    windows: tuple[str, ...]
    library: bool = True


FILES = {
    Kind.NVVM: Files("libNVVM", ("libnvvm.so.*", "libnvvm.so"), ("nvvm64_*.dll",)),
    Kind.LIBDEVICE: Files("libdevice", ("libdevice.10.bc",), ("libdevice.10.bc",), library=False),
    Kind.CUDART: Files("cudart", ("libcudart.so.*", "libcudart.so"), ("cudart64_*.dll",)),
    Kind.NVRTC: Files("NVRTC", ("libnvrtc.so.*", "libnvrtc.so"), ("nvrtc64_*_0.dll",)),
    Kind.BUILTINS: Files(
        "NVRTC's builtins", ("libnvrtc-builtins.so.*",), ("nvrtc-builtins64_*.dll",)
    ),
    Kind.NVJITLINK: Files("nvJitLink", ("libnvJitLink.so.*",), ("nvJitLink_*.dll",)),
    Kind.CUDADEVRT: Files("cudadevrt", ("libcudadevrt.a",), ("cudadevrt.lib",), library=False),
    Kind.HEADERS: Files("headers", ("cuda_runtime.h",), ("cuda_runtime.h",), library=False),
    Kind.CUBLAS: Files("cuBLAS", ("libcublas.so.*",), ("cublas64_*.dll",)),
}


class Layout(NamedTuple):
    """The folders below a root that may hold each kind, best first.

    A kind with no entry of its own is sought in `libraries`. `packages` names the distributions
    that give a kind its version, and `names` replaces a kind's file names.
    """

    libraries: tuple[str, ...] = ()
    folders: Mapping[str, tuple[str, ...]] = {}
    packages: Mapping[str, tuple[str, ...]] = {}
    names: Mapping[str, tuple[str, ...]] = {}


# Below SP/nvidia. The wheels of CUDA 11 and 12 share their folders, one for each piece.
WHEELS_12 = Layout(
    folders={
        Kind.NVVM: ("cuda_nvcc/nvvm/lib64", "cuda_nvcc/nvvm/bin"),
        Kind.LIBDEVICE: ("cuda_nvcc/nvvm/libdevice",),
        Kind.CUDART: ("cuda_runtime/lib", "cuda_runtime/bin"),
        Kind.NVRTC: ("cuda_nvrtc/lib", "cuda_nvrtc/bin"),
        Kind.BUILTINS: ("cuda_nvrtc/lib", "cuda_nvrtc/bin"),
        Kind.NVJITLINK: ("nvjitlink/lib", "nvjitlink/bin"),
        Kind.CUDADEVRT: ("cuda_runtime/lib", "cuda_runtime/lib/x64"),
        Kind.HEADERS: ("cuda_runtime/include",),
        Kind.CUBLAS: ("cublas/lib", "cublas/bin"),
    },
    packages={
        Kind.NVVM: ("nvidia-cuda-nvcc-cu12", "nvidia-cuda-nvcc-cu11"),
        Kind.CUDART: ("nvidia-cuda-runtime-cu12", "nvidia-cuda-runtime-cu11"),
        Kind.NVRTC: ("nvidia-cuda-nvrtc-cu12", "nvidia-cuda-nvrtc-cu11"),
        Kind.NVJITLINK: ("nvidia-nvjitlink-cu12",),
    },
)

# Below SP/nvidia/cu13, and its successors.
WHEELS_13 = Layout(
    libraries=("lib", "bin/x86_64", "bin/arm64", "lib/x64", "lib/arm64"),
    folders={Kind.LIBDEVICE: ("nvvm/libdevice",), Kind.HEADERS: ("include",)},
    packages={
        Kind.NVVM: ("nvidia-nvvm",),
        Kind.CUDART: ("nvidia-cuda-runtime",),
        Kind.NVRTC: ("nvidia-cuda-nvrtc",),
        Kind.NVJITLINK: ("nvidia-nvjitlink",),
    },
)

WHEELS = [w for each in (WHEELS_12, WHEELS_13) for names in each.packages.values() for w in names]

# NVIDIA's installers and containers, Jetson, clusters' modules, the distributions' packages below
# /usr, and conda below its prefix (on Windows, below Library).
_LIBRARIES = (
    "lib64", "lib", "targets/*/lib", "lib/{machine}-linux-gnu", "bin/x64", "bin/arm64", "bin",
    "lib/x64", "lib/arm64",
)  # fmt: skip
TOOLKIT = Layout(
    libraries=_LIBRARIES,
    folders={
        Kind.NVVM: (
            "nvvm/lib64", "nvvm/lib", "nvvm/bin/x64", "nvvm/bin/arm64", "nvvm/bin", *_LIBRARIES,
        ),
        Kind.LIBDEVICE: (
            "nvvm/libdevice", "lib", "bin", "lib/cuda/nvvm/libdevice",
            "lib/nvidia-cuda-toolkit/libdevice",
        ),
        Kind.HEADERS: ("include", "targets/*/include"),
    },
    packages={
        Kind.NVVM: ("cuda-nvvm-impl", "cuda-nvcc-tools", "cuda-nvcc", "cudatoolkit"),
        Kind.CUDART: ("cuda-cudart", "cudatoolkit"),
        Kind.NVRTC: ("cuda-nvrtc", "cudatoolkit"),
        Kind.NVJITLINK: ("libnvjitlink",),
    },
)  # fmt: skip

# One folder: an entry of the loader's path, or torch/lib on Windows.
FOLDER = Layout(libraries=("",))

# Below a Windows conda environment's Library: the copies that users made by hand.
HAND_COPY = Layout(
    folders={Kind.NVVM: ("bin",), Kind.LIBDEVICE: ("bin",)}, names={Kind.NVVM: ("nvvm.dll",)}
)

# The unsupported workarounds: beside the driver, and below triton's package.
DRIVER = Layout(folders={Kind.NVVM: ("",)}, names={Kind.NVVM: ("libnvidia-nvvm.so.4",)})
TRITON = Layout(folders={Kind.LIBDEVICE: ("backends/nvidia/lib", "third_party/cuda/lib")})

# How far to search below a root that the user named, where no layout fits.
SEARCH_DEPTH, SEARCH_FOLDERS = 5, 300
NOT_SEARCHED = ("include", "doc", "docs", "man", "samples", "stubs", "site-packages", "proc", "sys")
INNER_FOLDERS = (
    "bin", "lib", "lib64", "nvvm", "libdevice", "x64", "x86_64", "arm64", "include", "targets",
)  # fmt: skip
LINUX_ROOTS = (
    "usr/local/cuda",
    "usr/local/cuda-*",
    "opt/cuda",
    "opt/cuda-*",
    "opt/nvidia/hpc_sdk/Linux_*/*/cuda/*",
)
USR_SIGNS = ("/usr/lib/cuda", "/usr/lib/nvidia-cuda-toolkit", "/usr/lib64/libnvvm.so.4")
WINDOWS_ROOTS = ("NVIDIA GPU Computing Toolkit/CUDA/v*",)  # below %ProgramFiles%
NVSMI = "NVIDIA Corporation/NVSMI"  # there too: where older drivers keep NVML

JETSON_SIGNS = ("/etc/nv_tegra_release", "/dev/nvmap")
WSL_DRIVER_FOLDER = "/usr/lib/wsl/lib"
# Where a driver may lie that the loader has not been told of: containers, Jetson, Colab, NixOS.
DRIVER_FOLDERS = (
    "usr/local/nvidia/lib64",
    "usr/local/nvidia/lib",
    "usr/lib/{machine}-linux-gnu/nvidia",
    "usr/lib/{machine}-linux-gnu/nvidia/current",
    "usr/lib/{machine}-linux-gnu/tegra",
    "usr/lib64-nvidia",
    "run/opengl-driver/lib",
)
