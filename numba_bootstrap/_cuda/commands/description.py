"""Turns a CUDA plan into a report."""

from __future__ import annotations

from typing import Iterator

from ..._core import packages
from ..._core.host import WSL_DEVICE, Host
from ..._core.versions import dotted, numbers
from ..._faults import Finding, Install, Level
from ..._faults.driver import DRIVER_BROKEN, DRIVER_TOO_OLD, NO_DXG, NVML_SILENT
from ..._faults.packages import NO_BINDINGS, NUMBA_MISSING
from ..._faults.settings import SWITCHED_OFF, UNKNOWN_TARGET
from ..._install.installers import with_command
from ..._report import ASSUMED, IMPORTS, LIBRARY, PASSED_OVER, Library, Report
from ..._runtime.backend import DriverProbe
from ..._runtime.session import Session
from .. import planner, switches
from ..discovery import binding, declared, releases, traits
from ..discovery.driver import DriverFile
from ..discovery.facts import Facts
from ..discovery.kinds import Kind
from ..discovery.toolkit import Piece
from ..plan import driver_advice, to_install
from ..plan.choice import Plan
from ..plan.verdict import outgrown, refused_architecture

_SHOWN = (Kind.NVVM, Kind.LIBDEVICE, Kind.CUDART, Kind.NVRTC, Kind.NVJITLINK, Kind.CUDADEVRT)


def describe_plan(
    plan: Plan,
    file: DriverFile,
    probed: DriverProbe | None,
    session: Session | None,
    others: list[Plan],
) -> Report:
    """The facts and findings of a plan. `others` has those of the further targets."""
    facts = plan.facts
    target, answer = facts.target, facts.driver
    shown = [plan.pieces[kind] for kind in _SHOWN if kind in plan.pieces]
    findings = [_target(plan), *_switches(plan.facts.host)]
    findings += _driver(facts, file, probed or DriverProbe())
    for piece in shown:
        why = f", because {plan.reason}" if piece.kind == Kind.NVVM and plan.reason else ""
        findings.append(Finding(Level.OK, LIBRARY, f"{piece.name}: {piece.where}{why}"))
    if plan.assembler:
        text = f"{plan.assembler.name} assembles for the older driver: {plan.assembler.where}"
        findings.append(Finding(Level.OK, LIBRARY, text))
    for piece, why in plan.not_chosen:
        findings.append(Finding(Level.NOTE, PASSED_OVER, f"{piece.name} {why}: {piece.where}"))
    if session and session.variables.values.get(binding.VARIABLE) == "1":
        text = f"Numba reaches the driver through cuda-python. Set {binding.VARIABLE}=0 to opt out."
        findings.append(Finding(Level.NOTE, "binding", text))

    runtimes = (Kind.NVRTC,) if target.needs_nvrtc else (Kind.CUDART, Kind.NVVM)
    driver = {"path": answer.path, "version": answer.release, "cuda": dotted(answer.cuda, "")}
    return Report(
        noted=(
            *findings,
            *file.findings,
            *(with_command(plan.facts.host, finding) for finding in _foreseen(plan)),
            *planner.findings(plan),
            *_assumed(plan),
            *_others(others, plan),
        ),
        backend="cuda" if answer.path or answer.declared or Kind.NVVM in plan.pieces else "none",
        target={"name": target.name, "version": target.version} if target.folder else None,
        driver=driver if answer.path or answer.cuda else None,
        gpus=tuple((gpu.name, dotted(gpu.capability)) for gpu in answer.gpus),
        libraries={piece.kind: _library(piece) for piece in shown},
        passed_over=tuple((_library(piece), why) for piece, why in plan.not_chosen),
        installed=tuple(map(_library, facts.found)),
        runtime=next((plan.pieces[kind].version for kind in runtimes if kind in plan.pieces), ()),
        folder=target.folder,
        imports=IMPORTS + (("cuda",) if target.uses_bindings else ()),
        works_stock=plan.is_stock(Kind.NVVM) and plan.is_stock(Kind.LIBDEVICE),
        plan=plan,
    )


def _foreseen(plan: Plan) -> Iterator[Finding]:
    """The faults that stop kernels whichever toolkit is chosen."""
    host, facts = plan.facts.host, plan.facts
    target, forced = facts.target, numbers(host.get("NUMBA_FORCE_CUDA_CC"))[:2]
    if finding := outgrown(target):
        yield finding
    if target.folder and not target.has(traits.HAS_CTYPES):
        lacking = [f"cuda-{name}" for name in ("bindings", "core") if not _has_nvidias(host, name)]
        if lacking:
            text = f"{target.label} does not import without {' and '.join(lacking)}."
            yield NO_BINDINGS.seen(text)
    if len(forced) == 2 and (finding := refused_architecture(plan, forced)):
        yield finding
    if host.wsl and not (host.has(WSL_DEVICE) or facts.machine.is_cut_off or facts.driver.declared):
        yield NO_DXG.seen()


