"""What we have to say: each kind of fault, declared once, and the findings made from it."""

from __future__ import annotations

import re
import warnings
from typing import Any, Callable

from .text import harmless
from .value import NamedTuple


class Level:
    """How much a finding matters."""

    OK = "ok"
    NOTE = "note"  # kernels run
    WARNING = "warning"  # also issued as one, when a GPU target loads
    FAULT = "fault"  # stops kernels
    WORST_FIRST = (FAULT, WARNING, NOTE, OK)


class FixedBy:
    """Who fixes a kind of fault."""

    IMPORT = "import"
    FIX = "fix"
    USER = "user"
    PROGRAM = "program"  # it is no fault of the set-up


class Results:
    """What a warning means for the user's results. Each warning ends with one of these."""

    UNAFFECTED = "Your results are not affected."
    RIGHT_OR_ERROR = "A kernel may fail with an error; the results of one that runs can be trusted."
    NONE = "Nothing runs on the GPU, so no result comes from it."
    UNKNOWN = "Check your results: we cannot vouch for them."


class Install(NamedTuple):
    """Packages that would fix a fault, as each kind of installer names them."""

    pip: tuple[str, ...] = ()
    conda: tuple[str, ...] = ()


def merged(installs: list[Install]) -> Install:
    """One install with the packages of them all."""
    pip = dict.fromkeys(spec for install in installs for spec in install.pip)
    conda = dict.fromkeys(spec for install in installs for spec in install.conda)
    return Install(tuple(pip), tuple(conda))


class Finding(NamedTuple):
    """A line of a report: a fact, or a cause with its fix."""

    level: str
    code: str
    text: str
    found: str = ""
    fix: str = ""
    alternative: str = ""
    install: Install | None = None

    def is_a(self, *faults: Fault) -> bool:
        """Whether it has the code of one of these kinds."""
        return any(self.code == fault.code for fault in faults)

    def as_warning(self, results: str) -> Finding:
        """The finding as a warning, which says what it means for the user's results."""
        return self._replace(level=Level.WARNING, text=f"{self.text} {results}")

    def details(self, advice: str = "Fix:") -> list[str]:
        """The lines below the first. `advice` is the label of the fix."""
        parts = (("Found:", self.found), (advice, self.fix), ("Or:", self.alternative))
        return [f"  {label:<7} {text}" for label, text in parts if text]

    def __str__(self) -> str:
        return harmless("\n".join([self.text, *self.details()]))

    def to_dict(self) -> dict[str, str]:
        """The finding as JSON has it."""
        return {key: value for key, value in self._asdict().items() if key != "install"}

    def warn(self) -> None:
        """Issue the finding as a warning, which never becomes an exception in the user's code."""
        try:
            warnings.warn_explicit(f"numba_bootstrap: {self}", RuntimeWarning, "numba_bootstrap", 0)
        except RuntimeWarning as warning:
            warnings.showwarning(warning, RuntimeWarning, "numba_bootstrap", 0)


class Fault(NamedTuple):
    """A kind of fault. Kinds that a program need not tell apart share a code.

    `errors` has the texts that users see, in which "..." stands for anything on the same line.
    """

    code: str
    cause: str
    fix: str
    errors: tuple[str, ...] = ()
    fixed_by: str = FixedBy.USER
    level: str = Level.FAULT
    tells: Callable[[str], str] | None = None  # what a line with one of the errors adds
    # Where its errors have several causes: each one, the check that tells it, and its fix.
    causes: tuple[tuple[str, str, str], ...] = ()
    results: str = Results.RIGHT_OR_ERROR  # where it is a warning

    def seen(self, text: str = "", found: str = "", **changes: Any) -> Finding:
        """A case of it, in the declaration's words unless this case has more exact ones."""
        finding = Finding(self.level, self.code, text or self.cause, found, self.fix)
        finding = finding._replace(**changes)
        return finding.as_warning(self.results) if finding.level == Level.WARNING else finding

    def search(self, text: str) -> re.Match[str] | None:
        """Where one of its errors stands in a text. Each "..." is a group of the match."""
        return next(filter(None, (self.pattern(error).search(text) for error in self.errors)), None)

    @staticmethod
    def pattern(error: str) -> re.Pattern[str]:
        """What matches one error text."""
        return re.compile("(.{0,200}?)".join(map(re.escape, error.split("..."))), re.IGNORECASE)


BY_IMPORT = "`import numba_bootstrap` repairs it"  # the fix of one of several causes
BY_FIX = "run `numba-bootstrap fix`"
