"""CUDA's table of repairs, and its checks. A file is loaded only where its row applies."""

from __future__ import annotations

from .._core.value import NamedTuple
from .._runtime.repair import Repair, repairs_in
from .._runtime.target import Trait
from .discovery import traits

# When a file's repairs are applied.
START = "start"  # before any target loads, by `_cuda.prepare`
ALWAYS = "always"  # as a target loads, even for the simulator
GPU = "gpu"  # as a target loads, except for the simulator
WINDOWS = "windows"  # likewise, on Windows alone


class Row(NamedTuple):
    """A file in `repairs`. With a `trait`, only a target that may have that needs the file."""

    file: str
    trait: Trait | None = None
    when: str = GPU

    def load(self) -> list[Repair]:
        """The file's repairs."""
        return repairs_in(f"_cuda.repairs.{self.file}")


# Of two repairs that wrap one function, the later is called first.
REPAIRS = (
    Row("redirector", when=START),
    Row("windows_binding", when=START),
    Row("binding_module", traits.HAS_CTYPES, ALWAYS),
    Row("numpy_names", traits.OVERLOADS_NUMPY, ALWAYS),
    Row("moved_types", traits.SEEKS_OLD_TYPES, ALWAYS),
    Row("runtime_version", when=ALWAYS),
    Row("old_settings"),
    Row("driver_library"),
    Row("library_search"),
    Row("architectures"),
    Row("driver_symbols", traits.CALLS_V2_SYMBOLS),
    Row("assembler", traits.LINKS_BY_DRIVER),
    Row("libdevice_check", traits.VERIFIES_LIBDEVICE),
    Row("device_ids", traits.INDEXES_BY_ID),
    Row("missing_members", traits.USES_NUMBAS_PASSES),
    Row("min_max", traits.LACKS_STAR_ARGS),
    Row("foreign_iterators", traits.FILTERS_REGISTRY),
    Row("ptx_version"),
    Row("kernel_cache", traits.CACHES_CUBINS),
    Row("link_memory", traits.LINKS_BY_NVJITLINK),
    Row("ansi_paths", when=WINDOWS),
    Row("grid_barrier"),  # it knows cudadevrt by the name that `ansi_paths` may shorten
    Row("explanations"),
)
CHECKS = ("wsl", "imports", "builds", "profiler")  # files in `checks`
