"""One thing that we have to say: a cause and, where there is one, its cure."""

from __future__ import annotations

import warnings

from .host import Host
from .value import NamedTuple


class Install(NamedTuple):
    """Packages that would mend a fault, as each kind of installer names them."""

    pip: tuple[str, ...] = ()
    conda: tuple[str, ...] = ()


class Finding(NamedTuple):
    """A line of a report.

    The levels: "ok" and "note" inform; a "warning" is also raised as one when a GPU target
    loads; a "fault" stops kernels.
    """

    level: str
    code: str
    text: str
    found: str = ""
    fix: str = ""
    alternative: str = ""
    install: Install | None = None

    def details(self) -> list[str]:
        """The lines below the first."""
        parts = (("Found:", self.found), ("Fix:", self.fix), ("Or:", self.alternative))
        return [f"  {label:<7} {text}" for label, text in parts if text]

    def __str__(self) -> str:
        return "\n".join([self.text, *self.details()])

    def to_dict(self) -> dict[str, str]:
        """The finding as JSON has it."""
        return {key: value for key, value in self._asdict().items() if key != "install"}

    def warn(self) -> None:
        """Issue the finding as a warning, which never becomes an exception in the user's code."""
        try:
            warnings.warn_explicit(f"numba_bootstrap: {self}", RuntimeWarning, "numba_bootstrap", 0)
        except RuntimeWarning as warning:
            warnings.showwarning(warning, RuntimeWarning, "numba_bootstrap", 0)


def invalid_setting(host: Host, name: str, why: str, meant: str = "") -> Finding:
    """A variable of the user's that cannot be used as it stands."""
    outcome = f"Using {meant}." if meant else "It is set aside."
    return Finding(
        "warning",
        "invalid-setting",
        f"{name}={host.environ.get(name, '')}: {why}. {outcome}",
        fix=f"set {name} to {meant}" if meant else f"unset or correct {name}",
    )


def too_late(what: str) -> Finding:
    """Something that happened before the import, and cannot be taken back."""
    return Finding(
        "warning",
        "late-import",
        f"{what} before numba_bootstrap was imported, and cannot be replaced now.",
        fix="move `import numba_bootstrap` up, above the imports of Numba and torch",
    )


def internal_error(error: Exception) -> Finding:
    """A bug of ours."""
    return Finding(
        "warning",
        "internal-error",
        f"A step failed and was skipped: {type(error).__name__}: {error}",
        fix="report it, with the output of `numba-bootstrap doctor --markdown`",
    )
