"""Connects the backends and the neighbours to a session, and says which backend a machine has.

This module is on the import path, so each is loaded only once it is needed.
"""

from __future__ import annotations

import os
import sys

from . import _rocm
from ._core.host import Host
from ._runtime.hook import BEFORE, begun
from ._runtime.patches import Patches
from ._runtime.session import Session
from ._runtime.watchlist import NEIGHBOURS, SPAWNERS, TARGETS, find, load, target_modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

    from ._runtime.attachment import Attachment
    from ._runtime.backend import Backend
    from ._runtime.repair import Repair

SETTING = "NUMBA_BOOTSTRAP_BACKEND"
BACKENDS = ("cuda", "rocm")


def chosen(host: Host) -> str:
    """The name of the backend to serve: by the setting, the devices, then what is installed."""
    named = host.get(SETTING).lower()
    return named if named in BACKENDS else "rocm" if _is_rocm(host) else "cuda"


def for_host(host: Host) -> Backend:
    """Load the chosen backend."""
    if chosen(host) == "rocm":
        from ._rocm import backend as rocm

        return rocm
    from ._cuda import backend as cuda

    return cuda


def _is_rocm(host: Host) -> bool:
    if host.platform != "linux":
        return False
    amd, has_target = _rocm.has_device(host), _rocm.has_target(host)
    if not (amd or has_target or _rocm.has_libraries(host)):
        return False
    from . import _cuda

    if _cuda.has_device(host):
        return amd and has_target
    if has_target or _rocm.is_named(host) or (amd and _rocm.has_libraries(host)):
        return True
    return not _cuda.has_libraries(host)


def repairs(*backends: str) -> list[Repair]:
    """The repairs of these backends, and those that belong to none."""
    from ._runtime import workers
    from ._runtime.repair import backends_repairs

    own = [repair for name in backends for repair in backends_repairs(name)]
    return [*own, workers.REPAIR, *(find(f"_neighbours.{r}") for r in NEIGHBOURS.values())]


def checks(host: Host) -> list[Any]:
    """Load the files of the chosen backend's checks."""
    package = f"_{chosen(host)}"
    return [load(f"{package}.checks.{file}") for file in load(f"{package}.registry").CHECKS]


def _attach_target(to: Attachment, module: ModuleType) -> Attachment:
    from ._runtime.target import identify

    target = identify(to.host, to.package, os.path.dirname(module.__file__ or ""))
    attached: Attachment = load(f"_{target.backend}.loaded_target").attach(to, target)
    return attached


def _attach_neighbour(to: Attachment, module: ModuleType) -> Attachment:
    to.apply(find(f"_neighbours.{NEIGHBOURS[to.package]}"))
    return to


def wake_at(
    session: Session, name: str, attach: Callable[[Attachment, ModuleType], Attachment]
) -> None:
    """Call `attach` before this module executes, or now if it has.

    An import that fails or is interrupted may be tried again. Then the repairs start afresh.
    """
    imports: dict[ModuleType, Patches] = {}

    def wake(module: ModuleType, late: bool = False) -> None:
        from ._runtime.attachment import Attachment

        patches = Patches()
        # One target can pose as another.
        if module.__name__ != name or imports.setdefault(module, patches) is not patches:
            return
        for earlier in [other for other in imports if other is not module]:
            imports.pop(earlier).undo()
        session.patches.on_undo(patches.undo)
        first = session.attached[name] = Attachment(session, Host.current(), name, late, patches)
        session.check_settings(first.host)
        session.attached[name] = attach(first, module)

    session.hook.watch(name, BEFORE, lambda module, error: session.guard(wake, module))
    if begun(name):
        session.guard(wake, sys.modules[name], True)


def _wake_for_workers(session: Session, host: Host, name: str) -> None:
    """Repair a module that starts workers, from its first execution on."""
    woken: dict[str, object] = {}

    def wake() -> None:
        from ._runtime.attachment import Attachment

        attachment = Attachment(session, host, name)
        if woken.setdefault(name, attachment) is attachment:
            attachment.apply(find("_runtime.workers.REPAIR"))

    session.hook.watch(name, BEFORE, lambda module, error: session.guard(wake))
    if begun(name):
        session.guard(wake)


def _prepare(session: Session, host: Host) -> None:
    """Do what must come before any target loads."""

    def redirect(module: str) -> None:
        from ._runtime.attachment import Attachment
        from ._runtime.repair import repairs_in

        Attachment(session, Host.current(), module).apply(*repairs_in("_cuda.repairs.redirector"))

    if chosen(host) == "rocm":
        load("_rocm.planner").prepare(session, host)
    if host.get(SETTING).lower() == "rocm":
        return
    for row in TARGETS:
        if row.redirector and row.redirector not in sys.modules:
            session.hook.finding[row.module] = lambda module: session.guard(redirect, module)
    if host.windows:
        load("_cuda.repairs.windows_binding").prefer(session, host)


def watch(session: Session, host: Host) -> None:
    """Have a new session wait for each module, except those that the setting rules out."""
    session.settings[SETTING] = BACKENDS
    session.guard(_prepare, session, host)
    session.known_codes = lambda: {repair.code for repair in repairs(*BACKENDS)}
    session.ready.add("workers")
    for module in SPAWNERS:
        _wake_for_workers(session, host, module)
    named = host.get(SETTING).lower()
    for module in target_modules(named if named in BACKENDS else ""):
        wake_at(session, module, _attach_target)
    for module in NEIGHBOURS:
        wake_at(session, module, _attach_neighbour)


def find_target(host: Host, module: str = "") -> Any:
    """The installed target that this module wakes; by default, the main one."""
    return next(target for target in for_host(host).targets(host) if module in ("", target.module))


def distributions() -> list[str]:
    """Numba, and every other distribution that holds a target."""
    return list(dict.fromkeys(["numba", *(find(row.kind).distribution for row in TARGETS)]))
