"""`explain`: the cause and the fix of each fault in a log, or in a pasted error."""

from __future__ import annotations

import argparse
import json
import sys

from .._explain.cases import LIKELY, MOST_GIB, Case, find_cases
from .._faults import FixedBy, Level
from .._report import SCHEMA
from . import saved_text
from .terminal import mark, say, shown

_ADVICE = {
    FixedBy.IMPORT: "`import numba_bootstrap` repairs this: it {}.",
    FixedBy.FIX: "run `numba-bootstrap fix` on that machine; or {}. The import alone may not do.",
    FixedBy.USER: "{}. The import cannot repair this.",
    FixedBy.PROGRAM: "{}.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="(default: stdin)")
    parser.add_argument("--json", action="store_true", help="write one JSON document")


def run(options: argparse.Namespace) -> int:
    """The status is 0 if a fault of the set-up is explained, and else 1."""
    if options.file == "-" and sys.stdin and sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        print(f"Paste the error, and end with {end}.", file=sys.stderr)
    with saved_text(options.file, MOST_GIB, options.error) as blocks:
        found = find_cases(blocks)
    is_explained = any(case.is_setup for case in found)
    if options.json:
        faults = [{**case.to_dict(), "fix": _advice(case)} for case in found]
        print(json.dumps({"schema": SCHEMA, "explained": is_explained, "faults": faults}, indent=2))
    elif found:
        say("\n\n".join("\n".join(_lines(case)) for case in found))
    else:
        say("No known fault is in this text. Try `numba-bootstrap doctor` on that machine.")
    return 0 if is_explained else 1


def _advice(case: Case) -> str:
    if case.fault.causes:
        return "`numba-bootstrap doctor` on that machine helps to tell these apart."
    if case.foreign and case.fault.fixed_by in (FixedBy.IMPORT, FixedBy.FIX):
        return f"install a {case.foreign} that suits the driver and the other packages."
    return _ADVICE[case.fault.fixed_by].format(case.fault.fix)


def _lines(case: Case) -> list[str]:
    fault, start = (
        case.fault,
        mark(Level.FAULT) + (" Likely: " if case.certainty == LIKELY else " "),
    )
    if not case.is_setup:
        start = f"{mark(Level.NOTE)} Not a set-up fault: "
    cause = "This error has several causes." if fault.causes else fault.cause
    lines = [f"{start}{cause} ({fault.code})", f"  Line {case.number}: {shown(case.line)}"]
    if case.told:
        lines.append(f"  So:     {shown(case.told)}")
    if case.foreign and case.is_setup:
        lines.append(f"  Note:   It arose in {shown(case.foreign)}. The import repairs only Numba.")
    for place, (possible, check, fix) in enumerate(fault.causes, 1):
        lines += [f"  {place}. {possible}.", f"     Check:  {check}.", f"     Fix:    {fix}."]
    if not fault.causes:
        lines.append(f"  {'Fix:   ' if case.is_setup else 'Next:  '} {shown(_advice(case))}")
    return lines
