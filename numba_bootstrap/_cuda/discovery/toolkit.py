"""Reading one CUDA toolkit from disk: its pieces, and their versions without loading them."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from functools import lru_cache
from typing import BinaryIO, Mapping

from ..._core import binaries, files, log
from ..._core.host import Host
from ..._core.listings import listdir
from ..._core.value import NamedTuple
from ..._core.versions import Version, dotted, numbers
from .kinds import Kind
from .layouts import FILES, NOT_SEARCHED, SEARCH_DEPTH, SEARCH_FOLDERS, Layout
from .releases import Release, is_listed

# Pieces that come in one package with another, and so have its version.
_SHIPPED_WITH = {
    Kind.LIBDEVICE: Kind.NVVM,
    Kind.BUILTINS: Kind.NVRTC,
    Kind.CUDADEVRT: Kind.CUDART,
    Kind.HEADERS: Kind.CUDART,
}
_FILE_STARTS = tuple(n.partition("*")[0] for f in FILES.values() for n in (*f.linux, *f.windows))
_RELEASE_MARK = b"Cuda compilation tools, release "
_EARLY_BYTES = 1 << 16


class Piece(NamedTuple):
    """One file of a toolkit. `version` is CUDA's (major, minor), or as much of it as is known."""

    kind: str
    path: str
    version: Version
    origin: str
    root: str
    defect: str = ""
    identity: object = None  # equal for two paths to one file

    @property
    def name(self) -> str:
        """As in "libNVVM 12.4"."""
        return f"{FILES[self.kind].label} {dotted(self.version)}"

    @property
    def where(self) -> str:
        """The path, and how it was found."""
        return f"{self.path} ({self.origin})"


def _is_searched(name: str) -> bool:
    """A layout would take a name with a brace or a star for a pattern."""
    is_pattern = any(sign in name for sign in "{}*")
    return name not in NOT_SEARCHED and ".so" not in name and not is_pattern


