"""`run`: an unmodified program, with the import made for it and for its workers."""

from __future__ import annotations

import argparse
import errno
import os
import shutil
import signal
import subprocess
import sys
from typing import Mapping

from .._core.host import Host
from .._core.loader import variable_at_start
from .._runtime import session
from . import programs
from .terminal import say

_COERCED = ("C.UTF-8", "C.utf8", "UTF-8")  # Python puts one in LC_CTYPE, in the C locale (PEP 538)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none: the words after `run` arrive unparsed, as `options.program`."""
    parser.usage = "%(prog)s (SCRIPT | -m MODULE | COMMAND) [ARGUMENT ...]"


def run(options: argparse.Namespace) -> int:
    """Become the program, so that its arguments, status and signals are its own."""
    if not options.program:
        options.error("name a script, a command, or a module with -m")
    try:
        executable, arguments = programs.resolve(options.program)
    except LookupError as error:
        options.error(str(error))
    current = session.current()
    if current and current.strict:  # here, once: the program's helpers may need no GPU
        from .._doctor.status import refusal

        reason = refusal(current)
        if reason:
            say(f"BootstrapError: {reason}", sys.stderr)
            return 1
    session.stop()  # the program decides for itself
    environ = with_import_for_all(os.environ)
    if environ.get("LC_CTYPE") in _COERCED:
        given = variable_at_start(Host.current(), "LC_CTYPE")
        del environ["LC_CTYPE"]
        environ.update({} if given is None else {"LC_CTYPE": given})
    try:
        return _become(executable, arguments, environ)
    except OSError as error:
        print(f"numba-bootstrap: cannot run {executable!r}: {error.strerror}", file=sys.stderr)
        return 126  # as a shell does


def with_import_for_all(environ: Mapping[str, str]) -> dict[str, str]:
    """Variables with which every Python makes the import as it starts."""
    startup = os.path.join(os.path.dirname(os.path.abspath(__file__)), "startup")
    path = os.pathsep.join(filter(None, (startup, environ.get("PYTHONPATH"))))
    return {**environ, "PYTHONPATH": path}


def _become(executable: str, arguments: list[str], environ: dict[str, str]) -> int:
    if sys.platform != "win32":
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # by Python, and `exec` would pass it on
            signal.signal(ignored, signal.SIG_DFL)
        try:
            os.execve(executable, arguments, environ)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
        # A script with no #! line is the shell's. bash, where there is one, runs it itself.
        shell = shutil.which("bash") or "/bin/sh"
        os.execve(shell, [shell, executable, *arguments[1:]], environ)
    # Windows has no `exec`. Its console sends Ctrl-C to the program as well.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([executable, *arguments[1:]], env=environ)
