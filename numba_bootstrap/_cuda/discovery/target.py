"""What an installed CUDA target does, read from its source, so that no version is assumed."""

from __future__ import annotations

from ..._core import packages
from ..._core.files import read_text
from ..._core.host import Host
from ..._core.value import NamedTuple
from ..._core.versions import Version, numbers
from . import binding

BUILT_IN = "built-in"
_HOOKS = {
    "cuda_paths.py": ("def get_cuda_paths()",),
    "cudadrv/libs.py": ("def get_cudalib(", "def open_cudalib(", "def get_libdevice()"),
    "cudadrv/driver.py": ("def find_driver()", "class Driver"),
    "cudadrv/nvvm.py": ("class NVVM", "class LibDevice"),
}


class Search:
    """How a target finds libraries by itself."""

    CLASSIC = "classic"  # conda, CUDA_HOME and the system
    WHEELS = "wheels"  # those, and NVIDIA's wheels
    PATHFINDER = "pathfinder"  # through cuda.pathfinder


class Target(NamedTuple):
    """One CUDA target."""

    name: str = BUILT_IN
    version: str = ""
    numba: Version = ()
    folder: str = ""
    recognised: bool = True
    search: str = Search.CLASSIC
    needs_nvrtc: bool = False  # even to choose an architecture
    uses_bindings: bool = False  # reaches the driver through cuda-python
    uses_nvjitlink: bool = False  # links with the process's nvJitLink, where there is one
    own_linker: bool = False  # the user has set up cubinlinker or pynvjitlink
    bindings: Version = ()  # the installed cuda-python
    package: str = "numba.cuda"  # the module that holds its `cudadrv`
    config: str = "numba.core.config"
    oldest_cuda: Version = ()
    oldest_gpu: Version = ()
    # The modules and functions that compile and link a kernel.
    compilers: tuple[tuple[str, str], ...] = (
        ("numba.cuda.codegen", "CUDACodeLibrary.get_asm_str"),
        ("numba.cuda.codegen", "CUDACodeLibrary.get_cubin"),
    )

    @property
    def label(self) -> str:
        """As in "numba-cuda 0.30.4"."""
        name = "Numba's built-in CUDA target" if self.name == BUILT_IN else self.name
        return f"{name} {self.version}".strip()


def read(host: Host, folder: str, name: str, distribution: str) -> Target:
    """Describe the target whose `cudadrv` lies in this folder."""
    source = {file: read_text(folder, file) for file in _HOOKS}
    installed = {key: package.version for key, package in packages.installed(host).items()}
    if "pathfinder.load" in source["cuda_paths.py"]:
        search = Search.PATHFINDER
    else:
        search = Search.WHEELS if "Wheel" in source["cuda_paths.py"] else Search.CLASSIC
    compatibility = host.get("NUMBA_CUDA_ENABLE_MINOR_VERSION_COMPATIBILITY") == "1"
    own_linker = "pynvjitlink" in installed or bool(
        host.package("pynvjitlink") or (compatibility and host.package("cubinlinker"))
    )
    nvvm = source["cudadrv/nvvm.py"]
    bindings = bool(nvvm) and binding.is_used(host, folder)
    nvjitlink = bindings and "class _Linker" in source["cudadrv/driver.py"]
    return Target(
        name=name,
        version=installed.get(distribution, ""),
        numba=numbers(installed.get("numba", ""))[:2],
        folder=folder,
        recognised=all(mark in source[file] for file, marks in _HOOKS.items() for mark in marks),
        search=search,
        needs_nvrtc="class NVVM" in nvvm and "def get_supported_ccs" not in nvvm,
        uses_bindings=bindings,
        uses_nvjitlink=nvjitlink,
        own_linker=own_linker and not nvjitlink,
        bindings=numbers(installed.get("cuda-bindings") or installed.get("cuda-python", ""))[:2],
    )
