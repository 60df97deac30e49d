"""The result of one run of the small program by which `doctor` judges."""

from __future__ import annotations

from typing import Any

from .._core.value import NamedTuple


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
    IN_ORDER = (IMPORT, COMPILE, CONTEXT, BUILD, LAUNCH, *OPTIONAL)
    # What it means to a user that each fails.
    EFFECTS = {  # noqa: RUF012
        IMPORT: "Numba's GPU target does not load",
        COMPILE: "kernels do not compile",
        CONTEXT: "Numba cannot open the GPU",
        BUILD: "kernels do not compile",
        LAUNCH: "kernels do not run",
        CPP: "16-bit maths and CUDA C++ do not compile",
        BARRIERS: "kernels with a grid-wide barrier do not compile",
    }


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
    name: str = ""  # the target's, as --target takes it
    log: str = ""  # the error's whole traceback
    effect: str = ""  # the error in everyday words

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

    def __str__(self) -> str:
        passes = "passes" if self.launched else f"gets as far as it can here, to {self.step}"
        outcome = self.failure if self.error else passes
        return f"{self.name}, {'with' if self.with_import else 'without'} the import: {outcome}"

    def to_dict(self) -> dict[str, Any]:
        fields = {k: value for k, value in self._asdict().items() if k not in ("log", "effect")}
        return {**fields, "passed": not self.error, "launched": self.launched}