def _has_nvidias(host: Host, name: str) -> bool:
    """An editable install has only its record here, and a vendored copy has none."""
    return bool(host.locate(f"cuda/{name}") or packages.versions(host.path, f"cuda-{name}"))


def _assumed(plan: Plan) -> Iterator[Finding]:
    """With no driver here, say which drivers and GPUs the proposed install serves."""
    facts = plan.facts
    if facts.driver.cuda or not any(finding.install for finding in planner.findings(plan)):
        return
    moves = Kind.NVVM not in plan.pieces or planner.first_fault(plan)
    cuda = to_install.release(facts, plan.nvjitlink) if moves else plan.version(Kind.NVVM)
    if not releases.is_listed(cuda):
        return
    oldest = (cuda[0], 0) if moves and to_install.brings_linker(facts, cuda) else cuda
    branch = min(b for b, accepted in releases.DRIVERS.items() if accepted >= oldest)
    known = releases.listed(cuda).capabilities
    text = f"No driver is in sight. The install is of CUDA {dotted(cuda)}, which assumes driver "
    text += (
        f"{branch} or later, and compute capability {dotted(min(known))} to {dotted(max(known))}."
    )
    fix = "for another machine, pass --machine GPU@DRIVER, or --driver and --gpu"
    yield Finding(Level.NOTE, ASSUMED, text, fix=fix)


def _others(others: list[Plan], main: Plan) -> Iterator[Finding]:
    """Each further target, and what is wrong with it alone."""
    for other in others:
        label, nvvm = other.facts.target.label, other.pieces.get(Kind.NVVM)
        yield Finding(
            Level.OK,
            other.facts.target.tag,
            f"Target: {label}, with {nvvm.name if nvvm else 'no libNVVM'}",
        )
        for finding in planner.findings(other):
            if finding.level != Level.NOTE and finding not in planner.findings(main):
                yield finding._replace(text=f"For {label}: {finding.text}")


def _library(piece: Piece) -> Library:
    return Library(piece.kind, piece.name, piece.path, piece.version, piece.origin)


def _target(plan: Plan) -> Finding:
    target = plan.facts.target
    if not target.folder:
        return with_command(plan.facts.host, NUMBA_MISSING.seen(install=Install(("numba",))))
    if not target.recognised:
        text = f"{target.label} is not laid out as expected, so Numba chooses its libraries."
        return UNKNOWN_TARGET.seen(text, target.folder)
    return Finding(Level.OK, "target", f"Target: {target.label}")


def _switches(host: Host) -> Iterator[Finding]:
    for name, on in switches(host).items():
        if on:
            text = f"{name}={host.get(name)} keeps Numba off the GPU."
            yield SWITCHED_OFF.seen(text, fix=f"unset {name}")


def _driver(facts: Facts, file: DriverFile, probed: DriverProbe) -> Iterator[Finding]:
    answer, name, result = facts.driver, facts.driver_name, probed.answers.get("cuInit")
    if answer.declared and not answer.path:
        text = f"Declared: {name}" if answer.cuda else "No driver is declared, so any may be there."
        yield Finding(Level.OK if answer.cuda else Level.NOTE, "declared", text)
        if declared.is_guessed(answer):
            text = (
                f"That CUDA version is a guess: our table ends at driver {max(releases.DRIVERS)}."
            )
            fix = "declare the CUDA version that `nvidia-smi` shows there, as in 13.6"
            yield Finding(Level.NOTE, "declared", text, fix=fix)
    elif answer.path and not answer.error:
        yield Finding(Level.OK, "driver", f"{name[0].upper()}{name[1:]}: {answer.path}")
    elif answer.error or not (probed.failure or file.path):  # else it was there, and was not asked
        yield driver_advice.missing_driver(facts.machine, file, answer.error)
    for gpu in answer.gpus:
        text = f"GPU: {gpu.name}, compute capability {dotted(gpu.capability)}"
        yield Finding(Level.OK, "gpu", text)
        needed = releases.first_driver(gpu.capability)
        if answer.declared and () < (gpu.driver or answer.cuda) < needed:
            own = f"its own is for {dotted(gpu.driver)}" if gpu.driver else f"this is {name}"
            text = f"The {gpu.name} needs a driver for CUDA {dotted(needed)}, and {own}."
            yield DRIVER_TOO_OLD.seen(text)
    if probed.answers.get("nvml_hung"):
        yield NVML_SILENT.seen()
    if probed.failure:
        text, slow = (
            f"The driver does not start: {probed.failure}",
            "if it is only slow, pass --timeout",
        )
        yield driver_advice.here(facts.machine, DRIVER_BROKEN).seen(
            text, file.path, alternative=slow if probed.hung else ""
        )
    elif result:
        yield driver_advice.failed_init(facts.machine, result)
    elif answer.counted and not answer.gpus and not answer.declared:
        yield driver_advice.none_listed(facts.machine)
