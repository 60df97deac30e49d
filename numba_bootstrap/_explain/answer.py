"""What `explain` says: as text, for a notebook, and as JSON has it."""

from __future__ import annotations

import html
import sys
import traceback
from typing import Any, Callable, Iterable

from .._core.saved_text import plain
from .._core.text import shown
from .._faults import BY_IMPORT, FixedBy, Level
from .._report import SCHEMA
from .._report.as_text import MARKS, printable
from .cases import LIKELY, Case, find_cases

_ADVICE = {
    FixedBy.IMPORT: "`import numba_bootstrap` repairs this: it {}.",
    FixedBy.FIX: "run `numba-bootstrap fix` on that machine; or {}. The import alone may not do.",
    FixedBy.USER: "{}. The import cannot repair this.",
    FixedBy.PROGRAM: "{}.",
}
_BY_HAND = "correct that by hand, as `numba-bootstrap doctor` and `env` show"


class Explanation:
    """The faults in an error or a log. `str()` is for people and `to_dict()` for programs."""

    def __init__(self, blocks: Iterable[str]) -> None:
        self._cases = find_cases(blocks)
        self.explained = any(case.is_setup for case in self._cases)

    def to_dict(self) -> dict[str, Any]:
        faults = [
            {**case.to_dict(), "causes": _causes(case), "fix": _advice(case)}
            for case in self._cases
        ]
        return {"schema": SCHEMA, "explained": self.explained, "faults": faults}

    def text(self, mark: Callable[[str], str] = MARKS.__getitem__) -> str:
        unknown = "No known fault is in this text. Try `numba-bootstrap doctor` on that machine."
        return "\n\n".join("\n".join(_lines(case, mark)) for case in self._cases) or unknown

    def __str__(self) -> str:
        return printable(self.text())

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f'<pre style="white-space:pre-wrap">{html.escape(self.text())}</pre>'


def of_error(error: BaseException | str | None) -> Explanation:
    """The public function `explain`."""
    if error is None:
        error = sys.exc_info()[1] or getattr(sys, "last_value", None)
    if error is None:
        raise ValueError("No error has been raised yet: pass an exception, or the text of a log.")
    if isinstance(error, BaseException):
        error = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    if not isinstance(error, str):
        raise TypeError(
            f"explain takes an exception or a text, and this is of type {type(error).__name__}"
        )
    return Explanation([plain(error)])


def _causes(case: Case) -> list[dict[str, str]]:
    return [
        {
            "cause": cause,
            "check": check,
            "fix": _BY_HAND if case.foreign and fix == BY_IMPORT else fix,
        }
        for cause, check, fix in case.fault.causes
    ]


def _advice(case: Case) -> str:
    if case.fault.causes:
        return "`numba-bootstrap doctor` on that machine helps to tell these apart."
    if case.foreign and case.fault.fixed_by in (FixedBy.IMPORT, FixedBy.FIX):
        return f"install a build of {case.foreign} that suits the driver and the other packages."
    return _ADVICE[case.fault.fixed_by].format(case.fault.fix)


def _lines(case: Case, mark: Callable[[str], str]) -> list[str]:
    start = mark(Level.FAULT) + (" Likely: " if case.certainty == LIKELY else " ")
    if not case.is_setup:
        start = f"{mark(Level.NOTE)} Not a set-up fault: "
    fault = case.fault
    cause = "This error has several causes." if fault.causes else fault.cause
    lines = [f"{start}{cause} ({fault.code})", f"  Line {case.number}: {shown(case.line)}"]
    if case.told:
        lines.append(f"  So:     {shown(case.told)}")
    if case.foreign and case.is_setup:
        lines.append(f"  Note:   It arose in {shown(case.foreign)}. The import repairs only Numba.")
    if case.packages:
        lines.append(f"  Change: {shown(', or else '.join(case.packages))}")
    for place, each in enumerate(_causes(case), 1):
        lines += [f"  {place}. {each['cause']}.", f"     Check:  {each['check']}."]
        lines.append(f"     Fix:    {each['fix']}.")
    if not fault.causes:
        lines.append(f"  {'Fix:   ' if case.is_setup else 'Next:  '} {shown(_advice(case))}")
    return lines
