"""`fix`: find the smallest install that fixes this environment, run it, and check again."""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
from typing import Sequence

from .._core import stops
from .._core.host import Host, clean
from .._core.packages import in_conda
from .._doctor.examine import examine
from .._faults import Finding, Install, Level
from .._faults.packages import MANAGED_PYTHON
from .._fix import backup, outcome
from .._fix.outcome import Outcome, is_wrong
from .._fix.search import Search, Step, Try, with_check
from .._install import distributions, installers
from .._install.requirements import downgraded
from .._report import ASSUMED, Report
from .._report.as_text import ADD_THE_LINE
from .._report.trial import Verdict
from .._runtime import session as sessions
from . import add_timeout, check, machine
from .terminal import mark, progress, say

_CHECKS_SECONDS = 600
_NO_INSTALL, _UNCHANGED = "Nothing to fix.", "Nothing was changed."
_UNASKED = f"{_UNCHANGED} Pass --yes to go ahead without being asked."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask")
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--dry-run", action="store_true", help="print the command, and stop")
    only.add_argument("--requirements", action="store_true", help="print only what pip would get")
    about = "judge by this command of yours, which must end with status 0"
    parser.add_argument("--check", metavar="COMMAND", help=about)
    machine.add_options(parser)
    add_timeout(parser, 30, "the driver, and for Numba")


def run(options: argparse.Namespace) -> int:
    if options.check is not None and (options.requirements or not clean(options.check)):
        options.error("--check takes a command, and does not go with --requirements")
    machine.declare(options)
    host = _as_the_user_has_it()
    report = examine(options.timeout)
    _show(options, report)
    start = outcome.of_report(report)
    if options.requirements:  # alone on stdout, for a lock file
        sys.stdout.writelines(f"{requirement}\n" for requirement in start.wanted.pip)
        return int(not all(f.install and f.install.pip for f in report.findings if is_wrong(f)))
    if options.check:
        start = with_check(start, _failure(options, host, host))
        if start.error:
            say(f"{mark(Level.FAULT)} Your command fails: {start.error}")
    if start.wanted.is_empty and (start.is_hopeless or not start.error):
        return _conclude(options, host, report, _NO_INSTALL)

    if start.wanted.is_empty:
        say("\nWe know no install for this. A search in a scratch environment may find one.")
    else:
        _offer(host, [start.wanted])
    if options.dry_run:
        if start.error and not start.wanted.is_empty:
            say("If that does not work in a scratch environment, a search for another is possible.")
        say(_UNCHANGED)
        return int(bool(start.error) or any(map(is_wrong, report.findings)))
    if installers.is_system_managed(host):
        say(f"Not run: this Python belongs to the system. Instead, {MANAGED_PYTHON.fix}.")
        return 1
    question = "Search? It downloads packages." if start.wanted.is_empty else "Try it, and run it?"
    if not (options.yes or _agrees(question)):
        say(_UNASKED)
        return 1
    return _search_and_install(options, host, start)


def _as_the_user_has_it() -> Host:
    """Without the variables that the import has set, since they may not suit another install."""
    host, session = Host.current(), sessions.current()
    environ = {**host.environ, **(session.variables.as_they_were() if session else {})}
    host.environ = {name: value for name, value in environ.items() if value is not None}
    return host


def _search_and_install(options: argparse.Namespace, host: Host, start: Outcome) -> int:
    run_check = (lambda scratch: _failure(options, host, scratch)) if options.check else None
    try:
        cure = Search(host, start, options.timeout, run_check, _tell).run()
    except OSError as error:
        where = f"a scratch environment in {tempfile.gettempdir()}"
        say(f"{mark(Level.FAULT)} Cannot make {where}: {error.strerror or error}. {_UNCHANGED}")
        say("Make room there, or set TMPDIR to another folder.")
        return 1
    if cure is None:
        say(f"{mark(Level.FAULT)} None of the installs above works. {_UNCHANGED}")
        return 1
    if cure.installs != [start.wanted]:
        say("\nThis has worked in a scratch environment:")
        if not _offer(host, cure.installs):
            say(f"This environment's tool cannot make that change. {_UNCHANGED}")
            return 1
        if not (options.yes or _agrees("Run it?")):
            say(_UNASKED)
            return 1
    if failure := _install(host, cure):
        say(f"{mark(Level.FAULT)} The install failed: {failure}. The packages are as they were.")
        return 1
    report = examine(options.timeout)
    _show(options, report)
    return _conclude(options, host, report, "Fixed.")


