"""A report as plain text."""

from __future__ import annotations

import sys

from .._core.text import harmless
from .._faults import Finding, Level
from .._faults.packages import TIMED_OUT
from . import Report
from .trial import Step, Verdict

MARKS = {Level.OK: "✓", Level.NOTE: "·", Level.WARNING: "!", Level.FAULT: "✗"}
_PLAIN = str.maketrans({"✓": "+", "·": "-", "✗": "x", "█": "#", "³": "^3", "×": "x"})  # noqa: RUF001
# The comments keep linters from deleting the line, and import sorters from moving it.
IMPORT_LINE = "import numba_bootstrap  # noqa: F401  # isort: skip"
_BARRIERS = "  Kernels that call `this_grid().sync()` in several streams still need the import."


def printable(text: str) -> str:
    """The text with no control code, and as stdout can encode it, even in a legacy code page."""
    text = harmless(text)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        "✓".encode(encoding)
    except UnicodeError:
        text = text.translate(_PLAIN)
    return text.encode(encoding, "backslashreplace").decode(encoding)


def text(report: Report) -> str:
    lines = [headline(report)]
    for finding in report.findings:
        lines += [f"{MARKS[finding.level]} {finding.text}", *details(report, finding)]
    return "\n".join([*lines, *appendix(report)])


def headline(report: Report) -> str:
    """The first lines: whether kernels can launch, and whether that takes the import."""
    if report.obstacles and all(finding.is_a(TIMED_OUT) for finding in report.obstacles):
        return f"Not known: {report.reason}"
    sure = "Usable" if report.launched else "Probably usable"
    first = f"{sure if report.usable else 'Not usable'}: {report.reason}"
    return "\n".join([first, *trial_lines(report)])


def details(report: Report, finding: Finding) -> list[str]:
    """The lines below a finding. On a machine that runs kernels, a note's fix is only a tip."""
    return finding.details("Tip:" if finding.level == Level.NOTE and report.usable else "Fix:")


def appendix(report: Report) -> list[str]:
    """The lines that a bug report needs, and that a glance does not."""
    sections = {
        "Packages:": [f"  {name} {version}" for name, version in report.packages.items()],
        "Repairs:": [f"  {code}: {state} ({why})" for code, (state, why) in report.states.items()],
    }
    return [line for title, lines in sections.items() if lines for line in (title, *lines)]


def trial_lines(report: Report) -> list[str]:
    """Each target's verdict in words, with the trials that it rests on."""
    reports = report.by_target()
    if len(reports) < 2:
        return _verdict_lines(report)
    lines, advice = [], {}
    for name, own in reports.items():
        first, *rest = _verdict_lines(own)
        lines += [f"{name}: {first}", *(f"  {line}" for line in rest if not line.startswith(" "))]
        advice.update(dict.fromkeys(line for line in rest if line.startswith(" ")))
    return [*lines, *advice]


def _verdict_lines(report: Report) -> list[str]:
    trials, said = report.trials, report.verdict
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
