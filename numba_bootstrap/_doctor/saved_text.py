"""Reading text as people save it: in UTF-16, with a BOM, with any line ends, with colour codes."""

from __future__ import annotations

import codecs
import re
from typing import BinaryIO, Iterator

_BLOCK = 1 << 20
_OVERLAP = 1 << 10  # of a line longer than a block, so that no error is cut in two
# A terminal's codes, as they are and as a notebook's JSON spells them.
_CODES = re.compile(r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Without a BOM, every other byte of mostly English text is zero.
    even, odd = start[0:400:2], start[1:400:2]
    if odd.count(0) > len(odd) / 2 > even.count(0):
        return "utf-16-le"
    return "utf-16-be" if even.count(0) > len(even) / 2 > odd.count(0) else "utf-8-sig"


def blocks(file: BinaryIO) -> Iterator[str]:
    """The text in blocks of whole lines, in memory that does not grow with the file."""
    data = file.read(_BLOCK)
    decoder, rest = codecs.getincrementaldecoder(_encoding(data))("replace"), ""
    while data:
        # PowerShell appends UTF-16 to a file of any encoding, which leaves zeros between letters.
        text = rest + decoder.decode(data).replace("\0", "").replace("\ufeff", "")
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        if end or len(text) < _BLOCK:
            text, rest = text[:end], text[end:]
        else:
            rest = text[-_OVERLAP:]
        yield _plain(text)
        data = file.read(_BLOCK)
    yield _plain(rest + decoder.decode(b"", final=True))


def _plain(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return _CODES.sub("", text.replace("\\u001b[", "\x1b["))
