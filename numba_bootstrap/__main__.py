"""The command line: `numba-bootstrap COMMAND`, or `python -m numba_bootstrap COMMAND`."""

from __future__ import annotations

import argparse
import os
import sys
from typing import Sequence

from ._cli import autoload, doctor, env, fix, run, selftest
from ._core import VERSION


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The exit status is 0 if all is sound, 1 for a fault, 2 for wrong usage."""
    parser = argparse.ArgumentParser(
        prog="numba-bootstrap", description="Make Numba's GPU targets work with what is installed."
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in (doctor, fix, selftest, env, run, autoload):
        module.register(commands.add_parser)
    arguments = sys.argv[1:] if argv is None else list(argv)
    # Everything after `run` belongs to the program, options included.
    runs = arguments[:1] == ["run"] and arguments[1:2] not in (["-h"], ["--help"])
    passed_on = arguments[1:] if runs else []
    options = parser.parse_args(arguments[:1] if passed_on else arguments)
    options.program = passed_on
    try:
        return int(options.command(options))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


if __name__ == "__main__":
    sys.exit(main())
