"""Make Numba's GPU targets work with what is installed. Importing this package is enough."""

# These three load no module of Python's own, so nothing in `sys.modules` can make them fail.
from . import _core
from ._core.errors import BootstrapError
from ._runtime.locks import Released as _Released

TYPE_CHECKING = False  # importing `typing` would cost more than the whole of this import
if TYPE_CHECKING:
    from ._explain.answer import Explanation
    from ._report import Report
    from ._report.compiled import Compiled
    from ._runtime.session import Session

__all__ = ["BootstrapError", "Report", "compile_for", "explain", "install", "status", "uninstall"]
__version__ = _core.VERSION


def install(strict: bool = False) -> None:
    """Set the variables and hook Numba's import. Calling it again changes nothing.

    With `strict`, look at the machine now, refuse unsupported workarounds, and raise
    `BootstrapError` where the GPU cannot work.
    """
    from . import _backends
    from ._runtime import session as sessions

    session = sessions.start(_backends.watch)
    if session is not None and (strict or sessions.setting() == "strict"):
        _raise_if_unusable(session)


def _raise_if_unusable(session: "Session") -> None:
    from ._doctor.status import refusal

    before, session.strict = session.strict, True
    reason = refusal(session)
    if reason:
        session.strict = before  # whoever catches this carries on as they were
        raise BootstrapError(reason)


def uninstall() -> None:
    """Undo the patches and the variables. Libraries that are already loaded stay loaded."""
    from ._runtime.session import stop

    stop()


def status(probe: bool = False) -> "Report":
    """Report what was found, chosen and repaired, without importing Numba or starting the GPU.

    With `probe`, child processes also start the driver and compile a kernel, as for `doctor`.
    """
    if probe:
        from ._doctor.examine import examine

        return examine()
    from ._doctor.status import report
    from ._runtime.session import current

    return report(current())


def compile_for(kernel: object, args: object, gpu: str) -> "Compiled":
    """Compile a kernel to machine code for a GPU that need not be here, such as "B200" or "MI300X".

    `args` is a signature, or a tuple of example values. No driver is needed, and none is started.
    A fault of the kernel raises Numba's own error; a GPU that the toolkit cannot serve raises
    `BootstrapError`.
    """
    from ._rocm.architectures import named

    if architecture := named(str(gpu)):
        from ._rocm.commands import compile_for as for_amd

        return for_amd.compile_for(kernel, args, architecture)
    from ._cuda.commands.compile_for import compile_for

    return compile_for(kernel, args, gpu)


def explain(error: "BaseException | str | None" = None) -> "Explanation":
    """Give the cause and the fix of an exception, or of the errors in a text; by default, the last.

    Print the result, or leave it as a notebook cell's value. `to_dict()` is for programs.
    """
    from ._explain.answer import of_error

    return of_error(error)


def __getattr__(name: str) -> object:
    if name != "Report":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ._report import Report

    return Report


def _start() -> None:
    from . import _backends
    from ._core.host import leave_current_folder
    from ._runtime import hook, watchlist
    from ._runtime import session as sessions

    importer = sessions.importer()
    if importer == sessions.PROGRAM:
        install()
        return
    if importer == sessions.COMMAND:
        leave_current_folder()
    session = sessions.start(_backends.watch)
    if session is None or sessions.setting() != "strict":
        return
    # `doctor` and `fix` must start on a broken machine, and a worker may need no GPU.
    session.strict = True
    if importer == sessions.HELPER:
        for name in watchlist.target_modules():
            session.hook.watch(name, hook.BEFORE, lambda *_: _raise_if_unusable(session))


try:
    with _Released():  # this import may be made from inside a finder
        _start()
except BootstrapError:
    raise
except Exception:  # `sys` is in a state that allows no hook. `install()` would raise the reason.
    pass
