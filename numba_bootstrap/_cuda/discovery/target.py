"""What an installed CUDA target does here: its traits, with the settings and packages around it."""

from __future__ import annotations

from ..._core import packages
from ..._core.host import Host
from ..._core.value import NamedTuple
from ..._core.versions import Version, numbers
from . import binding, traits
from .releases import NUMBA_TOO_NEW
from .traits import BUILT_IN, NUMBA_CUDA, Release

# The plan rests on one trait of each of these groups.
_PLANNED = (
    (traits.SEARCHES_HOME, traits.USES_PATHFINDER),
    (traits.ASKS_CUDART, traits.ASKS_NVRTC),
    (traits.LINKS_BY_DRIVER, traits.LINKS_BY_NVJITLINK),
)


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
    numba_release: Version = ()  # with its third number
    folder: str = ""
    release: Release = Release()
    recognised: bool = True  # all that the plan rests on is known
    search: str = Search.CLASSIC
    needs_nvrtc: bool = False  # even to choose an architecture
    uses_bindings: bool = False  # reaches the driver through cuda-python
    uses_nvjitlink: bool = False  # links with the process's nvJitLink, where there is one
    own_linker: bool = False  # the user has set up cubinlinker or pynvjitlink
    bindings: Version = ()  # the installed cuda-python
    package: str = "numba.cuda"  # the module that holds its `cudadrv`
    config: str = "numba.core.config"
    oldest_cuda: Version = ()
    oldest_nvrtc: Version = ()  # for CUDA C++
    oldest_gpu: Version = ()

    @property
    def too_new_numba(self) -> Version:
        """The first Numba with which it fails, if the installed one is that or later."""
        limit = NUMBA_TOO_NEW.get(numbers(self.version)[:2], ())
        return limit if self.name == NUMBA_CUDA and self.numba >= limit else ()

    @property
    def label(self) -> str:
        """As in "numba-cuda 0.30.4"."""
        name = "Numba's built-in CUDA target" if self.name == BUILT_IN else self.name
        return f"{name} {self.version}".strip()


def read(host: Host, folder: str, name: str) -> Target:
    """Describe the target whose `cudadrv` lies in this folder."""
    release = Release.installed(host, name, folder)
    found = packages.installed(host, ("numba", "cuda", "pynvjitlink"))
    installed = {key: package.version for key, package in found.items()}
    if release.has(traits.USES_PATHFINDER) is not False:
        search = Search.PATHFINDER
    else:
        search = Search.WHEELS if release.has(traits.SEARCHES_WHEELS) else Search.CLASSIC
    compatibility = host.get("NUMBA_CUDA_ENABLE_MINOR_VERSION_COMPATIBILITY") == "1"
    own_linker = "pynvjitlink" in installed or bool(
        host.package("pynvjitlink") or (compatibility and host.package("cubinlinker"))
    )
    bindings = bool(folder) and binding.is_used(host, release)
    nvjitlink = bindings and release.has(traits.LINKS_BY_NVJITLINK) is not False
    return Target(
        name=name,
        version=release.version,
        numba=numbers(installed.get("numba", ""))[:2],
        numba_release=numbers(installed.get("numba", ""))[:3],
        oldest_cuda=(11, 2) if release.has(traits.NEEDS_CUDA_11_2) else (),
        oldest_nvrtc=(12,) if release.has(traits.NEEDS_NVRTC_12) else (),
        folder=folder,
        release=release,
        recognised=all(any(map(release.has, group)) for group in _PLANNED),
        search=search,
        needs_nvrtc=release.has(traits.ASKS_NVRTC) is not False,
        uses_bindings=bindings,
        uses_nvjitlink=nvjitlink,
        own_linker=own_linker and not nvjitlink,
        bindings=numbers(installed.get("cuda-bindings") or installed.get("cuda-python", ""))[:2],
    )
