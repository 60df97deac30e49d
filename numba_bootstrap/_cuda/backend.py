"""CUDA's side of `_runtime/backend.py`, for `status()` and the commands."""

from __future__ import annotations

import ctypes
import time
from typing import Any, Iterator

from .._core.host import Host
from .._faults.settings import needed_repair
from .._report import Report
from .._runtime.attachment import Attachment
from .._runtime.backend import DriverProbe, Exports
from .._runtime.repair import backends_repairs
from .._runtime.session import Session
from .._runtime.target import identify, installed
from .._runtime.watchlist import target_modules
from . import has_device
from .commands import trial_program
from .commands.description import describe_plan
from .commands.exports import to_variables
from .discovery import driver, gpus, inventory
from .discovery.target import CudaTarget
from .discovery.toolkit import Scanner
from .loaded_target import Cuda
from .plan.choice import Plan
from .planner import make_plan, under_rules

trial = trial_program.steps


def targets(host: Host) -> list[CudaTarget]:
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
        disabled = (r for r in backends_repairs("cuda") if r.code in session.disabled)
        session.record(needed_repair(r.code, "") for r in disabled if cuda.needs(r))
    return describe_plan(plan, file, probed, session, others)


def exports(session: Session | None, host: Host, build: bool) -> Exports:
    return to_variables(*_plan(session, host), build)


def probe_driver(host: Host) -> Iterator[dict[str, Any]] | None:
    if gpus.is_all_declared(host) or not (has_device(host) or driver.find(host).path):
        return None
    return _ask_driver(host)


def _ask_driver(host: Host) -> Iterator[dict[str, Any]]:
    """What the driver says unstarted, the result of cuInit, and what it says after that."""
    versioned_first = targets(host)[0].uses_bindings
    path = driver.settled(host, driver.find(host, versioned_first), versioned_first).path
    answer = gpus.ask(path)
    yield {"driver": answer, "allow": gpus.NVML_SECONDS + 2}
    if path and not answer.error:
        start = time.monotonic()
        answer = gpus.completed(host, answer)
        yield {"driver": answer, "nvml_hung": time.monotonic() - start >= gpus.NVML_SECONDS}
        result = ctypes.CDLL(path).cuInit(0)
        yield {"cuInit": result, "can_launch": result == 0 and gpus.DECLARED not in host.environ}
        yield {"driver": gpus.completed(host, gpus.ask(path))}
