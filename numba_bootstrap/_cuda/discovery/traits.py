"""All that must be known of a target before its modules load, as one table.

A published release never changes, so its version answers. Of a later one, the source is searched
for a mark: a name from CUDA or from another package, which no refactoring changes. Where a trait
that the newest release has leaves no mark, it is unknown, and Numba is left to itself.

On Windows this module is on the import path.
"""

from __future__ import annotations

import os

from ..._core.host import Host
from ..._core.listings import listdir

BUILT_IN, NUMBA_CUDA, MLIR = "built-in", "numba-cuda", "numba-cuda-mlir"
DISTRIBUTIONS = {BUILT_IN: "numba", NUMBA_CUDA: NUMBA_CUDA, MLIR: MLIR}
NEWEST = {BUILT_IN: (0, 68, 1), NUMBA_CUDA: (0, 30, 4), MLIR: (0, 6, 1)}
# Where a mark is sought, below a target's folder.
_FOLDERS = ("", "cudadrv", "core")


class Trait:
    """For each target, the releases that have it: "0.9-0.26" ends before 0.26, "0.26-" is open."""

    def __init__(self, built_in: str = "", numba_cuda: str = "", mlir: str = "", mark: str = ""):
        self.spans = {BUILT_IN: built_in, NUMBA_CUDA: numba_cuda, MLIR: mlir}
        self.mark = mark


# How it finds libraries.
SEARCHES_HOME = Trait("0.56-", "0-0.26", mark="CUDA_HOME")
SEARCHES_WHEELS = Trait("", "0.9-0.26")
USES_PATHFINDER = Trait("", "0.26-", "0-", mark="load_nvidia_dynamic_lib")
# What it asks for the architectures and the version of CUDA.
ASKS_CUDART = Trait("0.56-", "0-0.16", mark="cudaRuntimeGetVersion")
ASKS_NVRTC = Trait("", "0.16-", "0-", mark="nvrtcGetSupportedArchs")
ASKS_CUDART_AT_IMPORT = Trait("", "0.21-", "0-", mark="getLocalRuntimeVersion")
NEEDS_CUDA_11_2 = Trait("0.57-", "0-")
NEEDS_NVRTC_12 = Trait("", "0.19-", "0-")
# How it links.
LINKS_BY_DRIVER = Trait("0.56-", "0-0.16", mark="cuLinkCreate")
LINKS_BY_NVJITLINK = Trait("", "0.16-", "0-", mark="nvjitlink")
LINKS_FROM_MEMORY = Trait("", "0.11-0.16")
# How it reaches the driver: through ctypes, or through cuda-python, "the binding".
HAS_CTYPES = Trait("0-", "0-0.21")
WRAPS_NVRTC = Trait("0.58-", "0-0.21")  # with ctypes
PREFERS_BINDING = Trait("", "0.15-", "0-")
OLD_BINDING_NAME = Trait("0.55-", "0-0.15", mark="fromcudaimportcuda")
# The old settings that it obeys.
READS_COMPATIBILITY = Trait("0.57-", "0-0.19", mark="ptxcompiler")
READS_PYNVJITLINK = Trait("", "0.0.18-0.16")
REFUSES_PYNVJITLINK = Trait("", "0.16-0.21")
# Its own faults. Where one is still open, the repair asks the live objects.
CALLS_V2_SYMBOLS = Trait("0-0.63", "0-0.8.1")
OVERLOADS_NUMPY = Trait("", "0.21-", "0-")
SEEKS_OLD_TYPES = Trait("", "0.21-0.30.4")
FILTERS_REGISTRY = Trait("", "0.21-")
LACKS_STAR_ARGS = Trait("0-", "0-0.8")  # which Numba's `min` and `max` take from 0.66
VERIFIES_LIBDEVICE = Trait("0.56-", "0-0.7")
INDEXES_BY_ID = Trait("0.55-", "0-0.17")
USES_NUMBAS_PASSES = Trait("0-", "0-0.20")
ASKS_ARGUMENT_TYPES = Trait("", "0-0.0.19")


class Release:
    """One installed copy of a target."""

    def __init__(self, name: str = BUILT_IN, version: str = "", folder: str = "") -> None:
        self.name, self.version, self.folder = name, version, folder
        self._numbers = _numbers(version)
        self._source: str | None = None

    @classmethod
    def installed(cls, host: Host, name: str, folder: str) -> Release:
        """The copy in this folder, with the version of the first record on Python's path."""
        start = DISTRIBUTIONS[name].replace("-", "_") + "-"
        for place in host.path:
            names = [name for name in listdir(place) if name.startswith(start)]
            records = [name for name in names if name.endswith((".dist-info", ".egg-info"))]
            versions = [record.rpartition(".")[0].split("-")[1] for record in records]
            if versions:
                return cls(name, max(versions, key=_numbers), folder)
        return cls(name, "", folder)

    @property
    def is_published(self) -> bool:
        """Whether it is one of the releases that the table was made from, or lies among them."""
        return (0, 0, 0) < self._numbers <= NEWEST[self.name]

    def has(self, trait: Trait) -> bool | None:
        """Whether it has this trait; None where that is unknown."""
        first, dash, end = trait.spans[self.name].partition("-")
        version = self._numbers if self.is_published else NEWEST[self.name]
        listed = bool(dash) and _numbers(first) <= version and (not end or version < _numbers(end))
        if self.is_published or not listed or not trait.mark:
            return listed
        return True if trait.mark in self.source() else None

    def source(self) -> str:
        """The target's main modules, without the spaces and brackets that a formatter moves."""
        if self._source is None:
            folders = [os.path.join(self.folder, name) for name in _FOLDERS if self.folder]
            files = (os.path.join(f, n) for f in folders for n in listdir(f) if n.endswith(".py"))
            self._source = (
                b"".join(map(_read, files)).translate(None, b" \r\n\\(").decode("latin-1")
            )
        return self._source


def _numbers(version: str) -> tuple[int, ...]:
    """The first three, of a pre-release too: (0, 63, 0) for "0.63.0b1"."""
    end = len(version) - len(version.lstrip("0123456789."))
    return (*map(int, filter(None, version[:end].split("."))), 0, 0, 0)[:3]


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""
