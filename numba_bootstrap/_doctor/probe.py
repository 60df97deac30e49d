"""The child processes in which `doctor` touches the driver and Numba."""

from __future__ import annotations

import gc
import sys
import traceback
import warnings

from .. import _backends
from .._core.child import emit
from .._core.host import Host
from .._core.standard import standard_modules
from .._faults import Finding
from .._runtime import session as sessions
from . import imports, repair_states

LAUNCH = "launch"  # the parent's word, once the driver has answered


def _trial(host: Host, module: str) -> None:
    """An event for each step, one with the repairs, and a last one with the error."""
    found: list[Finding] = []
    error, log, files = "", "", []
    watch = imports.Watch()
    try:
        backend, target = _backends.for_host(host), _backends.find_target(host, module)
        for step in backend.trial(host, target, lambda: sys.stdin.read() == LAUNCH):
            if isinstance(step, Finding):
                found.append(step)
            else:
                emit(step=step)
    except Exception as failure:
        text = "".join(traceback.format_exception_only(type(failure), failure))
        error, files = text[text.rfind("\n" + type(failure).__name__) + 1 :], _files_of(failure)
        log = traceback.format_exc()
    session = sessions.current()
    if session:  # of the stock trial, only the outcome counts
        found += session.findings.values()
        emit(
            repairs=session.repairs,
            effective=repair_states.effective_repairs(session, host),
            risk=repair_states.risk(session, host),
            states=repair_states.states(session, host),
        )
    emit(imports=watch.needed_by(module.partition(".")[0]))
    findings = [finding._replace(install=None)._asdict() for finding in found]
    emit(error=error.strip(), log=log, files=files, findings=findings)


def _files_of(error: BaseException) -> list[str]:
    """The files in which an error arose, the innermost first."""
    deeper = _files_of(error.__cause__) if error.__cause__ else []
    named = error.filename if isinstance(error, SyntaxError) else getattr(error, "path", None)
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    # A name that is missing is the fault of whoever asks for it.
    frames = [code.co_filename for code in codes if code.co_name != "__getattr__"]
    return list(dict.fromkeys([*deeper, *([str(named)] if named else []), *reversed(frames)]))


def main(module: str = "") -> None:
    """Try the target of this module, or else probe the driver."""
    gc.disable()  # this process is brief, and collecting would take a fifth of its time
    warnings.simplefilter("ignore")
    if sys.platform != "win32":
        with standard_modules():
            import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # stock Numba may well crash
    if module:
        _trial(Host.current(), module)
        return
    for answers in _backends.for_host(Host.current()).probe_driver(Host.current()) or ():
        emit(**answers)
    emit()  # an empty event ends them
