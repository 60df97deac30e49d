"""Runs the probes and the checks, and joins what they find to the report of `status()`."""

from __future__ import annotations

import platform
from dataclasses import replace
from typing import Any, Iterable, Mapping

from .. import _backends
from .._core import child
from .._core.host import Host
from .._faults import Finding, Level
from .._faults.packages import NO_PROBE
from .._faults.rocm import MISSING_DEPENDENCY
from .._faults.settings import INTERNAL_ERROR
from .._install import distributions
from .._report import Report
from .._runtime import session as sessions
from .._runtime.backend import Context, DriverProbe
from . import status, trial_runner

SECONDS = 30


def examine(seconds: float = SECONDS, stock: bool = True) -> Report:
    """The whole diagnosis. This process loads neither the driver nor Numba.

    Without `stock`, the targets are tried only with the import.
    """
    host, session = Host.current(), sessions.current()
    if not child.can_start(host):
        seen = status.describe(session, host)
        return status.complete(session, host, seen, [*seen.noted, NO_PROBE.seen()])
    backend = _backends.for_host(host)
    with trial_runner.Trials(host, session, backend.targets(host), stock) as running:
        probed = _probe_driver(seconds) if backend.probe_driver(host) else DriverProbe()
        running.go(launch=probed.answers.get("can_launch", False))
        seen = status.describe(session, host, probed)
        from .._neighbours import nemo, numbast, torch
        from . import record, versions  # slow to load, so not until the trials are under way

        checks = (versions, *_backends.checks(host), torch, nemo, numbast, record)
        # A target loads the driver too, and would only hang as long again.
        tried = [] if probed.hung and not probed.answers else running.results(seconds)

    ours = [trial for trial in tried if trial.with_import]
    failed = [trial for trial in ours if trial.error]
    found = [*seen.noted, *_told_by(running.answers, seen.noted)]
    if ours and all(trial.launched for trial in ours):
        found = list(map(_overruled, found))
    damaged = [] if _has_fault(found) else list(trial_runner.damaged(host, failed))
    # With a damaged file, an error says nothing about versions.
    errors = "" if damaged else "\n".join(trial.error for trial in failed)
    imports = [name for answer in running.answers for name in answer.get("imports", ())]
    context = Context(host, distributions.installed(host), seen, errors, imports)
    checked = [finding for file in checks for finding in status.run(file.check, context)]
    found = [_system(host), *damaged, *found, *checked]
    if not _has_fault(found):
        found += map(trial_runner.unexplained, failed)
    return status.complete(session, host, replace(seen, trials=tried), found, running.answers)


def _has_fault(findings: Iterable[Finding]) -> bool:
    return any(finding.level == Level.FAULT for finding in findings)


def _told_by(answers: Iterable[Mapping[str, Any]], known: Iterable[Finding]) -> list[Finding]:
    """What the trials have found that is not known already."""
    new: list[Finding] = []
    for finding in (Finding(**f) for answer in answers for f in answer.get("findings", ())):
        if finding.is_a(MISSING_DEPENDENCY):
            new.append(finding._replace(level=Level.FAULT))
        elif all(finding.text not in other.text for other in (*known, *new)):
            new.append(status.as_reported(finding))
    return new


def _overruled(finding: Finding) -> Finding:
    """Turn a predicted fault into a note, since a kernel has run."""
    if finding.level != Level.FAULT or finding.is_a(INTERNAL_ERROR):
        return finding
    return finding._replace(level=Level.NOTE, text=f"{finding.text} A kernel ran all the same.")


def _system(host: Host) -> Finding:
    name = f"{platform.system()} {platform.release()} {host.machine}"
    if host.wsl:
        name += " in WSL"
    return Finding(Level.OK, "system", f"{name}, Python {platform.python_version()}: {host.prefix}")


def _probe_driver(seconds: float) -> DriverProbe:
    answers: dict[str, Any] = {}
    with child.Child(child.command("_doctor.probe")) as driver:
        try:
            # A question that has a time limit of its own gets that time besides.
            for event in iter(lambda: driver.next(seconds + answers.pop("allow", 0)), {}):
                answers.update(event)
        except child.Lost as reason:
            return DriverProbe(answers, str(reason), isinstance(reason, child.Hung))
    return DriverProbe(answers)
