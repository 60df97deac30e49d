"""Which process has printed a line, by whatever its launcher has put before it.

No launcher is known by name. The lines on which reports start show what a prefix looks like.
"""

from __future__ import annotations

import re
from itertools import combinations
from typing import Iterable, Iterator

from .._core.saved_text import Unreadable

_LONGEST_PREFIX, _MOST_SHAPES, _MOST_COLUMNS = 200, 32, 6
MOST_NODES = 100_000
_WORD = r"\w+(?:(?:[-.,/+@]|(?<=[0-9]):(?=[0-9]))\w+)*"
_TIME = re.compile(
    r"[0-9]:[0-9]{2}:[0-9]{2}|[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{9}|^[0-9]+\.[0-9]{3,}$"
)
# A report's first key, or as much of it as is left.
FIRST_KEY = re.compile(r'"schema"\s*:|"sc(?:h(?:e(?:m(?:a"?)?)?)?)?\s*$')


class Prefixes:
    """The shapes of prefix in a text. `first` is the number of the first line that shows one."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.first = -1
        self._rows: dict[tuple[str, ...], set[tuple[str, ...]]] = {}
        for number, line in enumerate(lines):
            key = FIRST_KEY.search(line) if '"sc' in line else None
            if key:
                self.first = number if self.first < 0 else self.first
                self._learn(
                    re.split(r'\[?\{\s*(?:"|$)', line[: key.start()], maxsplit=1)[0].strip()
                )
        patterns = [_pattern(*shape) for shape in self._rows.items()] or [_pattern(("",), {()})]
        self._patterns = sorted(patterns, key=lambda pattern: -len(pattern.pattern))

    def _learn(self, prefix: str) -> None:
        if len(prefix) > _LONGEST_PREFIX:
            return  # other output, which has not ended its line
        between = tuple(part.strip() for part in re.split(_WORD, prefix))
        rows = self._rows.setdefault(between, set())
        if len(self._rows) > _MOST_SHAPES:
            raise Unreadable(f"its reports stand under more than {_MOST_SHAPES} kinds of prefix")
        if len(rows) <= MOST_NODES:
            rows.add(tuple("0:00:00" if _TIME.search(w) else w for w in re.findall(_WORD, prefix)))

    def parted(self, line: str) -> tuple[tuple[str, ...], str] | None:
        """The words of its prefix, and the rest; None for a line without one."""
        for pattern in self._patterns:
            if match := pattern.match(line, 0, _LONGEST_PREFIX):
                return match.groups(), line[match.end() :]
        return None

    def choices(self) -> Iterator[tuple[int, ...]]:
        """The sets of words that may tell the processes apart, the largest first."""
        rows = [row for rows in self._rows.values() for row in rows]
        columns = [
            i
            for i in range(max(map(len, rows), default=0))
            for values in [{label(row, (i,)) for row in rows if i < len(row)}]
            if len(values) > 1 or re.search("[0-9]", "".join(values))
        ][-_MOST_COLUMNS:]
        for count in range(len(columns), -1, -1):
            yield from combinations(columns, count)


def label(words: tuple[str, ...], columns: tuple[int, ...]) -> str:
    """These of a prefix's words, less times."""
    return " ".join([words[i] for i in columns if i < len(words) and not _TIME.search(words[i])])


def _pattern(between: tuple[str, ...], rows: set[tuple[str, ...]]) -> re.Pattern[str]:
    """What matches a prefix, with a group for each of its words."""
    words = [rf"({_like(values)})(?![-.,/+@]?\w)" for values in zip(*rows)]
    signs = [r"\s*".join(map(re.escape, sign.split())) for sign in between]
    parts = [part for pair in zip(signs, [*words, ""]) for part in pair if part]
    return re.compile("".join(rf"\s*{part}" for part in parts) + r"[ \t]?")


def _like(values: Iterable[str]) -> str:
    """Where every report's word has a digit, so must any other: `srun: error` is no label."""
    has_digits = all(re.search("[0-9]", value) for value in values)
    return rf"(?=[\w.,/+@-]*[0-9]){_WORD}" if has_digits else _WORD
