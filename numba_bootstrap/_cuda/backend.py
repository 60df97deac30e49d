"""The CUDA backend. What only the commands need is imported when they ask for it."""

from __future__ import annotations

import ctypes
import sys
import time
from typing import TYPE_CHECKING, Any, Callable, Iterator

from .._core import log
from .._core.host import Host
from .._faults import Finding
from .._faults.settings import needed_repair
from .._runtime.attachment import Attachment
from .._runtime.session import Session
from .._runtime.target import identify, installed
from .._runtime.watchlist import load, target_modules
from . import has_device, registry
from .discovery import driver, gpus, inventory
from .discovery.target import CudaTarget
from .discovery.toolkit import Scanner
from .loaded_target import Cuda
from .plan.choice import Plan
from .planner import make_plan, under_rules

if TYPE_CHECKING:
    from .._report import Report
    from .._runtime.backend import DriverProbe, Exports
    from .._runtime.repair import Repair


def all_repairs() -> list[Repair]:
    """For any target, on any system."""
    return [repair for row in registry.REPAIRS for repair in row.load()]


def repairs_for(cuda: Cuda) -> list[Repair]:
    """Load the files whose rows apply to this target, and return their repairs."""
    stages = [registry.ALWAYS]
    if not cuda.is_simulated:
        stages += [registry.GPU, registry.WINDOWS] if cuda.host.windows else [registry.GPU]
    rows = [row for row in registry.REPAIRS if row.when in stages]
    rows = [row for row in rows if not row.trait or cuda.target.has(row.trait) is not False]
    return [repair for row in rows for repair in row.load()]


def checks() -> list[Any]:
    """The modules whose `check` only `doctor` runs."""
    return [load(f"_cuda.checks.{file}") for file in registry.CHECKS]


def attach(to: Attachment, target: CudaTarget) -> Cuda:
    """Put the repairs in place for a target that is loading."""
    cuda = Cuda(to, target)
    log.debug("target: %s, in %s", target.label, target.folder)
    if () < target.numba < target.oldest_numba:
        why = f"{cuda.label} is older than any release that it knows"
        to.session.incompatible.update(dict.fromkeys((r.code for r in all_repairs()), why))
        return cuda
    if not target.recognised and getattr(sys, "frozen", False):
        from .._faults.packages import FROZEN

        to.session.record([FROZEN.seen()])
    if not (cuda.is_simulated or cuda.is_switched_off):
        to.session.record([*cuda.driver.findings, *cuda.planner.check_settings()])
    cuda.apply(*repairs_for(cuda))
    if not cuda.is_simulated and cuda.early_nvvm():
        cuda.plan()  # no search will come that would make us look, and warn
    return cuda


def targets(host: Host) -> list[CudaTarget]:
    """The installed targets, the main one first. With none, one that has no folder."""
    return list(installed(host, "cuda")) or [identify(host, target_modules("cuda")[0], "")]


def _plan(
    session: Session | None, host: Host, probed: DriverProbe | None = None
) -> tuple[Plan, driver.DriverFile]:
    """The plan in force, or the one that will be made when the first target loads."""
    attached = (session.attached.get(module) for module in target_modules("cuda") if session)
    cuda = next((to for to in attached if isinstance(to, Cuda)), None)
    if cuda and (plan := cuda.planner.with_gpus()):
        return plan, cuda.driver
    target = cuda.target if cuda else targets(host)[0]
    file = driver.find(host, versioned_first=target.uses_bindings)
    if probed is None and not gpus.is_all_declared(host):
        file = driver.settled(host, file, target.uses_bindings)
        answer = gpus.completed(host, gpus.ask(file.path))
    elif probed and "driver" in probed.answers:
        answer = gpus.from_json(probed.answers["driver"])
    else:
        answer = gpus.Driver()
    facts = under_rules(session, inventory.discover(host, target, answer))
    for piece in inventory.torch_libraries(host, Scanner(host)):  # the program may well import it
        facts = inventory.with_loaded_linker(facts, piece.path)
    return make_plan(facts), file


def describe(session: Session | None, host: Host, probed: DriverProbe | None) -> Report:
    """What is installed and chosen."""
    from .commands.description import describe_plan

    plan, file = _plan(session, host, probed)
    main = plan.facts.target
    # A program that uses one target is not held up by another; `doctor` examines them all.
    others = [
        make_plan(under_rules(session, inventory.discover(host, target, plan.facts.driver)))
        for target in (targets(host) if probed else ())
        if target.module != main.module
    ]
    if session and session.disabled and probed is None:
        cuda = Cuda(Attachment(session, host, main.module), main)
        missed = [r.code for r in all_repairs() if r.code in session.disabled and cuda.needs(r)]
        session.record(needed_repair(code, "") for code in missed)
    return describe_plan(plan, file, probed, session, others)


def exports(session: Session | None, host: Host, build: bool) -> Exports:
    """The variables that lead other programs to the same choice."""
    from .commands.exports import to_variables

    return to_variables(*_plan(session, host), build)


def has_driver(host: Host) -> bool:
    """Whether there may be a driver to probe."""
    return not gpus.is_all_declared(host) and (has_device(host) or bool(driver.find(host).path))


def probe_driver(host: Host) -> Iterator[dict[str, Any]]:
    """What the driver says unstarted, the result of cuInit, and what it says after that."""
    versioned_first = targets(host)[0].uses_bindings
    path = driver.settled(host, driver.find(host, versioned_first), versioned_first).path
    answer = gpus.ask(path)
    yield {"driver": answer, "allow": gpus.NVML_SECONDS + 2}
    if path and not answer.error:
        start = time.monotonic()
        answer = gpus.completed(host, answer)
        yield {"driver": answer, "nvml_hung": time.monotonic() - start >= gpus.NVML_SECONDS}
        yield {"cuInit": ctypes.CDLL(path).cuInit(0)}
        yield {"driver": gpus.completed(host, gpus.ask(path))}


def can_launch(host: Host, probed: DriverProbe) -> bool:
    """Where the driver starts, and the question is about this machine."""
    return probed.answers.get("cuInit") == 0 and gpus.DECLARED not in host.environ


def trial(
    host: Host, target: CudaTarget, may_launch: Callable[[], bool]
) -> Iterator[str | Finding]:
    """The steps of a small program on this target."""
    from .commands.trial_program import steps

    return steps(host, target, may_launch)
