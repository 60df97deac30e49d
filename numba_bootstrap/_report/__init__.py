"""One model of what we know, and its renderings: text, JSON's dict, and HTML."""

from __future__ import annotations

import socket
import sys
import time
from typing import Any, Iterable, Mapping, Sequence

from .._core import VERSION
from .._core.host import Host
from .._core.standard import standard_modules
from .._core.text import harmless
from .._core.value import NamedTuple
from .._core.versions import Version, dotted
from .._faults import Finding, Level
from .._faults.driver import NO_GPU
from .._faults.packages import TIMED_OUT
from .._faults.settings import SWITCHED_OFF
from .._faults.toolkit import WORKAROUND
from . import job, trial

SCHEMA = 1
LIBRARY, PASSED_OVER = "library", "passed-over"  # the codes of a chosen library, and of any other
ASSUMED = "assumed"  # the code of what an install was chosen for, where no machine is in sight
MARKS = {Level.OK: "✓", Level.NOTE: "·", Level.WARNING: "!", Level.FAULT: "✗"}
_PLAIN = str.maketrans({"✓": "+", "·": "-", "✗": "x", "█": "#", "³": "^3", "×": "x"})  # noqa: RUF001


def printable(text: str) -> str:
    """The text with no control code, and as stdout can encode it, even in a legacy code page."""
    text = harmless(text)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        "✓".encode(encoding)
    except UnicodeError:
        text = text.translate(_PLAIN)
    return text.encode(encoding, "backslashreplace").decode(encoding)


class Library(NamedTuple):
    """A file or folder of a toolkit. `name` is for people."""

    kind: str
    name: str
    path: str
    version: Version
    origin: str

    def to_dict(self) -> dict[str, str]:
        """The library as JSON has it."""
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


class Description(NamedTuple):
    """What a backend tells of this machine."""

    findings: tuple[Finding, ...] = ()
    backend: str = "none"
    target: Mapping[str, str] | None = None
    driver: Mapping[str, str] | None = None
    gpus: tuple[tuple[str, str], ...] = ()  # each one's name and architecture
    libraries: Mapping[str, Library] = {}
    passed_over: tuple[tuple[Library, str], ...] = ()
    installed: tuple[Library, ...] = ()  # every library, chosen or not
    runtime: Version = ()  # the version that the target reports to other packages
    folder: str = ""  # the target's
    imports: tuple[str, ...] = ("numba", "numpy", "llvmlite")  # the packages that it needs
    works_stock: bool = True  # Numba finds the chosen libraries by itself
    decision: Any = None  # the backend's own, for its checks


