"""`env`: the variables, for programs that cannot take the import."""

import argparse
import os
import sys

from .. import _backends
from .._core.host import Host
from .._runtime import session as sessions
from .shells import SHELLS
from .terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    default = "powershell" if sys.platform == "win32" else "bash"
    parser.add_argument("--shell", choices=SHELLS, default=default, help=f"(default: {default})")
    parser.add_argument("--build", action="store_true", help="add what compiling CUDA C++ needs")


def run(options: argparse.Namespace) -> int:
    """Print all the assignments, or none and why. Only they go to stdout, so `eval` is safe."""
    host, session = Host.current(), sessions.current()
    exports = _backends.for_host(host).exports(session, host, options.build)
    variables = {**(session.variables.values if session else {}), **exports.variables}
    faults, lines = list(exports.faults), []
    for name, value in variables.items():
        try:
            lines.append(SHELLS[options.shell](name, value))
        except ValueError as error:
            faults.append(str(error))
    for line in faults or exports.notes:
        say(line, sys.stderr)
    if faults:
        return 1
    end = "\r\n" if options.shell == "cmd" else "\n"
    sys.stdout.buffer.write(os.fsencode("".join(line + end for line in lines)))
    return 0
