"""The model of a report: what was found, chosen and repaired. The files beside it render it."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from typing import Any, Mapping, NamedTuple, Sequence

from .._core.text import harmless
from .._core.versions import Version, dotted
from .._faults import Finding, Level
from .._faults.driver import NO_GPU
from .._faults.settings import SWITCHED_OFF
from .._faults.toolkit import WORKAROUND
from .trial import Trial, Verdict

SCHEMA = 1
LIBRARY, PASSED_OVER = "library", "passed-over"  # the codes of a chosen library, and of any other
ASSUMED = "assumed"  # the code of what an install was chosen for, where no machine is in sight
IMPORTS = ("numba", "numpy", "llvmlite")  # the packages that every target needs


def first_sentence(finding: Finding) -> str:
    first = harmless(finding.text).splitlines()[0]
    return first.partition(". ")[0].rstrip(".:") + "."


class Library(NamedTuple):
    """A file or folder of a toolkit. `name` is for people."""

    kind: str
    name: str
    path: str
    version: Version
    origin: str

    def to_dict(self) -> dict[str, str]:
        return {"path": self.path, "version": dotted(self.version, ""), "origin": self.origin}


class State:
    """What has become of a repair."""

    APPLIED = "applied"
    NOT_NEEDED = "not needed"
    INCOMPATIBLE = "incompatible"
    DISABLED = "disabled"
    NOT_LOADED = "what it repairs is not in use in this process"  # a reason, before any other


class RepairState(NamedTuple):
    """A repair's state, and why it is in it."""

    state: str
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What was found, chosen and repaired. `str()` is for people and `to_dict()` for programs."""

    # A backend fills in these.
    noted: Sequence[Finding] = ()  # the findings, in the order in which they were made
    backend: str = "none"
    target: Mapping[str, str] | None = None
    driver: Mapping[str, str] | None = None
    gpus: Sequence[tuple[str, str]] = ()  # each one's name and architecture
    libraries: Mapping[str, Library] = field(default_factory=dict)
    passed_over: Sequence[tuple[Library, str]] = ()
    installed: Sequence[Library] = ()  # every library, chosen or not
    runtime: Version = ()  # the version that the target reports to other packages
    folder: str = ""  # the target's
    imports: Sequence[str] = IMPORTS
    works_stock: bool = True  # Numba finds the chosen libraries by itself
    plan: Any = None  # the backend's own, for its checks
    # `status()` and `doctor` add these.
    active: bool = True
    autoload: bool = False
    repairs: Mapping[str, str] = field(default_factory=dict)
    states: Mapping[str, RepairState] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    packages: Mapping[str, str] = field(default_factory=dict)
    trials: Sequence[Trial] = ()
    made_at: float = field(default_factory=time.time)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Problems first. Each has `level`, `code`, `text`, `found`, `fix` and `alternative`."""
        warned = [finding for finding in self.noted if finding.level == Level.WARNING]
        return tuple(dict.fromkeys([*self.obstacles, *warned, *self.noted]))

    @property
    def obstacles(self) -> list[Finding]:
        """What stops kernels. The lack of a GPU comes first, since no install fixes it."""
        absent = [finding for finding in self.noted if finding.is_a(NO_GPU, SWITCHED_OFF)]
        faults = [finding for finding in self.noted if finding.level == Level.FAULT]
        return list(dict.fromkeys(absent + faults))

    @property
    def ok(self) -> bool:
        """Whether no finding is a fault."""
        return all(finding.level != Level.FAULT for finding in self.noted)

    @property
    def launched(self) -> bool:
        """Whether every trial with the import has launched its kernel."""
        return {trial.launched for trial in self.trials if trial.with_import} == {True}

    @property
    def usable(self) -> bool:
        """Whether a kernel was launched here; where none was tried, whether one should."""
        return not self.obstacles and (self.launched or self.active or self.works_stock)

    @property
    def is_unsupported(self) -> bool:
        """Whether kernels run in a way that the GPU's maker does not support."""
        return any(finding.code == WORKAROUND.code for finding in self.noted)

    @property
    def reason(self) -> str:
        """Why kernels can launch or cannot, in one sentence."""
        for obstacle in self.obstacles:
            return first_sentence(obstacle)
        if not self.usable:
            return "numba_bootstrap is off, and Numba alone would not take the toolkit that fits."
        names = " and the ".join(dict.fromkeys(name for name, _ in self.gpus))
        how = ", by an unsupported workaround" if self.is_unsupported else ""
        if self.launched:
            first = self.gpus[0][0] if self.gpus else "GPU"
            return f"A kernel was launched on the {first}{how}."
        return f"Kernels can be expected to launch on the {names or 'GPU'}{how}."

    @property
    def verdict(self) -> str | None:
        """Whether a program needs the import; None where nothing was tried."""
        if not self.trials:
            return None
        if not self.ok or any(trial.error for trial in self.trials if trial.with_import):
            return Verdict.FAILS
        if self.autoload:
            return Verdict.AUTOLOAD
        is_needed = any(trial.error or trial.risk for trial in self.trials)
        return Verdict.NEEDS_IMPORT if is_needed else Verdict.WORKS

    @property
    def without_import(self) -> str:
        """Where the import is needed: what goes wrong without it, in everyday words."""
        effects = [trial.effect for trial in self.trials if trial.error and not trial.with_import]
        effects += [trial.risk for trial in self.trials if trial.risk]
        return f"without it, {effects[0]}."

    def by_target(self) -> dict[str, Report]:
        """For each target that was tried, the report with its trials alone.

        Where a trial fails with the import, the faults are not held against the other targets.
        """
        is_known_whose = any(trial.error for trial in self.trials if trial.with_import)
        sound = [finding for finding in self.noted if finding.level != Level.FAULT]
        return {
            name: replace(
                self,
                trials=[trial for trial in self.trials if trial.name == name],
                noted=sound if is_known_whose else self.noted,
            )
            for name in dict.fromkeys(trial.name for trial in self.trials)
        }

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data that `json.dumps` accepts."""
        from .as_json import document

        return document(self)

    def __str__(self) -> str:
        from .as_text import printable, text

        return printable(text(self))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from .as_html import table

        return table(self)
