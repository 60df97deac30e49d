"""Text for a terminal: colour where it is wanted, and only characters that it can show."""

from __future__ import annotations

import os
import sys

from .._core.report import MARKS

_PLAIN = str.maketrans({"✓": "+", "·": "-", "✗": "x", "█": "#", "³": "^3", "×": "x"})  # noqa: RUF001
_COLOURS = {"ok": 32, "note": 36, "warning": 33, "fault": 31}


def printable(text: str) -> str:
    """The text as stdout can encode it, which a legacy Windows code page may not."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        "✓".encode(encoding)
    except UnicodeError:
        text = text.translate(_PLAIN)
    return text.encode(encoding, "backslashreplace").decode(encoding)


def mark(level: str) -> str:
    """A level's mark, in colour on a terminal that shows it."""
    # The old Windows console prints escape codes as text. Its successors announce themselves.
    capable = sys.platform != "win32" or "WT_SESSION" in os.environ or "TERM_PROGRAM" in os.environ
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    coloured = capable and wanted and sys.stdout.isatty()
    return f"\033[{_COLOURS[level]}m{MARKS[level]}\033[0m" if coloured else MARKS[level]


def say(text: str = "") -> None:
    """Print a line at once."""
    print(printable(text), flush=True)
