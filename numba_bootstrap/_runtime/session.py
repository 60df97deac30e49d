"""The state of one `install()`: the hook, what has been changed, and what there is to say.

This module is on the import path. It imports the rest of the package only when a target loads.
"""

from __future__ import annotations

import os
import sys

from .._core.errors import BootstrapError
from .._core.host import NO, YES, Host, boolean, clean
from .environment import Variables
from .hook import ImportHook
from .locks import TimedLock
from .patches import Patches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    from .._faults import Finding

    T = TypeVar("T")

# Who makes the import: the program's own line, our command line, or our code on a program's behalf.
PROGRAM, COMMAND, HELPER = "program", "command", "helper"
DISABLE = "NUMBA_BOOTSTRAP_DISABLE"
_SCRIPTS = ("numba-bootstrap", "numba-bootstrap.exe", "numba-bootstrap-script.py")

_current: dict[str, Session] = {}  # a dict, since `setdefault` settles a race
_starting = TimedLock(seconds=2)


class Session:
    """Everything between `install()` and `uninstall()`."""

    def __init__(self, disabled: Iterable[str] = ()) -> None:
        self.strict = False
        self.hook = ImportHook()
        self.patches = Patches()
        self.variables = Variables()
        # By the codes of repairs: what each has done, why it cannot, and which are in place.
        self.repairs: dict[str, str] = {}
        self.incompatible: dict[str, str] = {}
        self.ready: set[str] = set()
        self.disabled = frozenset(disabled)
        self.known_codes: Callable[[], Iterable[str]] = tuple
        self.findings: dict[str, Finding] = {}
        self.attached: dict[str, Any] = {}  # the `Attachment` of each package, by its module
        self.settings: dict[str, tuple[str, ...]] = {
            "NUMBA_BOOTSTRAP": ("strict", *YES, *NO),
            "NUMBA_BOOTSTRAP_DEBUG": YES + NO,
        }
        self._said: dict[str, object] = {}

    def guard(self, action: Callable[..., T], *args: Any) -> T | None:
        """Run our own code inside the user's program. A bug of ours becomes one warning."""
        try:
            return action(*args)
        except BootstrapError:
            raise
        except Exception as error:
            from .._faults.settings import internal_error

            self.record([internal_error(error)])
            return None

    @property
    def off(self) -> frozenset[str]:
        """The codes of the repairs that cannot be counted on."""
        return self.disabled.union(self.incompatible)

    def record(self, findings: Iterable[Finding]) -> None:
        """Keep findings for `status()`, and warn of each once, when a target has loaded."""
        from .._faults import Level

        for finding in findings:
            self.findings.setdefault(finding.text, finding)
        if not self.attached:
            return
        for finding in list(self.findings.values()):
            if self._first_time(finding.text) and finding.level == Level.WARNING:
                finding.warn()

    def _first_time(self, text: str) -> bool:
        """True for one caller alone, even among threads."""
        token = object()
        return self._said.setdefault(text, token) is token

    def check_settings(self, host: Host) -> None:
        """Record those of our own settings that have no meaning."""
        from .._faults.settings import invalid_setting, unknown_repairs

        known = list(self.known_codes()) if self.disabled else []
        unknown = sorted(self.disabled.difference(known))
        self.record([unknown_repairs(host, DISABLE, unknown, known)] if unknown else [])
        self.record(
            invalid_setting(host, name, f"it takes one of {', '.join(valid)}")
            for name, valid in self.settings.items()
            if host.get(name).lower() not in ("", *valid)
        )


def current() -> Session | None:
    """The session in force, if there is one."""
    return _current.get("session")


def setting(name: str = "NUMBA_BOOTSTRAP") -> str:
    """The value of one of our variables, cleaned and in lower case."""
    return clean(os.environ.get(name, "")).lower()


def start(watch: Callable[[Session, Host], None]) -> Session | None:
    """Start a session unless there is one, for `watch` to fill. Gives None if switched off."""
    if boolean(setting()) is False:
        return None
    if boolean(setting("NUMBA_BOOTSTRAP_DEBUG")):
        from .._core import log

        log.enable()
    codes = setting(DISABLE).replace("_", "-").replace(",", " ").replace(";", " ")
    new = Session(code.strip("\"'") for code in codes.split())
    # Another thread must not go on to Numba before the hooks are set.
    with _starting:
        session = _current.setdefault("session", new)
        if session is new:
            try:
                session.guard(session.variables.drop_inherited)
                sys.meta_path.insert(0, session.hook)
                watch(session, Host.current())
            except BaseException:
                stop()  # or a second try would take this half of a session for a whole one
                raise
    return session


def stop() -> None:
    """End the session, and take back all that it changed."""
    session = _current.pop("session", None)
    if session is not None:
        session.hook.remove()
        session.patches.undo()
        session.variables.undo()


def importer() -> str:
    """Return PROGRAM, COMMAND or HELPER. Our own start-up code sets its role in `sys`."""
    role = vars(sys).pop("_numba_bootstrap_role", None)
    argv = getattr(sys, "argv", None)
    program = os.path.basename(str(argv[0])) if isinstance(argv, list) and argv else ""
    if role or program in _SCRIPTS:
        return role or COMMAND
    frame: Any = sys._getframe() if program == "-m" else None
    while frame is not None:
        if frame.f_code.co_name == "_run_module_as_main":
            ours = frame.f_locals["mod_name"].partition(".")[0] == "numba_bootstrap"
            return COMMAND if ours else PROGRAM
        frame = frame.f_back
    return PROGRAM
