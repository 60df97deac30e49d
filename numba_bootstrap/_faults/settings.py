"""Faults of the user's settings, and of the import itself.

Every process that loads a target loads this file, so it holds only what the import warns of.
"""

from __future__ import annotations

from .._core.host import Host, in_notebook
from . import Fault, Finding, FixedBy, Level, Results

INVALID_SETTING = Fault("invalid-setting", fixed_by=FixedBy.IMPORT, level=Level.WARNING,
    results=Results.UNAFFECTED,
    cause="A variable is stale, quoted, or one folder off.",
    fix="uses what was meant, or else ignores it, with one warning")  # fmt: skip
LATE_IMPORT = Fault("late-import", level=Level.WARNING,
    cause="The wrong library was loaded before the import, and cannot be replaced.",
    fix="move `import numba_bootstrap` up, above the imports of Numba and torch",
    errors=("before numba_bootstrap was imported",))  # fmt: skip
INTERNAL_ERROR = Fault("internal-error", level=Level.WARNING, results=Results.UNKNOWN,
    cause="numba-bootstrap has a bug.",
    fix="report it, with the output of `numba-bootstrap doctor --markdown`",
    errors=("A step failed and was skipped",))  # fmt: skip
SWITCHED_OFF = Fault("switched-off", level=Level.WARNING,
    results=Results.NONE,
    cause="A variable keeps Numba off the GPU.",
    fix="unset NUMBA_DISABLE_CUDA and NUMBA_ENABLE_CUDASIM",
    errors=("CUDA is disabled due to setting NUMBA_DISABLE_CUDA=1",))  # fmt: skip
UNKNOWN_TARGET = Fault("unknown-target", level=Level.NOTE,
    cause="A package is not laid out as expected, so some repairs have stepped aside.",
    fix="use Numba 0.57 or later, or a newer numba-bootstrap")  # fmt: skip
REPAIR_OFF = Fault("repair-off", level=Level.WARNING, results=Results.UNKNOWN,
    cause="A repair is needed here, but does not fit this release of the package, or is disabled.",
    fix="install a newer numba-bootstrap, or an earlier release of that package",
    errors=("The repair ... is needed here, but",))  # fmt: skip
UNCOVERED_WORKERS = Fault("workers", fixed_by=FixedBy.IMPORT,
    cause="A worker that starts afresh never runs the import line, and fails as stock Numba does.",
    fix="sends the import along in the data that the worker starts with")  # fmt: skip


def invalid_setting(host: Host, name: str, why: str, meant: str = "") -> Finding:
    """A variable of the user's that cannot be used as it stands."""
    outcome = f"Using {meant}." if meant else "It is ignored."
    fix = f"set {name} to {meant}" if meant else f"unset or correct {name}"
    return INVALID_SETTING.seen(f"{name}={host.environ.get(name, '')}: {why}. {outcome}", fix=fix)


def unknown_repairs(host: Host, name: str, unknown: list[str], known: list[str]) -> Finding:
    """A list of repairs to switch off, with codes in it that name none."""
    text = f"{name}={host.environ.get(name, '')}: no repair is called {' or '.join(unknown)}."
    return INVALID_SETTING.seen(text, fix=f"use these codes: {', '.join(sorted(known))}")


def needed_repair(code: str, incompatibility: str) -> Finding:
    """A repair that is needed and off. Unless it is incompatible, the user has disabled it."""
    text = f"The repair {code} is needed here, but"
    if incompatibility:
        return REPAIR_OFF.seen(f"{text} is incompatible: {incompatibility}.")
    fix = f"take {code} out of NUMBA_BOOTSTRAP_DISABLE"
    return REPAIR_OFF.seen(f"{text} is disabled.", level=Level.NOTE, fix=fix)


def too_late(what: str) -> Finding:
    """Something that happened before the import, and cannot be taken back."""
    text = f"{what} before numba_bootstrap was imported, and cannot be replaced now."
    fix = f"{LATE_IMPORT.fix}, and restart the kernel" if in_notebook() else LATE_IMPORT.fix
    return LATE_IMPORT.seen(text, fix=fix)


def internal_error(error: Exception) -> Finding:
    """A bug of ours, with its traceback."""
    import traceback

    text = f"A step failed and was skipped: {type(error).__name__}: {str(error).rstrip('.')}."
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    return INTERNAL_ERROR.seen(text, f"Traceback (most recent call last):\n{frames}")
