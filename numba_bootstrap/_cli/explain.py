"""`explain`: the cause and the cure of each known fault in a log, or in a pasted error."""

from __future__ import annotations

import argparse
import sys

from .._core.findings import Level, Mender
from . import AddParser, read_saved
from .terminal import mark, say, shown

_MENDERS = {
    Mender.IMPORT: "`import numba_bootstrap` mends this: it {}.",
    Mender.FIX: "run `numba-bootstrap fix` on that machine; or {}. The import alone may not do.",
    Mender.USER: "{}. The import cannot mend this.",
}


def register(add_parser: AddParser) -> None:
    """Add the command."""
    parser = add_parser("explain", help="give the cause and the cure of the errors in a log")
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="(default: stdin)")
    parser.set_defaults(command=run, error=parser.error)


def run(options: argparse.Namespace) -> int:
    """The status is 0 if something is explained, and 1 if nothing is."""
    from .._doctor.explain import cases

    if options.file == "-" and sys.stdin and sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        print(f"Paste the error, and end with {end}.", file=sys.stderr)
    found = cases(read_saved(options.file, options.error))
    for case in found:
        say(f"{mark(Level.FAULT)} {case.fault.cause} ({case.fault.code})")
        say(f"  Line {case.number}: {shown(case.line)}")
        if case.told:
            say(f"  So:     {case.told}")
        say(f"  Fix:    {_MENDERS[case.fault.mender].format(case.fault.cure)}\n")
    if not found:
        say("No known fault is in this text. Try `numba-bootstrap doctor` on that machine.")
    return 0 if found else 1
