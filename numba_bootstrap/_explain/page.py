"""A part of a log, in a form that is the same however it was wrapped, quoted or escaped.

Its `text` has no spaces, and no line break where a line may have been wrapped. Every quote is `'`
and every backslash `/`, so that an escaped quote is a plain one after some slashes.
"""

from __future__ import annotations

import html
import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate, islice

QUOTE = "/*'"  # in a pattern
_SIGNS = str.maketrans({**dict.fromkeys('"`‘’“”', "'"), "\\": "/"})  # noqa: RUF001
_USUAL_WIDTH = 80
_MARGIN = 160  # characters of its line that are shown on either side of a match
_FRAME = re.compile(
    rf"File{QUOTE}([^'\n]+?)/*',line[0-9]+(?:,?in(\w+|<\w+>))?"  # Python's, and faulthandler's
    r"|(-packages/[\w./-]+?\.py[x]?)(?::[0-9]+)?[,:]?(?:in(\w+|<\w+>))?"  # IPython's and pytest's
)
REACH = 2500  # how far above an error its frames are sought


def squeezed(text: str) -> str:
    """Drop whitespace, and unify quotes and slashes, as a page does."""
    return "".join(text.translate(_SIGNS).split())


@lru_cache(maxsize=None)
def pattern(error: str) -> re.Pattern[str]:
    """What finds one of a fault's texts on a page."""
    parts = (re.escape(part).replace("'", QUOTE) for part in squeezed(error).split("..."))
    return re.compile(".{0,200}?".join(parts), re.IGNORECASE)


def _unescaped(line: str) -> str:
    line = html.unescape(line) if "&" in line else line
    return (
        re.sub(r"\\+u([0-9a-f]{4})", lambda m: chr(int(m[1], 16)), line) if "\\u" in line else line
    )


class Page:
    """Some whole lines. `first` is the number of the first in its file."""

    def __init__(self, lines: list[str], first: int = 1) -> None:
        self._lines, self._first = list(map(_unescaped, lines)), first
        widths = (_USUAL_WIDTH, max(map(len, lines), default=0))
        pieces = [
            squeezed(line) + ("" if _may_be_wrapped(raw, following, widths) else "\n")
            for line, raw, following in zip(self._lines, lines, [*lines[1:], ""])
        ]
        self._starts = [0, *accumulate(map(len, pieces))]
        self.text = "".join(pieces)

    def _index(self, position: int) -> int:
        return min(bisect_right(self._starts, position), len(self._lines)) - 1

    def number(self, position: int) -> int:
        """The number of the line that holds this place."""
        return self._first + self._index(position)

    def excerpt(self, start: int, end: int) -> str:
        """The lines around a match, as they were written."""
        first, last = self._index(start), self._index(end - 1)
        whole = " ".join(line.strip() for line in self._lines[first : last + 1])
        skipped = start - self._starts[first]
        letters = [
            m.start() for m in islice(re.finditer(r"\S", whole), skipped, skipped + end - start)
        ]
        return whole[max(letters[0] - _MARGIN, 0) : letters[-1] + 1 + _MARGIN]

    def ends_word(self, end: int) -> bool:
        """Whether a word, as it was written, ends at this place. In `text`, it may run on."""
        index = self._index(end - 1)
        letters = re.finditer(r"\S", self._lines[index])
        last = next(islice(letters, end - 1 - self._starts[index], None))
        return not re.match(r"\w", self._lines[index][last.end() :])

    def around(self, start: int, end: int, reach: int = REACH) -> str:
        """The text on both sides of a match."""
        return self.text[max(start - reach, 0) : end + reach]

    def frames(self, position: int) -> list[tuple[str, str]]:
        """The files and functions of the traceback above this place, the innermost first."""
        above = self.text[max(position - REACH, 0) : position].rpartition("Traceback(most")[2]
        found = [(m[1] or m[3], m[2] or m[4] or "") for m in _FRAME.finditer(above)]
        return [(re.sub("/+", "/", file), function) for file, function in reversed(found)]


def _may_be_wrapped(line: str, following: str, widths: tuple[int, int]) -> bool:
    """Whether the next line's first word would not have fitted on this one."""
    word = following.lstrip().partition(" ")[0]
    return any(len(line) <= width <= len(line) + len(word) + 1 for width in widths if width >= 60)
