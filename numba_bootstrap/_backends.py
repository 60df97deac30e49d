"""Connects the backends and the neighbours to a session, and says which backend a machine has.

This module is on the import path, so each is loaded only once it is needed.
"""

from __future__ import annotations

import os

from . import _cuda, _rocm
from ._core.host import Host
from ._runtime import workers
from ._runtime.attachment import Attachment, wake_at
from ._runtime.repair import Repair, repairs_in
from ._runtime.session import Session
from ._runtime.watchlist import NEIGHBOURS, TARGETS, target_modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

    from ._runtime.backend import Backend

SETTING = "NUMBA_BOOTSTRAP_BACKEND"
BACKENDS = {"cuda": _cuda.prepare, "rocm": _rocm.prepare}  # what the chosen one does at the import


def load(name: str) -> Backend:
    """The backend of this name."""
    if name == "rocm":
        from ._rocm import backend as rocm

        return rocm
    from ._cuda import backend as cuda

    return cuda


def chosen(host: Host) -> str:
    """The name of the backend to serve: by the setting, the devices, then what is installed."""
    named = host.get(SETTING).lower()
    return named if named in BACKENDS else "rocm" if _is_rocm(host) else "cuda"


def for_host(host: Host) -> Backend:
    """The chosen backend, loaded."""
    return load(chosen(host))


def _is_rocm(host: Host) -> bool:
    if host.platform != "linux":
        return False
    nvidia, amd = _cuda.has_device(host), _rocm.has_device(host)
    if nvidia:
        return amd and _rocm.has_target(host)
    if _rocm.has_target(host):
        return True
    if _rocm.has_libraries(host):
        return amd or not _cuda.has_libraries(host)
    return amd and not _cuda.has_libraries(host)


def repairs(*backends: str) -> list[Repair]:
    """The repairs of these backends, and those that belong to none."""
    own = [repair for name in backends for repair in load(name).all_repairs()]
    return [*own, workers.REPAIR, *(r for file in NEIGHBOURS.values() for r in repairs_in(file))]


def _attach_target(to: Attachment, module: ModuleType) -> Attachment:
    from ._runtime.target import identify

    backend = load(next(row.backend for row in TARGETS if row.module == to.package))
    return backend.attach(to, identify(to.host, to.package, os.path.dirname(module.__file__ or "")))


def _attach_neighbour(to: Attachment, module: ModuleType) -> Attachment:
    to.apply(*repairs_in(NEIGHBOURS[to.package]))
    return to


def watch(session: Session, host: Host) -> None:
    """Have a new session wait for each module, except those that the setting rules out."""
    session.settings[SETTING] = tuple(BACKENDS)
    session.guard(lambda: BACKENDS[chosen(host)](session, host))
    session.known_codes = lambda: {repair.code for repair in repairs(*BACKENDS)}
    for module in workers.SPAWNERS:
        Attachment(session, host, module).apply(workers.REPAIR)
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
    from ._runtime.target import kind_of

    return list(dict.fromkeys(["numba", *(kind_of(row).distribution for row in TARGETS)]))
