"""Where CUDA's pieces are installed, as data. A new layout is a new row."""

from __future__ import annotations

from typing import Mapping

from ..._core.value import NamedTuple


class Kind(NamedTuple):
    """A piece of a toolkit: its name for people, and its file names, best first."""

    label: str
    linux: tuple[str, ...]
    windows: tuple[str, ...]
    library: bool = True


KINDS = {
    "nvvm": Kind("libNVVM", ("libnvvm.so.*", "libnvvm.so"), ("nvvm64_*.dll",)),
    "libdevice": Kind("libdevice", ("libdevice.10.bc",), ("libdevice.10.bc",), library=False),
    "cudart": Kind("cudart", ("libcudart.so.*", "libcudart.so"), ("cudart64_*.dll",)),
    "nvrtc": Kind("NVRTC", ("libnvrtc.so.*", "libnvrtc.so"), ("nvrtc64_*_0.dll",)),
    "builtins": Kind("NVRTC's builtins", ("libnvrtc-builtins.so.*",), ("nvrtc-builtins64_*.dll",)),
    "nvjitlink": Kind("nvJitLink", ("libnvJitLink.so.*",), ("nvJitLink_*.dll",)),
    "cudadevrt": Kind("cudadevrt", ("libcudadevrt.a",), ("cudadevrt.lib",), library=False),
    "headers": Kind("headers", ("cuda_runtime.h",), ("cuda_runtime.h",), library=False),
    "cublas": Kind("cuBLAS", ("libcublas.so.*",), ("cublas64_*.dll",)),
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
        "nvvm": ("cuda_nvcc/nvvm/lib64", "cuda_nvcc/nvvm/bin"),
        "libdevice": ("cuda_nvcc/nvvm/libdevice",),
        "cudart": ("cuda_runtime/lib", "cuda_runtime/bin"),
        "nvrtc": ("cuda_nvrtc/lib", "cuda_nvrtc/bin"),
        "builtins": ("cuda_nvrtc/lib", "cuda_nvrtc/bin"),
        "nvjitlink": ("nvjitlink/lib", "nvjitlink/bin"),
        "cudadevrt": ("cuda_runtime/lib", "cuda_runtime/lib/x64"),
        "headers": ("cuda_runtime/include",),
        "cublas": ("cublas/lib", "cublas/bin"),
    },
    packages={
        "nvvm": ("nvidia-cuda-nvcc-cu12", "nvidia-cuda-nvcc-cu11"),
        "cudart": ("nvidia-cuda-runtime-cu12", "nvidia-cuda-runtime-cu11"),
        "nvrtc": ("nvidia-cuda-nvrtc-cu12", "nvidia-cuda-nvrtc-cu11"),
        "nvjitlink": ("nvidia-nvjitlink-cu12",),
    },
)

# Below SP/nvidia/cu13, and its successors.
WHEELS_13 = Layout(
    libraries=("lib", "bin/x86_64", "bin/arm64", "lib/x64"),
    folders={"libdevice": ("nvvm/libdevice",), "headers": ("include",)},
    packages={
        "nvvm": ("nvidia-nvvm",),
        "cudart": ("nvidia-cuda-runtime",),
        "nvrtc": ("nvidia-cuda-nvrtc",),
        "nvjitlink": ("nvidia-nvjitlink",),
    },
)

# NVIDIA's installers and containers, Jetson, clusters' modules, the distributions' packages below
# /usr, and conda below its prefix (on Windows, below Library).
_LIBRARIES = (
    "lib64", "lib", "targets/*/lib", "lib/{machine}-linux-gnu", "bin/x64", "bin", "lib/x64",
)  # fmt: skip
TOOLKIT = Layout(
    libraries=_LIBRARIES,
    folders={
        "nvvm": ("nvvm/lib64", "nvvm/bin/x64", "nvvm/bin", *_LIBRARIES),
        "libdevice": (
            "nvvm/libdevice", "lib", "bin", "lib/cuda/nvvm/libdevice",
            "lib/nvidia-cuda-toolkit/libdevice",
        ),
        "headers": ("include", "targets/*/include"),
    },
    packages={
        "nvvm": ("cuda-nvvm-impl", "cuda-nvcc-tools", "cuda-nvcc", "cudatoolkit"),
        "cudart": ("cuda-cudart", "cudatoolkit"),
        "nvrtc": ("cuda-nvrtc", "cudatoolkit"),
        "nvjitlink": ("libnvjitlink",),
    },
)  # fmt: skip

# One folder: an entry of the loader's path, or torch/lib on Windows.
FOLDER = Layout(libraries=("",))

# Below a Windows conda environment's Library: the copies that users made by hand.
HAND_COPY = Layout(folders={"nvvm": ("bin",), "libdevice": ("bin",)}, names={"nvvm": ("nvvm.dll",)})

# The last resorts: beside the driver, and below triton's package.
DRIVER = Layout(folders={"nvvm": ("",)}, names={"nvvm": ("libnvidia-nvvm.so.4",)})
TRITON = Layout(folders={"libdevice": ("backends/nvidia/lib", "third_party/cuda/lib")})

LINUX_ROOTS = (
    "usr/local/cuda",
    "usr/local/cuda-*",
    "opt/cuda",
    "opt/cuda-*",
    "opt/nvidia/hpc_sdk/Linux_*/*/cuda/*",
)
USR_SIGNS = ("/usr/lib/cuda", "/usr/lib/nvidia-cuda-toolkit", "/usr/lib64/libnvvm.so.4")
WINDOWS_ROOTS = ("NVIDIA GPU Computing Toolkit/CUDA/v*",)  # below %ProgramFiles%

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
