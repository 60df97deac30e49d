"""The state of one `install()`: the hook, what has been changed, and what there is to say.

This module is on the import path. It imports the rest of the package only when a target loads.
"""

from __future__ import annotations

import os
import sys

from .. import _backends as _backend
from .._core import log as _log
from .._core.host import Host, clean
from .hook import ImportHook
from .patches import Patches
from .variables import Variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import ModuleType
    from typing import Any, TypeVar

    from .._core.findings import Finding

    T = TypeVar("T")

# The module whose import wakes us, and the adapter in `_targets` that then takes over.
_TARGETS = {
    "numba.cuda": "_cuda.attachment",
    "numba.roc": "_rocm.targets.roc",
    "numba.hip": "_rocm.targets.hip",
    "ast_canopy.api": "_neighbours.numbast",
}
_NO = ("off", "0", "false", "no")
_YES = ("on", "1", "true", "yes")
_SETTINGS = {
    "NUMBA_BOOTSTRAP": ("strict",) + _YES + _NO,
    "NUMBA_BOOTSTRAP_BACKEND": _backend.BACKENDS,
    "NUMBA_BOOTSTRAP_DEBUG": _YES + _NO,
}

_current: dict[str, Session] = {}  # a dict, since `setdefault` settles a race without a lock


class Session:
    """Everything between `install()` and `uninstall()`."""

    def __init__(self) -> None:
        self.strict = False
        self.hook = ImportHook()
        self.patches = Patches()
        self.variables = Variables()
        self.repairs: dict[str, str] = {}
        self.findings: dict[str, Finding] = {}
        self.targets: dict[str, Any] = {}
        self._said: dict[str, object] = {}
        self._loaded = False

    def guard(self, action: Callable[..., T], *args: Any) -> T | None:
        """Run our own code where the user's is running. A bug becomes one warning."""
        try:
            return action(*args)
        except Exception as error:
            from .._core.findings import internal_error

            self.record([internal_error(error)])
            return None

    def before(self, name: str, callback: Callable[[ModuleType], object]) -> None:
        """Call back before a module executes."""
        self.hook.watch(name, "before", lambda module: self.guard(callback, module))

    def after(self, name: str, callback: Callable[[ModuleType], object]) -> None:
        """Call back once a module has executed, which may be now."""
        self.hook.watch(name, "after", lambda module: self.guard(callback, module))
        if sys.modules.get(name) is not None:
            __import__(name)  # waits, if another thread is still executing it
            self.guard(callback, sys.modules[name])

    def mended(self, name: str, what: str) -> None:
        """Note a repair that is now in force."""
        _log.debug("repair %s: %s", name, what)
        self.repairs[name] = what

    def record(self, findings: Iterable[Finding]) -> None:
        """Keep findings for `status()`, and warn of each once, when a target has loaded."""
        for finding in findings:
            self.findings.setdefault(finding.text, finding)
        for finding in list(self.findings.values()) if self._loaded else ():
            token = object()
            if finding.level == "warning" and self._said.setdefault(finding.text, token) is token:
                finding.warn()

    def check_settings(self, host: Host) -> None:
        """Record those of our own settings that have no meaning."""
        from .._core.findings import invalid_setting

        self.record(
            invalid_setting(host, name, f"it takes one of {', '.join(valid)}")
            for name, valid in _SETTINGS.items()
            if host.get(name).lower() not in ("", *valid)
        )

    def _begin(self, host: Host) -> None:
        self.guard(self._set_variables, host)
        sys.meta_path.insert(0, self.hook)
        self.hook.finding["numba.cuda"] = lambda: self.guard(self._choose_cuda_target)
        chosen = host.get("NUMBA_BOOTSTRAP_BACKEND").lower()
        for name, adapter in _TARGETS.items():
            if chosen in _backend.BACKENDS and (chosen == "rocm") != ("_rocm" in adapter):
                continue
            self.before(name, self._attach)
            if sys.modules.get(name) is not None:
                self.guard(self._attach, sys.modules[name], True)

    def _set_variables(self, host: Host) -> None:
        self.variables.drop_inherited()
        if _backend.wants_rocm(host):
            from .._rocm.backend import set_variables

            set_variables(self, Host.current())
        elif host.windows and "numba.cuda" not in sys.modules:
            from .._cuda.repairs.windows_binding import apply

            apply(self, Host.current())

    def _choose_cuda_target(self) -> None:
        from .._cuda.repairs.redirector import apply

        apply(self, Host.current())

    def _attach(self, module: ModuleType, late: bool = False) -> None:
        adapter = _TARGETS.get(module.__name__)  # numba.hip can pose as numba.cuda
        if adapter is None or adapter in self.targets:
            return
        self.targets[adapter] = None
        self._loaded = True
        name = f"numba_bootstrap.{adapter}"
        __import__(name)
        host = Host.current()
        self.check_settings(host)
        self.targets[adapter] = sys.modules[name].attach(self, host, module, late)


def current() -> Session | None:
    """The session in force, if there is one."""
    return _current.get("session")


def mode() -> str:
    """The value of NUMBA_BOOTSTRAP."""
    return clean(os.environ.get("NUMBA_BOOTSTRAP", "")).lower()


def start() -> Session | None:
    """Start a session unless there is one. Gives None under NUMBA_BOOTSTRAP=off."""
    if mode() in _NO:
        return None
    host = Host.current()
    if host.get("NUMBA_BOOTSTRAP_DEBUG").lower() in _YES:
        _log.enable()
    new = Session()
    session = _current.setdefault("session", new)
    if session is new:
        session._begin(host)
    return session


def stop() -> None:
    """End the session, and take back all that it changed."""
    session = _current.pop("session", None)
    if session is not None:
        session.hook.remove()
        session.patches.undo()
        session.variables.undo()


def started_as_command() -> bool:
    """Whether the package is being imported in order to run its own command line."""
    if os.path.basename(sys.argv[0] if sys.argv else "").startswith("numba-bootstrap"):
        return True
    frame: Any = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == "_run_module_as_main":
            return bool(frame.f_locals["mod_name"].partition(".")[0] == "numba_bootstrap")
        frame = frame.f_back
    return False
