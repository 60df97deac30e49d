"""`fix`: run the smallest install that fixes this environment, and check again."""

from __future__ import annotations

import argparse
import contextlib
import signal
import subprocess
import sys
import time
from itertools import chain
from typing import Iterator

from .._core.host import Host
from .._core.packages import in_conda
from .._doctor.examine import examine
from .._faults import Install, Level
from .._faults.packages import MANAGED_PYTHON
from .._faults.toolkit import WORKAROUND
from .._install import distributions, installers, projects
from .._install.requirements import downgraded
from .._report import ASSUMED
from .._report.as_text import trial_lines
from . import add_timeout, machine
from .terminal import mark, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask")
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--dry-run", action="store_true", help="print the command, and stop")
    only.add_argument("--requirements", action="store_true", help="print only what pip would get")
    machine.add_options(parser)
    add_timeout(parser, 30, "the driver, and for Numba")


def run(options: argparse.Namespace) -> int:
    """Install until nothing is left that an install can fix: one fault may hide another."""
    machine.declare(options)
    host = Host.current()
    tried: list[list[str]] = []
    while True:
        report = examine(options.timeout)
        findings = report.findings
        wrong = [f for f in findings if f.level == Level.FAULT or f.is_a(WORKAROUND)]
        installs = [finding.install for finding in findings if finding.install]
        wanted = Install(*(tuple(dict.fromkeys(chain(*specs))) for specs in zip(*installs)))
        for finding in (f for f in findings if f in wrong or f.install or f.code == ASSUMED):
            text = (
                f"{mark(finding.level)} {finding._replace(fix='') if finding.install else finding}"
            )
            say(machine.with_flags(options, text), sys.stderr if options.requirements else None)
        if options.requirements:  # alone on stdout, for a lock file
            sys.stdout.writelines(f"{requirement}\n" for requirement in wanted.pip)
            return 0 if all(finding.install and finding.install.pip for finding in wrong) else 1
        command = installers.command(host, wanted)
        if not command or command in tried or len(tried) == 3:
            sound = f"{mark(Level.OK)} {'Fixed.' if tried else 'Nothing to fix.'}"
            say("No install can fix this; see the fix above." if wrong else sound)
            if not wrong:
                say("\n".join(trial_lines(report)))
            return 1 if wrong else 0
        steps = projects.steps(host, command)
        say("".join(f"\n  {installers.typed(host, step)}" for step in steps) + "\n")
        versions = {**distributions.versions(host), **in_conda(host.prefix)}
        for name in downgraded(command, versions):
            text = f"This downgrades {name} from {versions[name]}, and perhaps what it needs."
            say(f"{mark(Level.WARNING)} {text}")
        if options.dry_run:
            say("Nothing was changed.")
            return 1 if wrong else 0
        if installers.is_system_managed(host):
            say(f"Not run: this Python belongs to the system. Instead, {MANAGED_PYTHON.fix}.")
            return 1
        if not options.yes and not _agrees():
            say("Nothing was changed. Pass --yes to run it without being asked.")
            return 1
        tried.append(command)
        failure = next(filter(None, map(_install, steps)), "")
        if failure:
            say(f"{mark(Level.FAULT)} The install failed: {failure}")
            return 1


def _install(command: list[str]) -> str:
    """Run the installer, and say how it failed. If we are stopped, it gets to roll back first."""
    # `python -m pip` would take a pip.py from the current folder.
    folder = sys.prefix if command[0] == sys.executable else None
    with _held_stops() as stops:
        try:
            installer = subprocess.Popen(command, cwd=folder)
        except OSError as error:
            return str(error)
        while installer.poll() is None and not stops:
            time.sleep(0.05)
        # After Ctrl-C, the terminal has sent the installer its own.
        if stops and stops[0] != signal.SIGINT and sys.platform != "win32":
            installer.send_signal(signal.SIGINT)  # SIGTERM would end it halfway
        installer.wait()
    return f"{command[0]} left with status {installer.returncode}" if installer.returncode else ""


@contextlib.contextmanager
def _held_stops() -> Iterator[list[int]]:
    """Only list the signals that would stop us, and act on the last when the block has ended.

    Catching their exceptions is not enough: one can come while `Popen` has not yet returned.
    """
    stops: list[int] = []
    handlers = {}
    for stop in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", None)):
        if stop and callable(signal.getsignal(stop)):  # one that is ignored stays so
            with contextlib.suppress(ValueError):  # in a thread
                handlers[stop] = signal.signal(stop, lambda number, frame: stops.append(number))
    try:
        yield stops
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        if stops:
            signal.raise_signal(stops[-1])


def _agrees() -> bool:
    try:
        return input("Run it? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        say()
        return False
