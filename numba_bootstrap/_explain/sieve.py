"""Finds the few parts of a log that are worth reading, by the words in them."""

from __future__ import annotations

import re
import string
from itertools import groupby
from typing import Iterable, Iterator, Mapping, Sequence, TypeVar

from .page import Page, squeezed

T = TypeVar("T")
Clue = Sequence[Sequence[str]]  # a text has it if it has a word of each group

_PART_LINES = 100
_CARRIED_LINES, _CARRIED_LENGTH = 60, 2000  # of a block, to the next: a traceback may span the two
_LONGEST_WORD = 30  # so that wrapping leaves it in two lines
_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_DROPPED = (string.digits + string.whitespace.replace("\n", "")).encode() + bytes(range(128, 256))
_APART = bytes(c if chr(c) in string.ascii_lowercase + "_" else ord(" ") for c in range(256))


def clue_of(error: str) -> Clue:
    """The runs of letters in an error's text. No quoting or escaping changes those."""
    words = re.findall("[a-z_]+", squeezed(error).lower())
    return [[word[:_LONGEST_WORD]] for word in sorted(words, key=len, reverse=True)]


def _words(text: str) -> str:
    """Drop digits and repeated lines, to speed up the search for keywords."""
    lines = text.encode("ascii", "ignore").translate(_LOWER, _DROPPED).split(b"\n")
    pairs = b" ".join(map(b"".join, set(zip(lines, [*lines[1:], b""]))))
    return b" ".join(set(pairs.translate(_APART).split())).decode()


def _hinted(text: str, clues: Mapping[T, Clue]) -> dict[T, Clue]:
    words = _words(text)
    return {
        key: clue
        for key, clue in clues.items()
        if all(any(word in words for word in group) for group in clue)
    }


def pages(blocks: Iterable[str], clues: Mapping[T, Clue]) -> Iterator[tuple[Page, list[T]]]:
    """Each part that has some of these clues, with the parts beside it; and the keys of those."""
    carried, number = "", 1
    for block in blocks:
        text = carried + block
        if hinted := _hinted(text, clues):
            yield from _pages_of(text.split("\n"), number, hinted)
        last = text.rsplit("\n", _CARRIED_LINES)[-_CARRIED_LINES:]
        carried = "\n".join(line[-_CARRIED_LENGTH:] for line in last)
        number += text.count("\n") - carried.count("\n")


def _pages_of(
    lines: list[str], number: int, clues: Mapping[T, Clue]
) -> Iterator[tuple[Page, list[T]]]:
    starts = range(0, len(lines), _PART_LINES)
    found = [_hinted("\n".join(lines[i : i + _PART_LINES + _CARRIED_LINES]), clues) for i in starts]
    for is_wanted, group in groupby(range(len(found)), lambda i: bool(found[i])):
        if is_wanted:
            parts = list(group)
            first = max(starts[parts[0]] - _CARRIED_LINES, 0)
            end = starts[parts[-1]] + _PART_LINES + 2 * _CARRIED_LINES
            keys = [key for key in clues if any(key in found[i] for i in parts)]
            yield Page(lines[first:end], number + first), keys
