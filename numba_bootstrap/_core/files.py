"""Looking at files without ever raising: listings, patterns, and whether a library can load."""

from __future__ import annotations

import os
import struct

from . import log as _log
from .host import Host
from .versions import numbers

_ELF_MACHINES = {"x86_64": 62, "aarch64": 183, "ppc64le": 21}
_PE_MACHINES = {"x86_64": 0x8664, "aarch64": 0xAA64}


def listdir(folder: str) -> list[str]:
    """A folder's entries, sorted; none where it cannot be read."""
    try:
        names = sorted(os.listdir(folder))
    except (OSError, ValueError):
        names = []
    _log.debug("looked in %s: %d entries", folder, len(names))
    return names


def read(path: str, limit: int = -1) -> bytes:
    """A regular file's bytes; none where it cannot be read."""
    try:
        if os.path.isfile(path):  # opening a pipe would block
            with open(path, "rb") as file:
                return file.read(limit)
    except OSError:
        pass
    return b""


def read_text(*parts: str) -> str:
    """A regular file's text; none where it cannot be read."""
    return read(os.path.join(*parts)).decode("utf-8", "replace")


def expand(root: str, pattern: str) -> list[str]:
    """What exists under `root` and matches a pattern (one "*" to a name), newest version first.

    Unlike with `glob`, `root` is taken literally, whatever brackets it holds.
    """
    paths = [root]
    for part in filter(None, pattern.split("/")):
        paths = [os.path.join(path, name) for path in paths for name in _matches(path, part)]
    return [path for path in paths if os.path.lexists(path)]


def _matches(folder: str, part: str) -> list[str]:
    start, star, end = part.partition("*")
    if not star:
        return [part]
    names = (name for name in listdir(folder) if name.startswith(start) and name.endswith(end))
    return sorted(names, key=numbers, reverse=True)


def followed(path: str) -> str:
    """Where a link leads. Cheaper than `realpath`, which looks at every folder on the way."""
    return os.path.realpath(path) if os.path.islink(path) else path


def identity(path: str) -> object:
    """What is equal for two paths that lead to one file."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return path
    return (found.st_dev, found.st_ino) if found.st_ino else os.path.realpath(path)


def same_file(first: str, second: str) -> bool:
    """Whether two paths lead to one file that exists."""
    return identity(first) == identity(second) and os.path.exists(first)


def ancestors(path: str, levels: int) -> list[str]:
    """The path itself, and this many of the folders above it."""
    paths = [path]
    for _ in range(levels):
        paths.append(os.path.dirname(paths[-1]))
    return list(dict.fromkeys(paths))


def defect(host: Host, path: str, library: bool = True) -> str:
    """Why this file cannot be used; empty where it can."""
    head = read(path, 1024)
    if not head:
        if not os.path.exists(path):
            return "is a dangling link" if os.path.islink(path) else "does not exist"
        return "is empty or unreadable"
    if not library:
        return ""
    if "stubs" in followed(path).split(os.sep)[-2:]:
        return "is a stub"
    try:
        if host.windows and head.startswith(b"MZ"):
            (header,) = struct.unpack_from("<I", head, 0x3C)
            (machine,) = struct.unpack_from("<H", head, header + 4)
            native = machine == _PE_MACHINES.get(host.machine, machine)
        elif not host.windows and head.startswith(b"\x7fELF"):
            (machine,) = struct.unpack_from("<H", head, 18)
            native = head[4] == 2 and machine == _ELF_MACHINES.get(host.machine, machine)
        else:
            return "is not a library of this system"
    except struct.error:
        return "is cut short"
    return "" if native else "is built for another architecture"
