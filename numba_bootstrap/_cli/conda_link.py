"""What the conda package's scripts run: `conda_link link`, and `conda_link unlink`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from .._cuda.discovery.driver import Driver
from .._doctor import status as _status
from .._runtime import session as _session
from . import autoload

_PREFIX = "numba-bootstrap: "


def _diagnosis() -> list[str]:
    """From files alone: an install must not wait for a driver, which may hang."""
    findings = _status.report(_session.current(), Driver())._findings
    toolkit = [finding.text for finding in findings if finding.code == "library"][:1]
    about_toolkit = ("libnvvm", "libdevice", "partial", "rocm", "no-rocm")
    faults = [f for f in findings if f.level == "fault" and f.code.startswith(about_toolkit)]
    lines = [line for fault in faults for line in str(fault).splitlines()] or toolkit
    return [*lines, "`numba-bootstrap doctor` checks the driver too, and `fix` mends."]


def main(action: str) -> None:
    """Switch autoload, and replace our lines of .messages.txt, which micromamba never clears."""
    lines = []
    if action == "link":
        failed = autoload.enable(argparse.Namespace())
        lines = [f"autoload is {'off' if failed else 'on; `numba-bootstrap disable` ends it'}."]
        lines += _diagnosis()
    else:
        autoload.disable(argparse.Namespace())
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
