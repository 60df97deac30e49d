"""The model of a fault, and of the findings that are made from one.

The files beside this one declare the faults, by subject. A repair declares its own.
"""

from __future__ import annotations

import re
import warnings
from typing import Any

from .._core.text import harmless
from .._core.value import NamedTuple

# Wording that several faults share.
BY_IMPORT = "`import numba_bootstrap` repairs it"
BY_FIX = "run `numba-bootstrap fix`"
BY_SEARCH = f"{BY_FIX}, which searches for packages that work together"
BY_DOCTOR = "run `numba-bootstrap doctor` on that machine"
REFUSED_IMAGE_CAUSES = (
    ("The toolkit or nvJitLink is of a later major version than the driver",
     "`nvidia-smi` shows an earlier CUDA", f"{BY_FIX}, or update the driver"),
    ("A `cache=True` kernel was compiled on a node with a newer driver",
     "only some nodes fail", BY_IMPORT),
)  # fmt: skip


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
    """Packages that would fix a fault, as each kind of installer names them; or that must go."""

    pip: tuple[str, ...] = ()
    conda: tuple[str, ...] = ()
    removes: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.pip or self.conda)


class Finding(NamedTuple):
    """A line of a report: a fact, or a cause with its fix."""

    level: str
    code: str
    text: str
    found: str = ""
    fix: str = ""
    alternative: str = ""
    install: Install | None = None
    fault: str = ""  # the `id` of the fault that it is a case of

    def is_a(self, *faults: Fault) -> bool:
        """Whether it is a case of one of these faults."""
        return any(self.fault == fault.id for fault in faults)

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
        return {
            key: value for key, value in self._asdict().items() if key not in ("install", "fault")
        }

    def warn(self) -> None:
        """Issue the finding as a warning, which never becomes an exception in the user's code."""
        try:
            warnings.warn_explicit(f"numba_bootstrap: {self}", RuntimeWarning, "numba_bootstrap", 0)
        except RuntimeWarning as warning:
            warnings.showwarning(warning, RuntimeWarning, "numba_bootstrap", 0)


class Fault(NamedTuple):
    """A kind of fault.

    Its `id` is unique. Kinds that users need not tell apart have ids such as "CODE/VARIANT", and
    reports show only the code.
    `errors` has the texts that users see, in which "..." stands for anything on the same line.
    """

    id: str
    cause: str
    fix: str = BY_DOCTOR
    errors: tuple[str, ...] = ()
    fixed_by: str = FixedBy.USER
    level: str = Level.FAULT
    # Where its errors have several causes: each one, the check that tells it, and its fix.
    causes: tuple[tuple[str, str, str], ...] = ()
    results: str = Results.RIGHT_OR_ERROR  # where it is a warning
    package: str = ""  # the one to change, where that is always the same
    effect: str = ""  # of one that `doctor`'s trial can meet: what a user would say goes wrong

    @property
    def code(self) -> str:
        """The name that reports and NUMBA_BOOTSTRAP_DISABLE use."""
        return self.id.partition("/")[0]

    def seen(self, text: str = "", found: str = "", **changes: Any) -> Finding:
        """A case of it, in the declaration's words unless this case has more exact ones."""
        finding = Finding(self.level, self.code, text or self.cause, found, self.fix)
        finding = finding._replace(fault=self.id, **changes)
        return finding.as_warning(self.results) if finding.level == Level.WARNING else finding

    def search(self, text: str) -> re.Match[str] | None:
        """Find one of its errors in a text. Each "..." is a group of the match."""
        patterns = ("(.{0,200}?)".join(map(re.escape, e.split("..."))) for e in self.errors)
        return next(filter(None, (re.search(p, text, re.IGNORECASE) for p in patterns)), None)
