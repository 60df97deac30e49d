"""The CUDA backend. What only the commands need is imported when they ask for it."""

from __future__ import annotations

import ctypes
import os
import sys
import time
from typing import TYPE_CHECKING, Any, Callable, Iterator, Sequence

from .._core import log
from .._core.host import Host
from .._faults import Finding
from .._faults.settings import needed_repair
from .._runtime.attachment import Attachment
from .._runtime.session import Session
from . import has_device, switches
from .discovery import driver, gpus, inventory, traits
from .discovery.target import Target
from .discovery.toolkit import Scanner
from .loaded_target import Cuda, Decision, decide, gather
from .repairs import (
    architectures,
    driver_library,
    explanations,
    grid_barrier,
    kernel_cache,
    library_search,
    link_memory,
    old_settings,
    ptx_version,
    runtime_version,
)
from .targets import numba_cuda

if TYPE_CHECKING:
    from .._report import Description
    from .._runtime.backend import Check, DriverProbe, Exports
    from .._runtime.repair import Repair

_OLDEST_NUMBA = (0, 56)


def _kinds() -> Iterator[Any]:
    """The targets' files. Of those with one MODULE, the first that is installed runs."""
    yield numba_cuda
    from .targets import built_in, mlir

    yield from (built_in, mlir)


# A process loads only the repairs for its family of targets. The older family can reach the driver
# through ctypes: the built-in target, and numba-cuda before 0.21.
def _for_import(is_older: bool, seeks_old_types: bool = True) -> list[Repair]:
    """The repairs that let the target import, which are all that the simulator needs."""
    if is_older:
        from .repairs import binding_module

        return [*binding_module.REPAIRS]
    from .repairs import numpy_names

    found = [*numpy_names.REPAIRS]
    if seeks_old_types:
        from .repairs import moved_types

        found += moved_types.REPAIRS
    return [*found, runtime_version.AT_IMPORT]


def _for_gpu(is_older: bool, windows: bool) -> list[Repair]:
    """The others. Of two that wrap one function, the later is called first."""
    modules = [old_settings, driver_library, library_search, architectures]
    if is_older:
        from .repairs import (
            assembler,
            device_ids,
            driver_symbols,
            libdevice_check,
            min_max,
            missing_members,
        )

        modules += [
            driver_symbols,
            assembler,
            libdevice_check,
            device_ids,
            missing_members,
            min_max,
        ]
    else:
        from .repairs import foreign_iterators

        modules.append(foreign_iterators)
    modules += [ptx_version, kernel_cache, link_memory]
    if windows:
        from .repairs import ansi_paths

        modules.append(ansi_paths)
    modules.append(grid_barrier)  # it knows cudadevrt by the name that `ansi_paths` may shorten
    own = [repair for module in modules for repair in module.REPAIRS]
    return [runtime_version.AT_COMPILE, *own, *explanations.REPAIRS]


def all_repairs() -> list[Repair]:
    """For any target, on any system."""
    from .repairs import redirector, windows_binding

    found = [redirector.REPAIR, windows_binding.IN_CHILDREN]
    for is_older in (False, True):
        found += [*_for_import(is_older), *_for_gpu(is_older, windows=True)]
    return list(dict.fromkeys(found))


def checks() -> Sequence[Check]:
    """What only `doctor` looks at."""
    from .checks import builds, imports, profiler, wsl

    return (wsl.check, imports.check, builds.check, profiler.check)


def attach(to: Attachment, module: Any) -> Cuda:
    """Put the repairs in place for the target that this module is."""
    folder = os.path.dirname(module.__file__ or "")
    kind = next(kind for kind in _kinds() if module.__name__ == kind.MODULE and kind.owns(folder))
    cuda = Cuda(to, kind.read(to.host, folder))
    log.debug("target: %s", cuda.target)
    if cuda.target.name == traits.BUILT_IN and () < cuda.target.numba < _OLDEST_NUMBA:
        why = f"{cuda.label} is older than any release that it knows"
        to.session.incompatible.update(dict.fromkeys((r.code for r in all_repairs()), why))
        return cuda
    if not cuda.target.recognised and getattr(sys, "frozen", False):
        from .._faults.packages import FROZEN

        to.session.record([FROZEN.seen()])
    real = not getattr(cuda.config, "ENABLE_CUDASIM", switches(to.host)["NUMBA_ENABLE_CUDASIM"])
    if real and not cuda.is_switched_off:
        cuda.check_settings()
    is_older = bool(cuda.target.release.has(traits.HAS_CTYPES))
    first = _for_import(is_older, bool(cuda.target.release.has(traits.SEEKS_OLD_TYPES)))
    cuda.apply(*first, *(_for_gpu(is_older, to.host.windows) if real else ()))
    if real and cuda.loaded_nvvm():
        cuda.decision()  # no search will come that would make us look, and warn
    return cuda