class Scanner:
    """Reads toolkits: each only once, however many ways lead to it."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._scanned: dict[tuple[object, object, bool], list[Piece]] = {}
        self._folders: dict[tuple[str, str], list[str]] = {}
        self._modified: dict[str, int | None] = {}
        self._listdir = lru_cache(maxsize=None)(listdir)

    @property
    def is_current(self) -> bool:
        """Whether the folders that it has read are still as they were."""
        return all(files.modified(folder) == when for folder, when in self._modified.items())

    def scan(
        self, root: str, layout: Layout, origin: str, packages: Mapping[str, str] | None = None
    ) -> list[Piece]:
        """The pieces below `root`. `packages` has the versions of the packages installed there."""
        log.debug("looked for a toolkit in %s (%s)", root, origin)
        if not os.path.isdir(root):
            return []
        key = (files.identity(root), layout.libraries or id(layout), bool(packages))
        if key not in self._scanned:
            self._scanned[key] = self._read(root, layout, packages)
        return [
            piece._replace(path=root + piece.path[len(piece.root) :], origin=origin, root=root)
            for piece in self._scanned[key]
        ]

    def search(self, root: str, origin: str) -> list[Piece]:
        """The pieces anywhere a little way below `root`, the nearest first."""
        places, holders = [""], []
        for place in places:  # which grows, up to its bound
            folder = os.path.join(root, place)
            names = listdir(folder)
            if any(name.startswith(_FILE_STARTS) for name in names):
                holders.append(place)
            if place.count("/") < SEARCH_DEPTH:
                inner = filter(_is_searched, names)
                found = [f"{place}{name}/" for name in inner if os.path.isdir(folder + name)]
                places += found[: SEARCH_FOLDERS - len(places)]
        return self.scan(root, Layout(libraries=tuple(holders)), origin) if holders else []

    def _read(self, root: str, layout: Layout, packages: Mapping[str, str] | None) -> list[Piece]:
        self._modified[root] = files.modified(root)
        found = [(kind, *file) for kind in FILES for file in self._find(root, layout, kind)]
        paths = {kind: path for kind, path, defect, _ in reversed(found) if not defect}
        versions: dict[str, Version] = {}
        pieces = []
        for kind, path, defect, identity in found:
            owner = _SHIPPED_WITH.get(kind, kind)
            version = versions.get(owner, ()) if owner != kind else ()
            if not version and not defect:
                listed = [(packages or {}).get(name, "") for name in layout.packages.get(owner, ())]
                packaged = [numbers(version)[:2] for version in listed if version]
                hints = [versions.get(Kind.NVVM, ())] if not packages else []
                if kind == Kind.NVRTC:
                    hints.insert(0, _version_in_name(paths.get(Kind.BUILTINS, "")))
                version = _version(kind, path, root, packaged, hints)
                # The wheels of CUDA 11 and 12 share a folder, and the newer has the shared files.
                versions[kind] = max(versions.get(kind, ()), version)
            pieces.append(Piece(kind, path, version, "", root, defect, identity))
        return pieces

    def _find(self, root: str, layout: Layout, kind: str) -> list[tuple[str, str, object]]:
        """The usable files of a kind in the first folder that has any, after the first bad one.

        Each has its path, its defect and its identity.
        """
        spec = FILES[kind]
        patterns = layout.names.get(kind, spec.windows if self._host.windows else spec.linux)
        unusable = []
        for place in layout.folders.get(kind, layout.libraries):
            if (root, place) not in self._folders:
                self._folders[root, place] = self._expand(root, place)
            for folder in self._folders[root, place]:
                usable: dict[object, str] = {}
                for path in (p for pattern in patterns for p in self._match(folder, pattern)):
                    real = files.identity(path)
                    defect = (
                        "" if real in usable else binaries.defect(self._host, path, spec.library)
                    )
                    if not defect:
                        usable.setdefault(real, path)
                    elif not usable:
                        unusable.append((path, defect, real))
                unusable.sort(key=lambda file: file[1] not in binaries.Defect.DAMAGE)
                if usable:
                    return unusable[:1] + [(path, "", real) for real, path in usable.items()]
        return unusable[:1]

    def _expand(self, root: str, place: str) -> list[str]:
        if "bin" in place.split("/") and not self._host.windows:
            return []
        folders = files.expand(root, place.format(machine=self._host.machine))
        self._modified.update((folder, files.modified(folder)) for folder in folders)
        return folders

    def _match(self, folder: str, pattern: str) -> list[str]:
        start, star, end = pattern.partition("*")
        if not star:
            path = os.path.join(folder, pattern)
            return [path] if os.path.lexists(path) else []
        names = self._listdir(folder)
        near = names[bisect_left(names, start) : bisect_left(names, start + ":")]  # digits follow
        matches = [name for name in near if name[len(start) :][:1].isdigit() and name.endswith(end)]
        matches.sort(key=lambda name: numbers(name[len(start) :]), reverse=True)
        return [os.path.join(folder, name) for name in matches]


def _version(
    kind: str, path: str, root: str, listed: list[Version], hints: list[Version]
) -> Version:
    """A piece's version, from the cheapest file that can be trusted. A folder's name cannot be."""
    named = _version_in_name(path)
    if kind == Kind.NVVM:
        if os.path.basename(path) == "nvvm.dll" or len(listed) > 1:
            return _version_in_file(path)  # a copy, or one of two packages that share the file
        if os.path.basename(path).startswith("libnvidia-nvvm"):
            return ()  # the driver's, which only the driver can tell
        version = listed[0] if listed else named or _version_of_root(root)
        return version if is_listed(version) else _version_in_file(path) or version
    for version in listed:
        if not named or version[0] == named[0]:
            return version
    if kind == Kind.LIBDEVICE:
        return ()
    if len(named) == 2:
        return named
    hints = [*hints, _version_of_root(root)]
    return next((hint for hint in hints if hint and named in ((), hint[:1])), named)


def _version_in_name(path: str) -> Version:
    """What a library's file name proves: (12, 4) for libcudart.so.12.4.127, (11,) for .so.11.0."""
    name = os.path.basename(files.followed(path))
    if name.endswith(".dll"):
        digits = name[:-4].partition("_")[2].partition("_")[0]
        version = numbers(f"{digits[:2]}.{digits[2:]}")
    else:
        version = numbers(name.partition(".so")[2])
    if not version or not 9 <= version[0] < 40:  # libNVVM's own number is 4, or 40
        return ()
    exact = len(version) > 2 or "-builtins" in name
    return version[:2] if exact and not name.startswith(("libcublas", "cublas")) else version[:1]


def _version_of_root(root: str) -> Version:
    """What NVIDIA's installer recorded."""
    value = files.read_text(root, "version.json").partition('"version"')[2].split('"', 2)[1:2]
    version = numbers("".join(value))[:2]
    return version if len(version) == 2 else ()


def _version_in_file(path: str) -> Version:
    return _search_version(files.followed(path), files.identity(path), files.modified(path))


@lru_cache(maxsize=None)
def _search_version(path: str, *state: object) -> Version:
    """The release that libNVVM writes into its PTX. It lies early among the constants."""
    try:
        with open(path, "rb") as file:
            constants = binaries.constants(file)
            file.seek(constants)
            text = file.read(_EARLY_BYTES).partition(_RELEASE_MARK)[2] if constants else b""
            text = text if len(text) >= 16 else _after_last_mark(file)
            return numbers(text[:16].decode("latin-1"))[:2]
    except (OSError, ValueError):
        return ()


def _after_last_mark(file: BinaryIO) -> bytes:
    from ..._core.standard import standard_modules

    with standard_modules():
        import mmap

    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data.rfind(_RELEASE_MARK)
        return data[start : start + 48].partition(_RELEASE_MARK)[2] if start >= 0 else b""


def ask(host: Host, nvvm: str) -> Release:
    """What a libNVVM can do: the PTX that it writes in a child, and the options that it holds."""
    from ..._core import child
    from . import empty_kernel

    lines = child.lines(host, ["-S", empty_kernel.__file__, nvvm], ".version", seconds=10)
    ptx = numbers(lines[0]) if lines else ()
    names = re.findall(rb"-arch=compute_([0-9]{2,3})\0", files.read(nvvm))
    return Release(ptx, frozenset(divmod(int(name), 10) for name in names))
