"""Text for a terminal: colour where it is wanted, and only characters that it can show."""

from __future__ import annotations

import os
import re
import shutil
import sys
from typing import TextIO

from .._faults import Level
from .._report.as_text import MARKS, printable

_COLOURS = {Level.OK: 32, Level.NOTE: 36, Level.WARNING: 33, Level.FAULT: 31}
_MARKED = re.compile("(\033\\[3[0-9]m(?=.\033\\[0m)|(?<=\033\\[3[0-9]m.)\033\\[0m)")


def mark(level: str) -> str:
    """A level's mark, in colour on a terminal that shows it."""
    # The old Windows console prints escape codes as text. Its successors announce themselves.
    capable = sys.platform != "win32" or "WT_SESSION" in os.environ or "TERM_PROGRAM" in os.environ
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    coloured = capable and wanted and sys.stdout.isatty()
    return f"\033[{_COLOURS[level]}m{MARKS[level]}\033[0m" if coloured else MARKS[level]


def say(text: str = "", file: TextIO | None = None) -> None:
    """Print a line at once, with no control code but our marks' colours."""
    parts = _MARKED.split(text)  # every other one is the colour of a mark
    safe = (part if index % 2 else printable(part) for index, part in enumerate(parts))
    print("".join(safe), file=file, flush=True)


def progress(text: str) -> None:
    """Show on a terminal what is being waited for, in place of the last such line."""
    if sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        width = min(shutil.get_terminal_size().columns - 1, 79)
        print(printable(f"  {text}".ljust(width)[:width]), end="\r", file=sys.stderr, flush=True)
