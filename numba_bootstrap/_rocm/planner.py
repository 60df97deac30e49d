"""Makes the ROCm plan for this host, and sets its variables."""

from __future__ import annotations

import contextlib
import ctypes
import os
from typing import Any

from .._core import files, loader
from .._core.host import Host
from .._core.versions import Version, numbers
from .._faults import Finding
from .._faults.settings import invalid_setting
from .._runtime.session import Session
from . import discovery
from .plan import Plan, choose
from .target import Kind

CAPTURED_ERRORS = "NUMBA_CAPTURED_ERRORS"
_CPP_LIBRARY = "libstdc++.so.6.0.*"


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


def prepare(session: Session, host: Host) -> None:
    """Discover, plan, set the variables, and load the C++ library that HIP will need."""
    plan = make_plan(host)
    _load_newer_cpp_library(host, plan)
    session.variables.follow(CAPTURED_ERRORS, _follow)
    for name, value in plan.variables.items():
        session.variables.set(name, value)
    session.record(warnings(host, plan))


def _load_newer_cpp_library(host: Host, plan: Plan) -> None:
    """conda's HIP needs its own libstdc++, and NumPy or Numba would load the system's first."""
    hip = plan.parts.get(Kind.HIP)
    own = files.expand(os.path.dirname(hip.path), _CPP_LIBRARY) if hip else []
    if not own or loader.loaded(host, "libstdc++.so.6", ""):
        return
    folders = [os.path.join(host.base_prefix, "lib"), *loader.folders(host, ("libstdc++",))]
    others = [path for folder in folders for path in files.expand(folder, _CPP_LIBRARY)]
    if all(_release(path) < _release(own[0]) for path in others):
        with contextlib.suppress(OSError):  # HIP then fails to load, and that is reported
            ctypes.CDLL(own[0])


def _release(path: str) -> Version:
    return numbers(path.rpartition(".so.")[2])


def _follow(config: Any, value: str | None) -> None:
    if hasattr(config, "CAPTURED_ERRORS"):
        config.CAPTURED_ERRORS = value or "old_style"
