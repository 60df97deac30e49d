"""What the installed CUDA target does, read from its source, so that no version is assumed."""

from __future__ import annotations

import os

from ..._core import packages
from ..._core.files import Version, numbers, read_text
from ..._core.host import Host
from ..._core.value import NamedTuple

BINDING = "NUMBA_CUDA_USE_NVIDIA_BINDING"
BINDING_BY_DEFAULT = "_nvidia_binding_enabled_in_env"  # a mark in the source of such versions
_HOOKS = {
    "cuda_paths.py": ("def get_cuda_paths()",),
    "cudadrv/libs.py": ("def get_cudalib(", "def open_cudalib(", "def get_libdevice()"),
    "cudadrv/driver.py": ("def find_driver()", "class Driver"),
    "cudadrv/nvvm.py": ("class NVVM", "class LibDevice"),
}


class Target(NamedTuple):
    """A `numba.cuda`: the built-in one, or numba-cuda's."""

    name: str = "built-in"
    version: str = ""
    numba: Version = ()
    folder: str = ""
    recognised: bool = True
    search: str = "classic"  # how it finds libraries: "classic", "wheels" or "pathfinder"
    needs_nvrtc: bool = False  # even to choose an architecture
    uses_bindings: bool = False  # reaches the driver through cuda-python
    uses_nvjitlink: bool = False  # links with the process's nvJitLink, where there is one
    own_linker: bool = False  # the user has set up cubinlinker or pynvjitlink
    bindings: Version = ()  # the installed cuda-python

    @property
    def label(self) -> str:
        """As in "numba-cuda 0.30.4"."""
        name = "Numba's built-in CUDA target" if self.name == "built-in" else self.name
        return f"{name} {self.version}".strip()


def expected_folder(host: Host) -> str:
    """Where `numba.cuda` will be imported from; empty where there is no Numba."""
    numba = host.package("numba")
    return redirected_folder(host) or (os.path.join(numba, "cuda") if numba else "")


def redirected_folder(host: Host) -> str:
    """numba-cuda's `numba.cuda`, where it is installed and should run.

    `python -S` asks for no .pth file to run, and so for the built-in target.
    """
    redirector = host.locate("_numba_cuda_redirector.py") if host.runs_pth_files else ""
    folder = host.package("numba_cuda/numba/cuda") if redirector else ""
    if os.path.basename(os.path.dirname(redirector)).endswith("-packages"):
        return folder
    # On PYTHONPATH the built-in target runs by itself, so leave it where numba-cuda could not.
    needs_bindings = "cuda.bindings" in read_text(folder, "__init__.py") if folder else False
    return "" if needs_bindings and not host.locate("cuda/bindings") else folder


def read(host: Host, folder: str) -> Target:
    """Describe the target in this folder."""
    source = {name: read_text(folder, name) for name in (*_HOOKS, "__init__.py")}
    paths, driver = source["cuda_paths.py"], source["cudadrv/driver.py"]
    installed = {name: package.version for name, package in packages.installed(host).items()}
    name = "numba-cuda" if "numba_cuda" in folder.split(os.sep)[-3:] else "built-in"

    if "USE_NV_BINDING" not in driver:
        bindings = True
    elif BINDING_BY_DEFAULT in source["__init__.py"]:
        needs = ["cuda/bindings"] + ["cuda/core"] * ("cuda.core" in driver)
        bindings = host.get(BINDING).lower() not in ("0", "false") and all(map(host.locate, needs))
    else:
        bindings = host.get(BINDING) == "1"
    own_linker = "pynvjitlink" in installed or "1" in (
        host.get("NUMBA_CUDA_ENABLE_MINOR_VERSION_COMPATIBILITY"),
        host.get("NUMBA_CUDA_ENABLE_PYNVJITLINK"),
    )
    nvjitlink = bindings and "class _Linker" in driver
    return Target(
        name=name,
        version=installed.get("numba" if name == "built-in" else name, ""),
        numba=numbers(installed.get("numba", ""))[:2],
        folder=folder,
        recognised=all(mark in source[file] for file, marks in _HOOKS.items() for mark in marks),
        search="pathfinder"
        if "pathfinder.load" in paths
        else "wheels"
        if "Wheel" in paths
        else "classic",
        needs_nvrtc="def get_supported_ccs" not in source["cudadrv/nvvm.py"],
        uses_bindings=bindings,
        uses_nvjitlink=nvjitlink,
        own_linker=own_linker and not nvjitlink,
        bindings=numbers(installed.get("cuda-bindings") or installed.get("cuda-python", ""))[:2],
    )
