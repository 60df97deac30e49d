"""Runs the probes and the checks, and joins what they find to the report of `status()`."""

from __future__ import annotations

import os
from typing import Any, Callable, Iterable

from .. import _backends as _backend
from .._core import child as _child
from .._core import packages
from .._core.findings import Finding, internal_error
from .._core.host import Host
from .._core.report import Report
from .._cuda.checks import profiler
from .._cuda.checks import wsl as system
from .._cuda.discovery.driver import Driver, Gpu
from .._cuda.plan import driver_faults, verdict
from .._neighbours import torch as neighbours
from .._rocm.checks import hip_versions as hip
from .._runtime import session as _session
from . import record as _record
from . import status as _status
from . import versions
from .context import Context


def examine(seconds: float) -> Report:
    """The whole diagnosis. This process loads neither the driver nor Numba."""
    host, session = Host.current(), _session.current()
    rocm = _backend.wants_rocm(host)
    with _child.Child(_child.command("_doctor.probe", "numba")) as child:
        answer, of_driver = (Driver(), []) if rocm else _probe_driver(host, seconds)
        root = not host.windows and os.geteuid() == 0
        of_profiler = [] if rocm else _run(profiler.check, host, root)
        try:
            # Numba loads the driver too, so it would only hang as long again.
            probed = child.next(0.1 if answer.error.startswith("it hung") else seconds)
        except _child.Lost as reason:
            probed = {"error": str(reason)}

    report = _status.report(session, answer)
    context = Context(host, packages.installed(host), probed["error"])
    found = [*_run(system.check, context), *report._findings, *of_driver]
    repairs = probed.get("repairs", {})
    found += [Finding("ok", "repair", f"Repair: {what}") for what in repairs.values()]
    for finding in (Finding(*fields) for fields in probed.get("findings", ())):
        if all(finding.text != other.text for other in found):
            fatal = finding.code == "missing-dependency"
            found.append(finding._replace(level="fault") if fatal else finding)
    if probed.get("initialised"):
        text = "Something starts the driver as Python starts, in sitecustomize or a .pth file: "
        text += "a forked worker will fail with `CUDA initialized before forking`."
        found.append(Finding("warning", "initialised-early", text, fix=driver_faults.FORKED))
    found += _run(versions.check, context)
    if rocm:
        found += _run(hip.check, context)
    else:
        decision = _status.cuda_decision(session, host, answer)[0]
        found += filter(None, [verdict.outgrown(host, decision.facts.target, context.error)])
        for check in (neighbours.torch, neighbours.nemo, neighbours.numbast):
            found += _run(check, context, decision)
    if context.error and all(finding.level != "fault" for finding in found):
        text = f"Numba cannot compile a kernel: {context.error}"
        found.append(Finding("fault", "numba-broken", text, fix="reinstall Numba, or report this"))
    found += [*of_profiler, *_run(_record.changes, host, report.to_dict())]
    return Report({**report._facts, "repairs": repairs}, found)


def _run(check: Callable[..., Iterable[Finding]], *args: Any) -> list[Finding]:
    """A check that crashes is itself a result."""
    try:
        return list(check(*args))
    except Exception as error:
        return [internal_error(error)]


def _probe_driver(host: Host, seconds: float) -> tuple[Driver, list[Finding]]:
    with _child.Child(_child.command("_doctor.probe", "driver")) as child:
        try:
            path, cuda, release, gpus, error = child.next(seconds)["answer"]
        except _child.Lost as reason:
            return Driver(error=str(reason)), []
        devices = tuple(Gpu(name, tuple(capability), uuid) for name, capability, uuid in gpus)
        answer = Driver(path, tuple(cuda), release, devices, error)
        try:
            code = child.next(seconds)["code"]
        except _child.Lost as reason:
            text, fix = f"The driver does not start: {reason}", "reboot; then look at `dmesg`"
            return answer, [Finding("fault", "driver-broken", text, path, fix)]
    return answer, [driver_faults.failed_init(host, code)] if code else []
