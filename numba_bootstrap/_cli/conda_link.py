"""What the conda package's scripts run: `conda_link link`, and `conda_link unlink`."""

from __future__ import annotations

import sys
from pathlib import Path

from .._core.host import Host
from .._doctor import status
from .._faults import Level
from .._report import LIBRARY
from .._runtime import session
from .._runtime.backend import DriverProbe
from . import autoload

_PREFIX = "numba-bootstrap: "


def _diagnosis() -> list[str]:
    """From files alone: an install must not wait for a driver, which may hang."""
    findings = status.describe(session.current(), Host.current(), DriverProbe()).noted
    toolkit = [finding.text for finding in findings if finding.code == LIBRARY][:1]
    faults = [finding for finding in findings if finding.level == Level.FAULT and finding.install]
    lines = [line for fault in faults for line in str(fault).splitlines()] or toolkit
    return [
        *lines,
        "`numba-bootstrap doctor` checks the driver too, and `fix` installs what is missing.",
    ]


def main(action: str) -> None:
    """Switch autoload, and replace our lines of .messages.txt, which micromamba never clears."""
    lines = []
    if action == "link":
        failed = autoload.enable()
        lines = [f"autoload is {'off' if failed else 'on; `numba-bootstrap disable` ends it'}."]
        lines += _diagnosis()
    else:
        autoload.disable()
    path = Path(sys.prefix, ".messages.txt")
    others = path.read_bytes().splitlines() if path.exists() else []
    kept = [line for line in others if not line.startswith(_PREFIX.encode())]
    kept += [(_PREFIX + line).encode("ascii", "backslashreplace") for line in lines]
    if kept:
        path.write_bytes(b"\n".join(kept) + b"\n")
    else:
        path.unlink(missing_ok=True)


if __name__ == "__main__":
    main(sys.argv[1])
