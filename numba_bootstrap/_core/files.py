"""Looking at files without ever raising: listings, patterns and identity."""

from __future__ import annotations

import os
import sys

from .listings import listdir
from .versions import numbers

_MOST_LINKS = 40  # in a row, as for Linux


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
    parts = list(filter(None, pattern.split("/")))
    plain = next((index for index, part in enumerate(parts) if "*" in part), len(parts))
    paths = [os.path.join(root, *parts[:plain])]
    for part in parts[plain:]:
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
    for _ in range(_MOST_LINKS):
        try:
            target = os.readlink(path)
        except (OSError, ValueError):
            break
        if os.path.dirname(target):
            return os.path.realpath(path)
        path = os.path.join(os.path.dirname(path), target)
    return path


def identity(path: str) -> object:
    """What is equal for two paths that lead to one file."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return path
    return (found.st_dev, found.st_ino) if found.st_ino else os.path.realpath(path)


def modified(path: str) -> int | None:
    """When a file or a folder's list last changed, if it exists."""
    try:
        return os.stat(path).st_mtime_ns
    except (OSError, ValueError):
        return None


def same_file(first: str, second: str) -> bool:
    """Whether two paths lead to one file that exists."""
    return identity(first) == identity(second) and os.path.exists(first)


def ancestors(path: str, levels: int) -> list[str]:
    """The path itself, and this many of the folders above it."""
    paths = [path]
    while len(paths) <= levels and (above := os.path.dirname(paths[-1])) != paths[-1]:
        paths.append(above)
    return paths


def lies_in(path: str, folder: str) -> bool:
    """Whether a path, as it is written, is this folder or below it."""
    return bool(folder) and (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def short_name(path: str) -> str:
    """Windows' spelling of a path without spaces or accents. A volume may have none."""
    if sys.platform != "win32":
        return path
    import ctypes

    buffer = ctypes.create_unicode_buffer(32768)
    ctypes.WinDLL("kernel32").GetShortPathNameW(path, buffer, len(buffer))
    return buffer.value or path