def _is_left(finding: Finding) -> bool:
    """Whether it stops kernels, or Numbast, which is installed only to be used."""
    return is_wrong(finding) or (finding.code == "numbast" and finding.level != Level.OK)


def _show(options: argparse.Namespace, report: Report) -> None:
    for finding in (f for f in report.findings if _is_left(f) or f.install or f.code == ASSUMED):
        text = f"{mark(finding.level)} {finding._replace(fix='') if finding.install else finding}"
        say(machine.with_flags(options, text), sys.stderr if options.requirements else None)


def _conclude(options: argparse.Namespace, host: Host, report: Report, success: str) -> int:
    if options.check:
        if not _failure(options, host, host, with_import=False):
            say(f"{mark(Level.OK)} {success} Your command passes.")
            return 0
        if failure := _failure(options, host, host):
            say(f"{mark(Level.FAULT)} Your command fails: {with_check(Outcome(), failure).error}")
            return 1
        said = "No install is needed." if success == _NO_INSTALL else success
        say(f"{mark(Level.OK)} {said} Your command passes with the import, and needs it.")
        say("\n".join(ADD_THE_LINE))
        return 0
    if any(map(_is_left, report.findings)):
        say("No install of ours can fix this; see the fix above.")
        return 1
    if report.verdict != Verdict.NEEDS_IMPORT:
        say(f"{mark(Level.OK)} {success}")
        return 0
    start = "No install is needed, only" if success == _NO_INSTALL else f"{success} Programs need"
    say("\n".join([f"{mark(Level.OK)} {start} the import: {report.without_import}", *ADD_THE_LINE]))
    return 0


def _failure(options: argparse.Namespace, user: Host, host: Host, with_import: bool = True) -> str:
    progress("running your command")
    return check.run(options.check, user, host, max(options.timeout, _CHECKS_SECONDS), with_import)


def _offer(host: Host, installs: Sequence[Install]) -> bool:
    """Print the commands, if there are any for each of these."""
    commands = [installers.commands(host, install) for install in installs]
    say("".join(f"\n  {installers.typed(host, c)}" for each in commands for c in each) + "\n")
    versions = {**distributions.versions(host), **in_conda(host.prefix)}
    for name in dict.fromkeys(
        downgraded([w for each in commands for c in each for w in c], versions)
    ):
        text = f"This downgrades {name} from {versions[name]}, and perhaps what it needs."
        say(f"{mark(Level.WARNING)} {text}")
    return all(commands)


def _names(install: Install) -> Sequence[str]:
    return install.conda if installers.by_conda(Host.current(), install) else install.pip


def _tell(steps: Sequence[Step], failure: str | None) -> None:
    """A line for each try. While it runs, a terminal shows it too."""
    installs = (step.install for step in steps)
    text = ", then ".join("no " * i.removes + " ".join(_names(i)) for i in installs)
    text = re.sub(r"(nvidia-\S+)(?: nvidia-[^\s,]+)+", r"\1 with its companions", text)
    if failure is None:
        progress(f"trying {text}")
    else:
        progress("")
        sign = mark(Level.NOTE if failure else Level.OK)
        say(f"{sign} Tried {text}: {failure[:160] or 'it works'}")


def _install(host: Host, cure: Try) -> str:
    """Change the user's environment, and say how that has failed."""
    files = [*cure.new_files, *(file for record in cure.replaced for file in record.files)]
    try:
        with backup.restored_on_error(host.prefix, files):
            for command in [c for i in cure.installs for c in installers.commands(host, i)]:
                # `python -m pip` would take a pip.py from the current folder.
                folder = host.prefix if command[0] == host.executable else None
                if failure := stops.run_to_its_end(command, folder):
                    raise backup.Failed(failure)
    except (backup.Failed, OSError) as error:
        return str(error)
    return ""


def _agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        say()
        return False