def _installed(host: Host) -> list[Target]:
    """The targets that a program can import, `numba.cuda` first. With none, one that says so."""
    from .targets import built_in

    running = {kind.MODULE: kind for kind in reversed([*_kinds()]) if kind.installed(host)}
    kinds = [kind for kind in _kinds() if kind in running.values()] or [built_in]
    return [kind.read(host, kind.installed(host)) for kind in kinds]


def targets(host: Host) -> list[str]:
    """The modules of the installed targets."""
    return list(dict.fromkeys(k.MODULE for k in _kinds() if k.installed(host))) or ["numba.cuda"]


def _decision(
    session: Session | None, host: Host, probed: DriverProbe | None = None
) -> tuple[Decision, driver.DriverFile]:
    """The decision in force, or the one that will be made when the first target loads."""
    attached = (session.attached.get(kind.MODULE) for kind in _kinds() if session)
    cuda = next(filter(None, attached), None)
    decision = cuda.informed() if isinstance(cuda, Cuda) else None
    if isinstance(cuda, Cuda) and decision:
        return decision, cuda.driver
    target = cuda.target if isinstance(cuda, Cuda) else _installed(host)[0]
    file = driver.find(host, versioned_first=target.uses_bindings)
    if probed is None and not gpus.is_all_declared(host):
        file = driver.settled(host, file, target.uses_bindings)
        answer = gpus.completed(host, gpus.ask(file.path))
    elif probed and "driver" in probed.answers:
        answer = gpus.from_json(probed.answers["driver"])
    else:
        answer = gpus.Driver()
    facts = gather(host, target, answer, session)
    for piece in inventory.torchs(host, Scanner(host)):  # the program may well import torch
        facts = facts._replace(inventory=inventory.holding(facts.inventory, piece.path))
    return decide(host, facts), file


def describe(session: Session | None, host: Host, probed: DriverProbe | None) -> Description:
    """What is installed and chosen."""
    from .commands import description

    decision, file = _decision(session, host, probed)
    others = []
    # A program that uses one target is not held up by another; `doctor` examines them all.
    if probed is not None and len(targets(host)) > 1:
        for target in _installed(host):
            if target.package != decision.facts.target.package:
                facts = gather(host, target, decision.facts.driver, session)
                others.append(decide(host, facts))
    described = description.of(decision, file, probed, session, others)
    if session and session.disabled and probed is None:
        target = decision.facts.target
        cuda = Cuda(Attachment(session, host, target.package), target)
        missed = [r.code for r in all_repairs() if r.code in session.disabled and cuda.needs(r)]
        session.record(needed_repair(code, "") for code in missed)
    return described


def exports(session: Session | None, host: Host, build: bool) -> Exports:
    """The variables that lead other programs to the same choice."""
    from .commands.exports import to_variables

    return to_variables(*_decision(session, host), build)


def has_driver(host: Host) -> bool:
    """Whether there may be a driver to probe."""
    return not gpus.is_all_declared(host) and (has_device(host) or bool(driver.find(host).path))


def probe_driver(host: Host) -> Iterator[dict[str, Any]]:
    """What the driver says unstarted, the result of cuInit, and what it says after that."""
    versioned_first = _installed(host)[0].uses_bindings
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


def trial(host: Host, module: str, may_launch: Callable[[], bool]) -> Iterator[str | Finding]:
    """The steps of a small program on this target."""
    from .commands.trial_program import steps

    return steps(host, module, may_launch)
