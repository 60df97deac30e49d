"""Reading text as people save it: compressed, in UTF-16, with any line ends, with colour codes."""

from __future__ import annotations

import codecs
import contextlib
import io
import json
import os
import re
import stat
import tarfile
import zipfile
from importlib import import_module
from typing import Any, Iterator

_BLOCK = 1 << 20
# How such a file starts, and the module that opens it. Python may have been built without one.
_COMPRESSED = {
    re.compile(rb"\x1f\x8b"): "gzip",
    re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P)"): "bz2",
    re.compile(rb"\xfd7zXZ"): "lzma",
}
_ZIP = b"PK\x03\x04"
_DEEPEST = 3  # archives inside each other
_UNREAD = re.compile(rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18|%PDF-")
_NOT_IN_TEXT = re.compile("[\x01-\x06\x0e-\x1a\x1c-\x1f]")  # a tenth of any compressed file
# A terminal's codes, as they are and as a notebook's JSON spells them.
_CODES = re.compile(r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")


class Unreadable(Exception):
    """The file is no text, is damaged, or is past a limit. The message says which."""


def blocks(file: io.BufferedReader, most_gib: int) -> Iterator[str]:
    """The text in blocks of whole lines, in memory that does not grow with the file."""
    too_large = Unreadable(
        f"it holds more than {most_gib} GiB of text. Give a part, as from `tail`"
    )
    with contextlib.suppress(io.UnsupportedOperation):
        found = os.fstat(file.fileno())
        if stat.S_ISREG(found.st_mode) and found.st_size > most_gib << 30:
            raise too_large
    size = 0
    try:
        for member in _unpacked(file, _DEEPEST):
            for text, length in _decoded(member):
                size += length
                if size > most_gib << 30:
                    raise too_large
                yield plain(text)
    except (Unreadable, OSError):
        raise
    except Exception as error:  # each format has errors of its own
        raise Unreadable(f"it cannot be unpacked: {error}") from error


def _unpacked(file: Any, depth: int) -> Iterator[Any]:
    """Each plain file in this one."""
    start = file.peek(512)
    module = next((name for mark, name in _COMPRESSED.items() if mark.match(start)), "")
    if _UNREAD.match(start) or depth < 0:
        raise Unreadable("it is packed in a way that cannot be read here. Unpack it first")
    if module:
        yield from _unpacked(import_module(module).open(file), depth - 1)
    elif start.startswith(_ZIP):
        if not file.seekable():
            raise Unreadable("a zip archive cannot be read from a pipe. Name the file")
        with zipfile.ZipFile(file) as archive:
            for name in archive.namelist():
                if not name.startswith("__MACOSX/"):
                    yield from _unpacked(archive.open(name), depth - 1)
    elif start[257:262] == b"ustar":
        with tarfile.open(fileobj=file, mode="r|") as tar:
            for member in filter(None, map(tar.extractfile, filter(tarfile.TarInfo.isfile, tar))):
                yield from _unpacked(member, depth - 1)
    else:
        yield file


def _read(file: io.BufferedIOBase) -> bytes:
    """A block. A job that is killed leaves a compressed log without its end."""
    data = bytearray()
    with contextlib.suppress(EOFError):
        while more := file.read1(_BLOCK - len(data)):
            data += more
    return bytes(data)


def _decoded(file: io.BufferedIOBase) -> Iterator[tuple[str, int]]:
    """Each block, and the number of bytes that were read for it."""
    data = _read(file)
    size, data = len(data), re.sub(rb"\A\0{4,}", b"", data)  # a rotated log starts with a hole
    encoding = json.detect_encoding(data)
    decoder, rest = codecs.getincrementaldecoder(encoding)("replace"), ""
    sample = data[: 1 << 16].decode(encoding, "replace").replace("\0", "")
    if len(_NOT_IN_TEXT.findall(sample)) > len(sample) / 25 + 4:
        raise Unreadable("it is not text. If it is an archive, unpack it first")
    while size:
        # PowerShell appends UTF-16 to a file of any encoding, which leaves zeros between letters.
        text = rest + decoder.decode(data).replace("\0", "").replace("\ufeff", "")
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        if end or len(text) < _BLOCK:
            text, rest = text[:end], text[end:]
        else:
            rest = ""
        yield text, size
        size = len(data := _read(file))
    last = rest + decoder.decode(b"", final=True)
    yield f"{last}\n" if last else "", 0


def plain(text: str) -> str:
    """Each step is taken only if a quick search for one character calls for it."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\\" in text:
        text = text.replace("\\u001b[", "\x1b[")
    return (_CODES.sub("", text) if "\x1b" in text else text).replace("\xa0", " ")
