"""One run of the small program by which `doctor` judges, and what several runs come to."""

from __future__ import annotations

from typing import Any, Sequence

from .._core.value import NamedTuple

# The comments keep linters from deleting the line, and import sorters from moving it.
IMPORT_LINE = "import numba_bootstrap  # noqa: F401  # isort: skip"
_BARRIERS = "  Kernels that call `this_grid().sync()` in several streams still need the import."


class Step:
    """The steps of a trial. With no GPU to launch on, it only imports and compiles."""

    IMPORT = "import"
    CONTEXT = "open a context"
    BUILD = "compile, link and load"
    LAUNCH = "launch"
    CPP = "compile CUDA C++"  # as 16-bit maths does too
    BARRIERS = "find the library for grid-wide barriers"
    # Only some kernels need these, so each counts only where the trial with the import passes it.
    OPTIONAL = (CPP, BARRIERS)
    COMPILE = "compile"


class Verdict:
    """Whether a program needs the import."""

    WORKS = "works"
    NEEDS_IMPORT = "needs-import"
    AUTOLOAD = "autoload"
    FAILS = "fails"


class Trial(NamedTuple):
    """`step` is the last that it began. `package` is the one in which its `error` arose."""

    target: str
    with_import: bool
    step: str
    error: str = ""
    package: str = ""
    risk: str = ""  # with the import: a fault that it has repaired, and that stock meets at random

    @property
    def launched(self) -> bool:
        """Whether a kernel has run."""
        return self.step in Step.OPTIONAL or (self.step == Step.LAUNCH and not self.error)

    @property
    def failure(self) -> str:
        """As in "fails to import, in numba 0.61.2: ImportError: ..."."""
        lines = filter(None, map(str.strip, self.error.partition("\n  Found:")[0].splitlines()))
        error = " ".join(line for line in lines if not line.startswith(("Fix:", "Or:")))
        shown = error if len(error) < 300 else f"{error[:297]}..."
        return f"fails to {self.step}, in {self.package}: {shown}"

    def to_dict(self) -> dict[str, Any]:
        """The trial as JSON has it."""
        return {**self._asdict(), "passed": not self.error, "launched": self.launched}


def verdict(trials: Sequence[Trial], has_fault: bool, autoload: bool) -> str | None:
    """None where nothing was tried."""
    if not trials:
        return None
    if has_fault or any(trial.error for trial in trials if trial.with_import):
        return Verdict.FAILS
    if autoload:
        return Verdict.AUTOLOAD
    return Verdict.NEEDS_IMPORT if any(t.error or t.risk for t in trials) else Verdict.WORKS


def lines(trials: Sequence[Trial], said: str | None) -> list[str]:
    """A verdict in words, with the trials that it rests on."""
    stock = next((t.failure for t in trials if t.error and not t.with_import), "")
    ours = next((t.failure for t in trials if t.error and t.with_import), "")
    passes = f"gets as far as it can here, to {trials[0].step}" if trials else ""
    passes = "passes" if trials and trials[0].launched else passes
    luck = "".join([f", but only by luck. {t.risk}" for t in trials if t.risk][:1]) or "."
    without = f"Without the import, the trial {stock or passes + luck}"
    if said == Verdict.WORKS:
        return [
            f"It works as it is: with the import and without, the trial {passes}.",
            *([_BARRIERS] if trials[0].step in Step.OPTIONAL else []),
        ]
    if said == Verdict.NEEDS_IMPORT:
        return [
            f"It needs the import. {without}",
            "  Put this line above your other imports:  " + IMPORT_LINE,
            "  Or, for every program in this environment:  numba-bootstrap enable",
        ]
    if said == Verdict.AUTOLOAD:
        return [f"Autoload is on, so programs need no change. {without}"]
    if said == Verdict.FAILS and ours:
        same = "Without the import, it fails in the same way."
        return [
            f"It fails even with the import: the trial {ours}",
            same if stock == ours else without,
        ]
    return ["It fails even with the import, for the reason below."] if said else []
