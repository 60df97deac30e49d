"""The interface of every GPU target, and finding those that are installed.

Other code asks a target for its traits and its names, and never which target it is. On Windows this
module is on the import path.
"""

from __future__ import annotations

import os
import sys

from .._core import files, packages
from .._core.host import Host
from .._core.listings import listdir
from .._core.versions import Version, numbers
from .watchlist import ONLY, TARGETS, Row, find

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any


class Trait:
    """Something that must be known of a release before its modules load.

    A published release never changes, so its version answers. The source of a later one is searched
    for `mark`: a name from CUDA or from another package, which no refactoring changes.
    """

    def __init__(self, mark: str = "") -> None:
        self.mark = mark


class Target:
    """One installed copy of a target. Each target's file has a subclass."""

    distribution = "numba"  # whose version it has
    title = ""  # what messages call it, if not by its name
    api = ""  # the module that kernels import, if not the one that wakes it
    types = "numba"  # the module that has `float32` and `int32`
    kernels = ""  # the self-test's file of kernels for it, if it cannot run those for CUDA
    dispatchers = ".dispatcher"  # the module that compiles a function for its arguments
    has_float16 = True
    newest: Version = ()  # the last release that `spans` was made from
    # The releases that have each trait: "0.9-0.26" ends before 0.26, and "0.26-" is open.
    spans: Mapping[Trait, str] = {}
    # Its modules and names for the hooks that differ among targets. One that it lacks is left out.
    names: Mapping[str, Sequence[tuple[str, str]]] = {}

    def __init__(self, row: Row, host: Host, folder: str) -> None:
        self.name, self.module, self.backend = row.name, row.module, row.backend
        self.folder = folder
        self.version = packages.versions(host.path, self.distribution).get(self.distribution, "")
        self.label = f"{self.title or self.name} {self.version}".strip()
        self.tag = self.name  # starts its stages' names, where it is not the first target
        self.release = numbers(self.version.partition("+")[0])[:3]
        self.is_published = (0, 0, 0) < self.release <= self.newest
        self._source: str | None = None

    def has(self, trait: Trait) -> bool | None:
        """Whether it has this trait; None for a later release in which the mark is not found."""
        first, dash, end = self.spans.get(trait, "").partition("-")
        version = self.release if self.is_published else self.newest
        listed = bool(dash) and numbers(first) <= version and (not end or version < numbers(end))
        if self.is_published or not listed or not trait.mark:
            return listed
        return True if trait.mark in self._read_source() else None

    def _read_source(self) -> str:
        """Its main modules, without the spaces and brackets that a formatter moves."""
        if self._source is None:
            folders = [os.path.join(self.folder, f) for f in ("", "cudadrv", "core") if self.folder]
            paths = (os.path.join(f, n) for f in folders for n in listdir(f) if n.endswith(".py"))
            source = b"".join(map(files.read, paths))
            self._source = source.translate(None, b" \r\n\\(").decode("latin-1")
        return self._source

    def load(self, module: str = "") -> Any:
        """Import a module, which is its own if it starts with a dot; by default, its `api`."""
        name = self.module + module if module.startswith(".") else module or self.api or self.module
        return __import__(name, fromlist=["__name__"])

    def typeof(self, value: object) -> Any:
        """Its type for a kernel's argument."""
        return self.load("numba").typeof(value)

    def argument_types(self, args: Any) -> tuple[Any, ...]:
        """Its types for a signature, or for a tuple of examples and types."""
        if isinstance(args, (tuple, list)):
            return tuple(a if hasattr(a, "can_convert_to") else self.typeof(a) for a in args)
        if not (isinstance(args, str) or hasattr(args, "return_type")):
            kind = type(args).__name__
            raise TypeError(
                f"args must be a signature or a tuple of examples, and is of type {kind}"
            )
        return tuple(self.load(self.dispatchers).sigutils.normalize_signature(args)[0])


def locate(row: Row, host: Host) -> str:
    """A target's folder, if it is installed and its redirector, if it has one, would run.

    That is not so on PYTHONPATH, or under `python -S`. A frozen application runs no .pth file, and
    has the redirector only if it was built with it.
    """
    if row.redirector:
        pth_files = (os.path.join(folder, f"{row.redirector}.pth") for folder in host.sites)
        would_run = host.runs_pth_files and any(map(os.path.isfile, pth_files))
        runs = would_run or row.redirector in sys.modules or hasattr(sys, "frozen")
        if not (runs and files.read(host.locate(f"{row.redirector}.py"))):
            return ""
    return row.locate(host)


def installed(host: Host, backend: str) -> Iterator[Any]:
    """The targets of a backend that a program can import, less those that --target leaves out."""
    taken = set()
    for row in TARGETS:
        if row.backend == backend and row.module not in taken and (folder := locate(row, host)):
            taken.add(row.module)
            if host.get(ONLY) in ("", row.name):
                yield find(row.kind)(row, host, folder)


def identify(host: Host, module: str, folder: str) -> Any:
    """The target whose module lies in this folder. By default, the last with that module."""
    rows = [row for row in TARGETS if row.module == module]
    row = next((row for row in rows if row.package in folder.split(os.sep)[-3:]), rows[-1])
    return find(row.kind)(row, host, folder)
