"""Makes the ROCm plan for this host, and sets its variables."""

from __future__ import annotations

from typing import Any

from .._core import files
from .._core.host import Host
from .._faults import Finding
from .._faults.settings import invalid_setting
from .._runtime.session import Session
from . import discovery
from .plan import Plan, choose
from .target import Kind

CAPTURED_ERRORS = "NUMBA_CAPTURED_ERRORS"


def make_plan(host: Host) -> Plan:
    """Discover, and plan. Of the variables, the plan keeps those that have to change."""
    plan = choose(discovery.discover(host))
    variables = {
        name: path
        for name, path in plan.variables.items()
        if not files.same_file(path, host.environ.get(name, ""))
    }
    libclang = discovery.VARIABLES[Kind.LIBCLANG]
    as_typed = host.environ.get(discovery.LIBCLANG_FOLDER, "")
    if libclang not in host.environ and discovery.libclang_in([as_typed] if as_typed else []):
        variables.pop(libclang, None)  # numba.hip reads the user's folder by itself
    if plan.facts.dtk_numba and host.environ.get(CAPTURED_ERRORS) not in ("old_style", "new_style"):
        variables[CAPTURED_ERRORS] = "new_style"
    return plan._replace(variables=variables)


def warnings(host: Host, plan: Plan) -> list[Finding]:
    """One for each variable that is ignored."""
    reasons, folder = dict(plan.ignored), discovery.LIBCLANG_FOLDER
    if host.get(folder) and not discovery.libclang_in(host.named(folder)):
        reasons[folder] = "no libclang is there"
    return [invalid_setting(host, name, why) for name, why in reasons.items()]


def set_variables(session: Session, host: Host) -> None:
    """Discover, plan, and set the variables."""
    plan = make_plan(host)
    session.variables.follow(CAPTURED_ERRORS, _follow)
    for name, value in plan.variables.items():
        session.variables.set(name, value)
    session.record(warnings(host, plan))


def _follow(config: Any, value: str | None) -> None:
    if hasattr(config, "CAPTURED_ERRORS"):
        config.CAPTURED_ERRORS = value or "old_style"
