"""Gathers the report that `status()` gives and that the commands build on."""

from __future__ import annotations

import copy
from typing import Any

from .. import __version__
from .. import _backends as _backend
from .._core.files import dotted
from .._core.findings import Finding, Install, internal_error
from .._core.host import Host
from .._core.installers import with_install
from .._core.report import Report
from .._cuda import attachment as cuda
from .._cuda.discovery import driver, target
from .._cuda.discovery.toolkit import Piece
from .._cuda.plan import driver_faults
from .._runtime.session import Session

_NOTHING: dict[str, Any] = {
    "backend": "none",
    "target": None,
    "driver": None,
    "gpus": [],
    "libraries": {},
    "passed_over": [],
}
_SHOWN = ("nvvm", "libdevice", "cudart", "nvrtc", "nvjitlink", "cudadevrt")


def report(session: Session | None, answer: driver.Driver | None = None) -> Report:
    """Describe this process. `answer` saves asking the driver here."""
    host = Host.current()
    try:
        if _backend.wants_rocm(host):
            from .._rocm.backend import describe

            facts, findings = describe(host)
        else:
            facts, findings = _describe_cuda(*cuda_decision(session, host, answer))
    except Exception as error:
        facts, findings = copy.deepcopy(_NOTHING), [internal_error(error)]
    if session:
        session.check_settings(host)
    repairs = dict(session.repairs) if session else {}
    variables = dict(session.variables.values) if session else {}
    if session is None:
        text = "numba_bootstrap is off: this is what it would choose, and nothing is patched."
        findings.insert(0, Finding("note", "off", text))
    findings += [Finding("ok", "repair", f"Repair: {what}") for what in repairs.values()]
    findings += [
        Finding("ok", "variable", f"Set {name}={value}") for name, value in variables.items()
    ]
    if variables.get(target.BINDING) == "1":
        text = f"With {target.BINDING}=1, NeMo keeps 16-bit logits. Set it to 0 to opt out."
        findings.append(Finding("note", "binding", text))
    findings += session.findings.values() if session else ()
    common = {"version": __version__, "active": session is not None}
    return Report({**common, **facts, "repairs": repairs, "variables": variables}, findings)


def refusal(session: Session) -> str:
    """Why strict mode raises; empty where the GPU can work."""
    findings = report(session)._findings
    reasons = [f for f in findings if f.level == "fault"] or [
        f for f in findings if f.code == "no-gpu"
    ]
    return "\n".join(map(str, reasons))


def cuda_decision(
    session: Session | None, host: Host, answer: driver.Driver | None = None
) -> tuple[cuda.Decision, driver.DriverFile]:
    """The decision in force, or the one that will be made when the target loads."""
    adapter: cuda.Cuda | None = session.targets.get("_cuda.attachment") if session else None
    decision = adapter.decision() if adapter else None
    if adapter and decision:
        return decision, adapter.driver
    found = adapter.target if adapter else target.read(host, target.expected_folder(host))
    file = driver.find(host, versioned_first=found.uses_bindings)
    answer = driver.ask(host, file.path) if answer is None else answer
    return cuda.decide(host, found, answer, strict=bool(session and session.strict)), file


def _describe_cuda(
    decision: cuda.Decision, file: driver.DriverFile
) -> tuple[dict[str, Any], list[Finding]]:
    host, found, answer = decision.facts.host, decision.facts.target, decision.facts.driver
    plan = decision.plan
    findings = []
    if not found.folder:
        missing = Finding("fault", "numba-missing", "Numba is not installed.")
        findings.append(with_install(host, missing, Install(("numba",))))
    elif found.recognised:
        findings.append(Finding("ok", "target", f"Target: {found.label}"))
    else:
        findings.append(cuda.unrecognised(found))

    if answer.path and not answer.error:
        name = decision.facts.driver_name
        findings.append(Finding("ok", "driver", f"{name[0].upper()}{name[1:]}: {answer.path}"))
    else:
        findings.append(driver_faults.missing_driver(host, file, answer.error))
    for gpu in dict.fromkeys(gpu._replace(uuid="") for gpu in answer.gpus):
        text = f"GPU: {gpu.name}, compute capability {dotted(gpu.capability)}"
        findings.append(Finding("ok", "gpu", text))
    if answer.release and not answer.gpus:
        findings.append(driver_faults.failed_init(host, 100))

    shown = {kind: plan.pieces[kind] for kind in _SHOWN if kind in plan.pieces}
    for kind, piece in shown.items():
        why = f", because {plan.reason}" if kind == "nvvm" else ""
        findings.append(Finding("ok", "library", f"{piece.name}: {piece.where}{why}"))
    if plan.assembler:
        text = f"{plan.assembler.name} assembles for the older driver: {plan.assembler.where}"
        findings.append(Finding("ok", "library", text))
    for piece, why in plan.losers:
        findings.append(Finding("note", "passed-over", f"{piece.name} {why}: {piece.where}"))
    facts = {
        "backend": "cuda" if answer.path or "nvvm" in plan.pieces else "none",
        "target": {"name": found.name, "version": found.version} if found.folder else None,
        "driver": {"path": answer.path, "version": answer.release, "cuda": _version(answer.cuda)}
        if answer.path
        else None,
        "gpus": [{"name": gpu.name, "architecture": dotted(gpu.capability)} for gpu in answer.gpus],
        "libraries": {kind: _library(piece) for kind, piece in shown.items()},
        "passed_over": [{**_library(piece), "reason": why} for piece, why in plan.losers],
    }
    return facts, [*findings, *file.findings, *decision.findings]


def _version(version: tuple[int, ...]) -> str:
    return dotted(version) if version else ""


def _library(piece: Piece) -> dict[str, str]:
    return {"path": piece.path, "version": _version(piece.version), "origin": piece.origin}
