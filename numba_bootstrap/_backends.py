"""The one list of backends and neighbours: what wakes each, and which backend a machine has.

This module is on the import path, so each is loaded only once it is needed.
"""

from __future__ import annotations

from . import _cuda, _rocm
from ._core.host import Host
from ._runtime import workers
from ._runtime.session import Attachment, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

    from ._runtime.backend import Backend, Check

SETTING = "NUMBA_BOOTSTRAP_BACKEND"


class Entry:
    """A backend that is yet to be loaded. `prepare` acts at the import, if it is the chosen one."""

    def __init__(
        self,
        name: str,
        modules: tuple[str, ...],
        load: Callable[[], Backend],
        prepare: Callable[[Session], None],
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


def _prepare_cuda(session: Session) -> None:
    def redirect() -> None:
        from ._cuda.repairs import redirector

        redirector.apply(Attachment(session, Host.current()))

    session.before_search("numba.cuda", redirect)
    host = Host.current()
    if host.windows:
        from ._cuda.repairs import windows_binding

        windows_binding.apply(Attachment(session, host))


def _load_rocm() -> Backend:
    from ._rocm import backend

    return backend


def _prepare_rocm(session: Session) -> None:
    from ._rocm.repairs import variables

    variables.apply(Attachment(session, Host.current()))


def _attach_numbast(to: Attachment, module: ModuleType) -> Attachment:
    from ._neighbours import numbast_parser

    numbast_parser.apply(to)
    return to


def _attach_nemo(to: Attachment, module: ModuleType) -> Attachment:
    from ._neighbours import nemo_precision

    nemo_precision.apply(to, module.__name__)
    return to


_CUDA = Entry("cuda", ("numba.cuda", "numba_cuda_mlir.numba_cuda"), _load_cuda, _prepare_cuda)
_ROCM = Entry("rocm", ("numba.roc", "numba.hip"), _load_rocm, _prepare_rocm)
BACKENDS = {entry.name: entry for entry in (_CUDA, _ROCM)}
_NEIGHBOURS = {
    "ast_canopy.api": _attach_numbast,
    "nemo.core.utils.numba_utils": _attach_nemo,
    "nemo.collections.asr.parts.numba.rnnt_loss.rnnt_pytorch": _attach_nemo,
}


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
    session.guard(lambda: chosen(host).prepare(session))
    workers.cover(session)
    named = BACKENDS.get(host.get(SETTING).lower())
    for entry in [named] if named else BACKENDS.values():
        for module in entry.modules:
            session.wake_at(module, entry.attach)
    for module, attach in _NEIGHBOURS.items():
        session.wake_at(module, attach)
