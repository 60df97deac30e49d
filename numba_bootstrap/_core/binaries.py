"""Whether a library or bitcode can be used, read from its headers: loading a bad one crashes."""

from __future__ import annotations

import os
import struct
from typing import Any, BinaryIO, Iterator

from .files import followed
from .host import Host

_ELF_MACHINES = {"x86_64": 62, "aarch64": 183, "ppc64le": 21}
_PE_MACHINES = {"x86_64": 0x8664, "aarch64": 0xAA64}
_LOADED_SEGMENT, _MODULE_BLOCK = 1, 8
_SEGMENT, _SECTION = "<I4xQ16xQ16x", "<I20xQ32x"  # kind, offset and length; name and offset
_ELF_MAGIC, _RODATA = b"\x7fELF", (b".rodata\0",)


class Defect:
    """Why a file is ruled out. Each follows the file's name in a sentence."""

    ABSENT = "does not exist"
    DANGLING = "is a dangling link"
    STUB = "is a stub"
    UNTRUSTED = "lies where another user could have put it"
    FOREIGN = "is built for another architecture"
    EMPTY = "is empty or unreadable"
    POINTER = "is a git-LFS pointer, not the file itself"
    CUT_SHORT = "is cut short"
    NO_LIBRARY = "is not a library of this system"
    NO_BITCODE = "is not LLVM bitcode"
    # A search by name takes these, and then fails.
    DAMAGE = (FOREIGN, EMPTY, POINTER, CUT_SHORT, NO_LIBRARY, NO_BITCODE)


def defect(host: Host, path: str, library: bool = True) -> str:
    """Why this file cannot be used; empty where it can."""
    if not os.path.isfile(path):  # opening a pipe would block
        return Defect.DANGLING if os.path.islink(path) else Defect.ABSENT
    if library and "stubs" in followed(path).split(os.sep)[-2:]:
        return Defect.STUB
    try:
        with open(path, "rb") as file:
            head, size = file.read(64), os.fstat(file.fileno()).st_size
            if not head:
                return Defect.EMPTY
            if head.startswith(b"version https://git-lfs"):
                return Defect.POINTER
            if library:
                return (_pe if host.windows else _elf)(host, file, head, size)
            return _bitcode(file, head, size) if path.endswith(".bc") else ""
    except struct.error:
        return Defect.CUT_SHORT
    except OSError:
        return Defect.EMPTY


def _read(file: BinaryIO, offset: int, layout: str) -> tuple[Any, ...]:
    file.seek(min(offset, 1 << 40))
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _table(file: BinaryIO, offset: int, count: int, layout: str) -> Iterator[tuple[Any, ...]]:
    (rows,) = _read(file, offset, f"{count * struct.calcsize(layout)}s")
    return struct.iter_unpack(layout, rows)


def _elf(host: Host, file: BinaryIO, head: bytes, size: int) -> str:
    if not head.startswith(_ELF_MAGIC):
        return Defect.NO_LIBRARY
    (machine,) = struct.unpack_from("<H", head, 18)
    if head[4] != 2 or machine != _ELF_MACHINES.get(host.machine, machine):
        return Defect.FOREIGN
    table, entry_size, count = struct.unpack_from("<Q14xHH", head, 32)
    # Only what the loader maps counts: a file that has lost less still works.
    for kind, offset, length in _table(file, table, count if entry_size == 56 else 0, _SEGMENT):
        if kind == _LOADED_SEGMENT and offset + length > size:
            return Defect.CUT_SHORT
    return ""


def constants(file: BinaryIO) -> int:
    """Where a Linux library's constants start; 0 for another file, or one that does not say."""
    try:
        magic, table, count, names_index = _read(file, 0, "<4s36xQ12xHH")
        if magic != _ELF_MAGIC:
            return 0
        (names,) = _read(file, table + 64 * names_index + 24, "<Q")
        sections = _table(file, table, count, _SECTION)
        return next((at for name, at in sections if _read(file, names + name, "8s") == _RODATA), 0)
    except struct.error:
        return 0


def _pe(host: Host, file: BinaryIO, head: bytes, size: int) -> str:
    if not head.startswith(b"MZ"):
        return Defect.NO_LIBRARY
    (header,) = _read(file, 0x3C, "<I")
    machine, count, optional_size = _read(file, header + 4, "<HH12xH")
    if machine != _PE_MACHINES.get(host.machine, machine):
        return Defect.FOREIGN
    for index in range(count):
        length, offset = _read(file, header + 24 + optional_size + 40 * index + 16, "<II")
        if offset + length > size:
            return Defect.CUT_SHORT
    return ""


def _bitcode(file: BinaryIO, head: bytes, size: int) -> str:
    """Walk the outermost blocks, each of which starts with its kind and its length in words."""
    start = _read(file, 8, "<I")[0] if head.startswith(b"\xde\xc0\x17\x0b") else 0  # a wrapper
    if _read(file, start, ">I") != (0x4243C0DE,):
        return Defect.NO_BITCODE
    position, kinds = start + 4, []
    while position + 8 <= size:
        word, length = _read(file, position, "<II")
        if word & 3 != 1:
            break  # padding
        kinds.append(word >> 2 & 0x7F)
        position += 8 + 4 * length
    return "" if position <= size and _MODULE_BLOCK in kinds else Defect.CUT_SHORT
