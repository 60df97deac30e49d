"""Reads what a kernel needs of the GPU from its machine code, which is an ELF file."""

from __future__ import annotations

import struct
from typing import Iterator

_SECTION = "<IIQQQQIIQQ"
_SIZED, _REGISTERS, _STACK = 4, 0x2F, 0x12  # in `.nv.info`: a format of record, and two attributes
# Of shared memory, for the system. From Hopper on, the section counts them too.
_RESERVED_BYTES = 1024


def _sections(cubin: bytes) -> dict[str, tuple[int, int, int]]:
    """Each section's offset, size and `info`, by its name."""
    table, count, names = struct.unpack_from("<Q12xHH", cubin, 40)
    rows = [struct.unpack_from(_SECTION, cubin, table + 64 * index) for index in range(count)]
    starts = ((rows[names][4] + row[0], row) for row in rows)
    return {cubin[at : cubin.index(0, at)].decode(): (r[4], r[5], r[7]) for at, r in starts}


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    while data:
        form, attribute, size = struct.unpack_from("<BBH", data)
        end = 4 + (size if form == _SIZED else 0)
        yield attribute, data[4:end]
        data = data[end:]


def resources(cubin: bytes, kernel: str, capability: tuple[int, ...]) -> tuple[int, int, int]:
    """A thread's registers, a block's static shared bytes, and a thread's local bytes."""
    sections = _sections(cubin)
    symbol = sections[f".text.{kernel}"][2] & 0xFFFFFF
    start, size, _ = sections[".nv.info"]
    values = {}
    for attribute, payload in _records(cubin[start : start + size]):
        if len(payload) == 8 and int.from_bytes(payload[:4], "little") == symbol:
            values[attribute] = int.from_bytes(payload[4:], "little", signed=True)
    shared = sections.get(f".nv.shared.{kernel}", (0, 0, 0))[1]
    shared -= _RESERVED_BYTES if capability >= (9, 0) else 0
    # With recursion, the size of the stack is unknown, which is written as -1.
    return values[_REGISTERS], max(shared, 0), max(values.get(_STACK, 0), 0)
