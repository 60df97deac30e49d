"""What a CUDA target does here: its traits, with the settings and packages around it.

On Windows this module is on the import path.
"""

from __future__ import annotations

from ..._core import packages
from ..._core.host import Host
from ..._core.versions import Version, numbers
from ..._runtime.target import Target
from ..._runtime.watchlist import Row
from . import binding, traits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

# The plan rests on one trait of each of these groups.
_PLANNED = (
    (traits.SEARCHES_HOME, traits.USES_PATHFINDER),
    (traits.ASKS_CUDART, traits.ASKS_NVRTC),
    (traits.LINKS_BY_DRIVER, traits.LINKS_BY_NVJITLINK),
)


class CudaTarget(Target):
    """What the CUDA plan and the repairs ask of a target."""

    config = "numba.core.config"  # the module with its settings
    callee_compilers = "CUDADispatcher.compile_device"  # there: what compiles a called function
    is_part_of_numba = False  # and so never out of step with it
    oldest_numba: Version = ()  # with an older one, nothing is repaired
    numba_limits: Mapping[Version, Version] = {}  # by release: the first Numba that breaks it
    last_numba: Version = ()  # if it is frozen: the last Numba that `newest` was tried with
    oldest_gpu: Version = ()

    def __init__(self, row: Row, host: Host, folder: str) -> None:
        super().__init__(row, host, folder)
        found = packages.versions(host.path, "numba", "cuda-bindings", "cuda-python", "pynvjitlink")
        self.numba_release = numbers(found.get("numba", ""))[:3]
        self.numba = self.numba_release[:2]
        self.bindings = numbers(found.get("cuda-bindings") or found.get("cuda-python", ""))[:2]
        self.oldest_cuda: Version = (11, 2) if self.has(traits.NEEDS_CUDA_11_2) else ()
        self.oldest_nvrtc: Version = (12,) if self.has(traits.NEEDS_NVRTC_12) else ()
        # Whether all that the plan rests on is known.
        self.recognised = all(any(map(self.has, group)) for group in _PLANNED)
        self.uses_pathfinder = self.has(traits.USES_PATHFINDER) is not False
        self.searches_wheels = self.uses_pathfinder or bool(self.has(traits.SEARCHES_WHEELS))
        self.needs_nvrtc = self.has(traits.ASKS_NVRTC) is not False  # even for the architectures
        self.uses_bindings = bool(folder) and binding.is_used(host, self)  # to reach the driver
        can_link = self.has(traits.LINKS_BY_NVJITLINK) is not False
        self.uses_nvjitlink = self.uses_bindings and can_link  # the process's, if there is one
        # Whether the user has set up cubinlinker or pynvjitlink.
        compatibility = host.get("NUMBA_CUDA_ENABLE_MINOR_VERSION_COMPATIBILITY") == "1"
        linker = host.package("pynvjitlink") or (compatibility and host.package("cubinlinker"))
        self.own_linker = bool(linker or "pynvjitlink" in found) and not self.uses_nvjitlink

    @property
    def too_new_numba(self) -> Version:
        """The first Numba with which it fails, if the installed one is that or later."""
        limit = self.numba_limits.get(self.release[:2], ())
        return limit if self.numba >= limit else ()

    def build(
        self, function: Any, types: Any, options: dict[str, Any], link: bool
    ) -> tuple[str, bytes | None, list[Any]]:
        """Compile a kernel with the options of `jit`, for the current GPU, and load nothing.

        Returns its PTX, its cubin, and the files that are still to be linked. There is a cubin only
        with `link`, which takes a target that links with nvJitLink.
        """
        raise NotImplementedError

    def barrier(self, ptx: str) -> Any:
        """This PTX, which gives 32 bits, in the form that its hook for the barrier takes."""
        raise NotImplementedError

    def cached_cubins(self, kernel: Any, capability: Version) -> list[Any]:
        """The machine code for this GPU of a kernel that has come from its cache."""
        raise NotImplementedError

    def cached_sources(self, kernel: Any) -> list[str]:
        """The intermediate code of a kernel that has come from its cache."""
        raise NotImplementedError

    def instruction(self, text: str, inputs: str, gives: bool) -> Any:
        """Some PTX as a function for kernels to call. The self-test's `instruction` says more."""
        raise NotImplementedError
