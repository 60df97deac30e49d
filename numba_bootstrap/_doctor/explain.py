"""The known faults in a log, by the error texts of their declarations."""

from __future__ import annotations

from itertools import islice
from typing import Iterable, NamedTuple

from .._core.findings import Fault
from . import catalogue

_NO_DIGITS = dict.fromkeys(b"0123456789")
_MOST_MATCHES = 100  # of one error text in one block
_MARGIN = 160  # characters of its line that are kept on either side of a match


class Case(NamedTuple):
    """A fault, and the first line that shows it, or tells the most of it."""

    fault: Fault
    number: int
    line: str

    @property
    def told(self) -> str:
        """What this line adds to the declaration."""
        return self.fault.tells(self.line) if self.fault.tells else ""


def _skeleton(text: str) -> str:
    """Without numbers, the lines of a long log come down to a few that differ."""
    return "\n".join(set(text.translate(_NO_DIGITS).split("\n"))).lower()


def cases(blocks: Iterable[str]) -> list[Case]:
    """Each fault once, in the order of the text."""
    errors = [
        (fault, error, _skeleton(max(error.split("..."), key=len)))
        for fault in catalogue.faults()
        for error in fault.errors
    ]
    found: dict[Fault, Case] = {}
    lines_before = 0
    for text in blocks:
        skeleton = _skeleton(text)
        matches = [
            (len(error.replace("...", "")), fault, match.span())
            for fault, error, anchor in errors
            if anchor in skeleton
            for match in islice(Fault.pattern(error).finditer(text), _MOST_MATCHES)
        ]
        for length, fault, (start, end) in sorted(matches, key=lambda match: match[2]):
            # Where two texts match one place, the longer says more.
            if any(other > length and a < end and start < b for other, _, (a, b) in matches):
                continue
            before = text[max(start - _MARGIN, 0) : start].rpartition("\n")[2]
            after = text[end : end + _MARGIN].partition("\n")[0]
            line = f"{before}{text[start:end]}{after}".strip()
            case = Case(fault, lines_before + text.count("\n", 0, start) + 1, line)
            if fault not in found or (case.told and not found[fault].told):
                found[fault] = case
        lines_before += text.count("\n")
    return list(found.values())
