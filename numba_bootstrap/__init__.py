"""Make Numba's GPU targets work with what is installed. Importing this package is enough."""

from __future__ import annotations

from . import _backends, _core
from ._runtime import session as _session

TYPE_CHECKING = False  # importing `typing` would cost more than the whole of this import
if TYPE_CHECKING:
    from ._core.report import Report

__all__ = ["BootstrapError", "Report", "install", "status", "uninstall"]
__version__ = _core.VERSION


class BootstrapError(RuntimeError):
    """Raised in strict mode where the GPU cannot work. The message has the cause and the cure."""


def install(strict: bool = False) -> None:
    """Set the variables and hook Numba's import. Calling it again changes nothing.

    With `strict`, look at the machine now, refuse last resorts, and raise `BootstrapError`
    where the GPU cannot work.
    """
    session = _session.start(_backends.watch)
    if session is not None and (strict or _session.mode() == "strict"):
        from ._doctor.status import refusal

        session.strict = True
        reason = refusal(session)
        if reason:
            raise BootstrapError(reason)


def uninstall() -> None:
    """Undo the patches and the variables. Libraries that are already loaded stay loaded."""
    _session.stop()


def status() -> Report:
    """Report what was found, chosen and mended, without importing Numba or starting the GPU."""
    from ._doctor.status import report

    return report(_session.current())


def __getattr__(name: str) -> object:
    if name != "Report":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ._core.report import Report

    return Report


try:
    install()
except BootstrapError:
    if not _session.started_as_command():  # `doctor` and `fix` must start on a broken machine
        raise
