"""The one list of backends and neighbours: what wakes each, and which backend a machine has.

This module is on the import path, so each is loaded only once it is needed.
"""

from __future__ import annotations

import sys

from . import _cuda, _rocm
from ._core.host import Host
from ._runtime import workers
from ._runtime.attachment import Attachment, wake_at
from ._runtime.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

    from ._runtime.backend import Backend, Check
    from ._runtime.repair import Repair

SETTING = "NUMBA_BOOTSTRAP_BACKEND"


class Entry:
    """A backend that is yet to be loaded. `prepare` acts at the import, if it is the chosen one."""

    def __init__(
        self,
        name: str,
        modules: tuple[str, ...],
        load: Callable[[], Backend],
        prepare: Callable[[Session, Host], None],
    ) -> None:
        self.name = name
        self.modules = modules
        self.load = load
        self.prepare = prepare

    def attach(self, to: Attachment, module: ModuleType) -> Attachment:
        """Load the backend, and hand it one of its modules."""
        return self.load().attach(to, module)


def _load_cuda() -> Backend:
    from ._cuda import backend

    return backend


def _prepare_cuda(session: Session, host: Host) -> None:
    def redirect() -> None:
        if _cuda.REDIRECTOR not in sys.modules:
            from ._cuda.repairs import redirector

            Attachment(session, Host.current(), "numba.cuda").apply(redirector.REPAIR)

    session.hook.finding["numba.cuda"] = lambda: session.guard(redirect)
    if host.windows:
        from ._cuda.repairs import windows_binding

        windows_binding.prefer(session, host)


def _load_rocm() -> Backend:
    from ._rocm import backend

    return backend


def _prepare_rocm(session: Session, host: Host) -> None:
    from ._rocm import startup

    startup.prepare(session, host)


def _neighbours_repairs() -> dict[str, Repair]:
    from ._neighbours import nemo_precision, numbast_parser

    repairs = (numbast_parser.REPAIR, nemo_precision.OUR_VARIABLE, nemo_precision.UPCAST)
    return dict(zip(_NEIGHBOURS, repairs))


def _attach_neighbour(to: Attachment, module: ModuleType) -> Attachment:
    to.apply(_neighbours_repairs()[to.package])
    return to


_CUDA = Entry("cuda", ("numba.cuda", "numba_cuda_mlir.numba_cuda"), _load_cuda, _prepare_cuda)
_ROCM = Entry("rocm", ("numba.roc", "numba.hip"), _load_rocm, _prepare_rocm)
BACKENDS = {entry.name: entry for entry in (_CUDA, _ROCM)}
_NEIGHBOURS = (
    "ast_canopy",
    "nemo.core.utils.numba_utils",
    "nemo.collections.asr.parts.numba.rnnt_loss.rnnt_pytorch",
)


def repairs(*entries: Entry) -> list[Repair]:
    """The repairs of these backends, and those that belong to none."""
    own = [repair for entry in entries for repair in entry.load().all_repairs()]
    return [*own, workers.REPAIR, *_neighbours_repairs().values()]


def neighbours_checks() -> list[Check]:
    """What `doctor` looks at in the packages that use a target."""
    from ._neighbours import nemo, numbast, torch

    return [torch.check, nemo.check, numbast.check]


def target_modules() -> list[str]:
    """The modules that a program imports in order to use a GPU."""
    return [module for entry in BACKENDS.values() for module in entry.modules]


def chosen(host: Host) -> Entry:
    """The backend to serve: by the setting, the devices, then what is installed."""
    return BACKENDS.get(host.get(SETTING).lower()) or (_ROCM if _is_rocm(host) else _CUDA)


def _is_rocm(host: Host) -> bool:
    if host.platform != "linux":
        return False
    nvidia, amd = _cuda.has_device(host), _rocm.has_device(host)
    if nvidia:
        return amd and bool(_rocm.installed_targets(host))
    if _rocm.installed_targets(host):
        return True
    if _rocm.has_libraries(host):
        return amd or not _cuda.has_libraries(host)
    return amd and not _cuda.has_libraries(host)


def watch(session: Session, host: Host) -> None:
    """Have a new session wait for each module, except those that the setting rules out."""
    session.settings[SETTING] = tuple(BACKENDS)
    session.guard(lambda: chosen(host).prepare(session, host))
    session.known_codes = lambda: {repair.code for repair in repairs(*BACKENDS.values())}
    for module in workers.SPAWNERS:
        Attachment(session, host, module).apply(workers.REPAIR)
    named = BACKENDS.get(host.get(SETTING).lower())
    for entry in [named] if named else BACKENDS.values():
        for module in entry.modules:
            wake_at(session, module, entry.attach)
    for module in _NEIGHBOURS:
        wake_at(session, module, _attach_neighbour)