class Report:
    """What was found, chosen and repaired. `str()` is for people and `to_dict()` for programs."""

    def __init__(
        self,
        description: Description,
        findings: Iterable[Finding],
        active: bool,
        repairs: Mapping[str, str],
        variables: Mapping[str, str],
        states: Mapping[str, RepairState] | None = None,
        trials: Sequence[trial.Trial] = (),
        autoload: bool = False,
        packages: Mapping[str, str] | None = None,
    ) -> None:
        self._description = description
        self._findings = tuple(dict.fromkeys(findings))
        self._active = active
        self._repairs = dict(repairs)
        self._variables = dict(variables)
        self._states = dict(states or {})
        self._trials = tuple(trials)
        self._packages = dict(packages or {})
        ours = [each for each in trials if each.with_import]
        self._launched = bool(ours) and all(each.launched for each in ours)
        has_fault = any(finding.level == Level.FAULT for finding in self._findings)
        self._said = trial.verdict(trials, has_fault, autoload)
        self._time = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Problems first. Each has `level`, `code`, `text`, `found`, `fix` and `alternative`."""
        obstacles = self._obstacles()
        rest = [finding for finding in self._findings if finding not in obstacles]
        return (*obstacles, *sorted(rest, key=lambda finding: finding.level != Level.WARNING))

    @property
    def usable(self) -> bool:
        """Whether a kernel was launched here; where none was tried, whether one should."""
        expected = self._active or self._description.works_stock
        return not self._obstacles() and (self._launched or expected)

    @property
    def reason(self) -> str:
        """Why they can or cannot, in one sentence."""
        for obstacle in self._obstacles():
            first = harmless(obstacle.text).splitlines()[0]
            return first.partition(". ")[0].rstrip(".:") + "."
        if not self.usable:
            return "numba_bootstrap is off, and Numba alone would not take the toolkit that fits."
        names = " and the ".join(dict.fromkeys(name for name, _ in self._description.gpus))
        unsupported = any(finding.is_a(WORKAROUND) for finding in self._findings)
        how = ", by an unsupported workaround" if unsupported else ""
        if self._launched:
            first = self._description.gpus[0][0] if self._description.gpus else "GPU"
            return f"A kernel was launched on the {first}{how}."
        return f"Kernels can be expected to launch on the {names or 'GPU'}{how}."

    def _appendix(self) -> list[str]:
        """The lines that a bug report needs, and that a glance does not."""
        sections = {
            "Packages:": [f"  {name} {version}" for name, version in self._packages.items()],
            "Repairs:": [
                f"  {code}: {state} ({why})" for code, (state, why) in self._states.items()
            ],
        }
        return [line for title, lines in sections.items() if lines for line in (title, *lines)]

    def _is_optional(self, finding: Finding) -> bool:
        """Whether this is a note on a machine that runs kernels, so that nothing needs a fix."""
        return finding.level == Level.NOTE and self.usable

    def _details(self, finding: Finding) -> list[str]:
        return finding.details("Tip:") if self._is_optional(finding) else finding.details()

    def _obstacles(self) -> list[Finding]:
        """What stops kernels. The lack of a GPU comes first, since no install fixes it."""
        absent = [finding for finding in self._findings if finding.is_a(NO_GPU, SWITCHED_OFF)]
        return absent + [finding for finding in self._findings if finding.level == Level.FAULT]

    def _verdict(self) -> str:
        obstacles = self._obstacles()
        if obstacles and all(finding.is_a(TIMED_OUT) for finding in obstacles):
            return f"Not known: {self.reason}"
        sure = "Usable" if self._launched else "Probably usable"
        return "\n".join(
            [f"{sure if self.usable else 'Not usable'}: {self.reason}", *self._trial_lines()]
        )

    def _trial_lines(self) -> list[str]:
        return trial.lines(self._trials, self._said)

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data that `json.dumps` accepts."""
        seen = self._description
        return {
            "schema": SCHEMA,
            "ok": all(finding.level != Level.FAULT for finding in self._findings),
            "usable": self.usable,
            "reason": self.reason,
            "verdict": self._said,
            "trials": [each.to_dict() for each in self._trials],
            "host": socket.gethostname(),
            "job": job.of(Host.current()),
            "time": self._time,
            "version": VERSION,
            "active": self._active,
            "backend": seen.backend,
            "target": seen.target and dict(seen.target),
            "driver": seen.driver and dict(seen.driver),
            "gpus": [{"name": name, "architecture": kind} for name, kind in seen.gpus],
            "libraries": {kind: library.to_dict() for kind, library in seen.libraries.items()},
            "passed_over": [{**other.to_dict(), "reason": why} for other, why in seen.passed_over],
            "packages": dict(self._packages),
            "repairs": dict(self._repairs),
            "repair_states": {code: dict(said._asdict()) for code, said in self._states.items()},
            "variables": dict(self._variables),
            "findings": [finding.to_dict() for finding in self.findings],
        }

    def _text(self) -> str:
        lines = [self._verdict()]
        for finding in self.findings:
            lines += [f"{MARKS[finding.level]} {finding.text}", *self._details(finding)]
        return "\n".join([*lines, *self._appendix()])

    def __str__(self) -> str:
        return printable(self._text())

    __repr__ = __str__

    def _repr_html_(self) -> str:
        with standard_modules():
            from html import escape

        rows = "".join(
            f'<tr><td title="{finding.level}">{MARKS[finding.level]}</td>'
            f'<td style="text-align:left">{escape(finding.text)}'
            + "".join(f"<br><code>{escape(line.strip())}</code>" for line in self._details(finding))
            + "</td></tr>"
            for finding in self.findings
        )
        states = "<br>".join(escape(line.strip()) for line in self._appendix())
        rows += f'<tr><td></td><td style="text-align:left">{states}</td></tr>' if states else ""
        caption = "<br>".join(map(escape, self._verdict().splitlines()))
        return f"<table><caption>{caption}</caption>{rows}</table>"
