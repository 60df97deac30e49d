"""Gathers the report that `status()` gives and that the commands build on."""

from __future__ import annotations

from typing import Iterable, Mapping

from .. import _backends
from .._core.faults import INTERNAL_ERROR, SWITCHED_OFF, internal_error
from .._core.findings import Finding, Level
from .._core.host import Host
from .._core.report import Description, Report
from .._runtime.backend import Heard
from .._runtime.session import Session


def describe(session: Session | None, host: Host, heard: Heard | None = None) -> Description:
    """What this machine's backend tells. `heard` saves asking the driver here."""
    try:
        return _backends.chosen(host).load().describe(session, host, heard)
    except Exception as error:
        return Description((internal_error(error)._replace(level=Level.FAULT),))


def report(session: Session | None) -> Report:
    """Describe this process."""
    host = Host.current()
    description = describe(session, host)
    return assemble(session, host, description, description.findings, {})


def assemble(
    session: Session | None,
    host: Host,
    description: Description,
    findings: Iterable[Finding],
    repairs: Mapping[str, str],
) -> Report:
    """The report of these findings and repairs, and of what the session has done."""
    if session is None:
        text = "numba_bootstrap is off: this is what it would choose, and nothing is patched."
        return Report(description, [Finding(Level.NOTE, "off", text), *findings], False, {}, {})
    session.check_settings(host)
    repairs, variables = {**session.repairs, **repairs}, session.variables.values
    done = [Finding(Level.OK, "repair", f"Repair: {what}") for what in repairs.values()]
    done += [Finding(Level.OK, "variable", f"Set {n}={value}") for n, value in variables.items()]
    findings = [*findings, *done, *map(as_reported, session.findings.values())]
    return Report(description, findings, True, repairs, variables)


def as_reported(finding: Finding) -> Finding:
    """A crash of ours only warns as it happens, but after it we cannot vouch for the set-up."""
    return finding._replace(level=Level.FAULT) if finding.is_a(INTERNAL_ERROR) else finding


def refusal(session: Session) -> str:
    """Why strict mode raises; empty where the GPU can work, or the user has switched it off."""
    obstacles = report(session)._obstacles()
    return "\n".join(str(finding) for finding in obstacles if not finding.is_a(SWITCHED_OFF))
