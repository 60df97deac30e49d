"""Gathers the report that `status()` gives and that the commands build on."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import Any, Iterable, Mapping

from .. import _backends
from .._core.host import Host
from .._faults import Finding, Level
from .._faults.rocm import HIP_WORKAROUND
from .._faults.settings import (
    INTERNAL_ERROR,
    REPAIR_OFF,
    SWITCHED_OFF,
    UNKNOWN_TARGET,
    internal_error,
)
from .._install import distributions
from .._report import RepairState, Report, State
from .._runtime.autoload import has_autoload
from .._runtime.backend import Check, Context, DriverProbe
from .._runtime.session import Session
from . import repair_states


def describe(session: Session | None, host: Host, probed: DriverProbe | None = None) -> Report:
    """What this machine's backend tells. `probed` saves asking the driver here."""
    try:
        return _backends.for_host(host).describe(session, host, probed)
    except Exception as error:
        return Report((internal_error(error)._replace(level=Level.FAULT),))


def report(session: Session | None) -> Report:
    """Describe this process."""
    host = Host.current()
    seen = describe(session, host)
    context = Context(host, distributions.installed(host), seen)
    return complete(session, host, seen, [*seen.noted, *run(_predict, context)])


def _predict(context: Context) -> Iterable[Finding]:
    if not context.version("numba") or hasattr(sys, "frozen"):  # which has no records
        return ()
    from . import versions

    return versions.predict(context)


def run(check: Check, context: Context) -> list[Finding]:
    """Run a check. If it crashes, that is reported as a finding."""
    try:
        return list(check(context))
    except Exception as error:
        return [internal_error(error)]


def complete(
    session: Session | None,
    host: Host,
    seen: Report,
    findings: Iterable[Finding],
    probes: Iterable[Mapping[str, Any]] = (),
) -> Report:
    """Add to a backend's report these findings, and what the session and the probes have done."""
    states = repair_states.states(session, host)
    seen = replace(seen, packages=distributions.deciding(host))
    if session is None:
        text = "numba_bootstrap is off: this is what it would choose, and nothing is patched."
        findings = [Finding(Level.NOTE, "off", text), *findings]
        return replace(seen, noted=findings, active=False, states=states)
    session.check_settings(host)
    repairs, variables = dict(session.repairs), dict(session.variables.values)
    effective = repair_states.effective_repairs(session, host)
    for probe in probes:
        repairs.update(probe.get("repairs", {}))
        effective += probe.get("effective", [])
        theirs = {code: RepairState(*said) for code, said in probe.get("states", {}).items()}
        states = repair_states.joined(states, theirs)
    done = [Finding(Level.OK, "repair", f"Repair: {repairs[c]}") for c in repairs if c in effective]
    done += [Finding(Level.OK, "variable", f"Set {n}={value}") for n, value in variables.items()]
    findings = [*findings, *done, *map(as_reported, session.findings.values())]
    missed = "".join(finding.text for finding in findings if finding.is_a(REPAIR_OFF))
    findings += [
        UNKNOWN_TARGET.seen(f"The repair {code} has stepped aside: {reason}.")
        for code, (state, reason) in states.items()
        if state == State.INCOMPATIBLE and reason not in missed
    ]
    seen = replace(seen, noted=findings, states=states, autoload=has_autoload())
    return replace(seen, repairs=repairs, variables=variables)


def as_reported(finding: Finding) -> Finding:
    """Make a fault of a bug of ours or a missed repair, which only warn in a program."""
    is_fault = finding.is_a(INTERNAL_ERROR, REPAIR_OFF)
    return finding._replace(level=Level.FAULT) if is_fault else finding


def refusal(session: Session) -> str:
    """Why strict mode raises; empty where the GPU can work, or the user has switched it off."""
    seen = report(session)
    obstacles = [*seen.obstacles, *(f for f in seen.noted if f.is_a(HIP_WORKAROUND))]
    return "\n".join(str(finding) for finding in obstacles if not finding.is_a(SWITCHED_OFF))
