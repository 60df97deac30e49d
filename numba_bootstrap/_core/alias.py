"""Gives a Linux library a second name, by which other libraries can need it."""

from __future__ import annotations

import ctypes
import os
import struct

from .files import read

_LOAD, _DYNAMIC, _STACK, _READ_WRITE = 1, 2, 0x6474E551, 6  # of segments
_NEEDED, _HASH, _STRINGS, _SYMBOLS, _STRINGS_SIZE, _SONAME = 1, 4, 5, 6, 10, 14  # tags
_HEADERS, _TAGS, _NO_SYMBOL, _NO_HASHES = 64 + 3 * 56, 7 * 16, 24, 16  # the parts' sizes


def load_as(name: str, path: str) -> None:
    """Load an empty library of this name, which needs the one at `path`. No file is written."""
    strings = b"\0".join([b"", os.fsencode(name), os.fsencode(path), b""])
    symbols = _HEADERS + _TAGS
    hashes = symbols + _NO_SYMBOL
    size = hashes + _NO_HASHES + len(strings)
    tags = (
        *(_SONAME, 1, _NEEDED, strings.index(b"\0", 1) + 1, _SYMBOLS, symbols, _HASH, hashes),
        *(_STRINGS, hashes + _NO_HASHES, _STRINGS_SIZE, len(strings), 0, 0),
    )
    segments = (
        (_LOAD, _READ_WRITE, 0, 0, 0, size, size, os.sysconf("SC_PAGESIZE")),
        (_DYNAMIC, _READ_WRITE, _HEADERS, _HEADERS, _HEADERS, _TAGS, _TAGS, 8),
        (_STACK, _READ_WRITE, 0, 0, 0, 0, 0, 16),  # or the stack would become executable
    )
    parts = [
        read(path, 24),  # its kind of ELF, and its processor
        struct.pack("=QQQIHHHHHH", 0, 64, 0, 0, 64, 56, len(segments), 64, 0, 0),
        *(struct.pack("=II6Q", *segment) for segment in segments),
        struct.pack(f"=14Q{_NO_SYMBOL}x4I", *tags, 1, 1, 0, 0),
        strings,
    ]
    # conda's Python lacks `os.memfd_create`. The file stays open: the loader knows it by its path.
    file = ctypes.CDLL(None).memfd_create(os.fsencode(name), 1)
    os.write(file, b"".join(parts))
    ctypes.CDLL(f"/proc/self/fd/{file}")
