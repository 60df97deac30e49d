"""The command line: `numba-bootstrap COMMAND`, or `python -m numba_bootstrap COMMAND`."""

from __future__ import annotations

import argparse
import contextlib
import errno
import io
import os
import signal
import sys
from importlib import import_module
from typing import Sequence

from ._cli import autoload
from ._core import VERSION

# Each has a file in `_cli`, which is loaded only for that command. The last two are in autoload.py.
_COMMANDS = {
    "doctor": "say what is wrong, and how to fix it",
    "fix": "find an install that works, and run it; never touches the driver or torch",
    "selftest": "compile and run real kernels, and check their results",
    "explain": "give the cause and the fix of the errors in a log",
    "compare": "show how nodes differ, from their `doctor --json`",
    "env": "print variables for programs that cannot take the import",
    "run": "run a script, module or command that lacks the import",
    "enable": "make the import for every program of this environment, when it imports Numba",
    "disable": "undo enable",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The exit status is 0 if all is sound, 1 for a fault, 2 for wrong usage."""
    if sys.stdout is None:  # closed before we started
        sys.stdout = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    try:
        try:
            return _run(argv)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EBADF, errno.EIO):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try again as it ends
        if error.errno != errno.EPIPE:
            print(f"numba-bootstrap: cannot write the output: {error.strerror}", file=sys.stderr)
        return 1


def _run(argv: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(
        prog="numba-bootstrap", description="Make Numba's GPU targets work with what is installed."
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    arguments = sys.argv[1:] if argv is None else list(argv)
    for name, about in _COMMANDS.items():
        command = commands.add_parser(name, help=about)
        if name in arguments[:2] and name not in ("enable", "disable"):
            module = import_module(f"numba_bootstrap._cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run, error=command.error)
    # Everything after `run` belongs to the program, options included.
    runs = arguments[:1] == ["run"] and arguments[1:2] not in (["-h"], ["--help"])
    passed_on = arguments[1:] if runs else []
    options = parser.parse_args(arguments[:1] if passed_on else arguments)
    options.program = passed_on
    # So that children are ended, and an installer rolls back.
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(stop) == signal.SIG_DFL:
            with contextlib.suppress(ValueError):  # in a thread
                signal.signal(stop, lambda number, frame: sys.exit(128 + number))
    if options.command == "disable":
        return autoload.disable()
    autoload.renew()
    return autoload.enable() if options.command == "enable" else int(options.run(options))


if __name__ == "__main__":
    sys.exit(main())
