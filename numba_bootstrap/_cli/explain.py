"""`explain`: the cause and the fix of each fault in a log, or in a pasted error."""

from __future__ import annotations

import argparse
import json
import sys

from .._explain.answer import Explanation
from .._explain.cases import MOST_GIB
from . import saved_text
from .terminal import mark, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="(default: stdin)")
    parser.add_argument("--json", action="store_true", help="write one JSON document")


def run(options: argparse.Namespace) -> int:
    """The status is 0 if a fault of the set-up is explained, and else 1."""
    if options.file == "-" and sys.stdin and sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        print(f"Paste the error, and end with {end}.", file=sys.stderr)
    with saved_text(options.file, MOST_GIB, options.error) as blocks:
        answer = Explanation(blocks)
    if options.json:
        print(json.dumps(answer.to_dict(), indent=2))
    else:
        say(answer.text(mark))
    return 0 if answer.explained else 1
