"""A report as plain text."""

from __future__ import annotations

import sys

from .._core.text import harmless
from .._faults import Finding, Level
from .._faults.driver import NO_GPU
from .._faults.packages import TIMED_OUT
from . import Report, first_sentence
from .trial import Step, Verdict

MARKS = {Level.OK: "✓", Level.NOTE: "·", Level.WARNING: "!", Level.FAULT: "✗"}
_PLAIN = str.maketrans({"✓": "+", "·": "-", "✗": "x", "█": "#", "³": "^3", "×": "x"})  # noqa: RUF001
# The comments keep linters from deleting the line, and import sorters from moving it.
IMPORT_LINE = "import numba_bootstrap  # noqa: F401  # isort: skip"
ADD_THE_LINE = [
    "Next: put this line above your other imports, or run `numba-bootstrap enable`.",
    f"  {IMPORT_LINE}",
]
_BARRIERS = " Only kernels that call `this_grid().sync()` in several streams need the import."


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
    for finding in listed(report):
        lines += [f"{MARKS[finding.level]} {finding.text}", *details(report, finding)]
    return "\n".join([*lines, *appendix(report)])


def headline(report: Report) -> str:
    """The first lines: one verdict, its reason, and the next step."""
    return "\n".join([_verdict(report), *_reasons(report), *_next_step(report)])


def _faults(report: Report) -> list[Finding]:
    return [finding for finding in report.obstacles if finding.level == Level.FAULT]


def _only_lacks_a_gpu(report: Report) -> bool:
    """Whether a trial has compiled its kernel, and all that stops it is that there is no GPU."""
    absent = [finding.is_a(NO_GPU) for finding in report.obstacles]
    return report.verdict not in (None, Verdict.FAILS) and absent == [True]


def _verdict(report: Report) -> str:
    faults = _faults(report)
    if faults:
        is_known = not all(finding.is_a(TIMED_OUT) for finding in faults)
        return f"Not {'usable' if is_known else 'known'}: {first_sentence(faults[0])}"
    if _only_lacks_a_gpu(report):
        return f"Kernels compile, but cannot run. {report.reason}"
    sure = "Usable" if report.launched else "Probably usable"
    return f"{sure if report.usable else 'Not usable'}: {report.reason}"


def _reasons(report: Report) -> list[str]:
    """Whether programs need the import, and why. With several targets, a line for each."""
    reports = report.by_target()
    if len(reports) > 1:
        return [f"{name}: {_reason(own)}" for name, own in reports.items()]
    return [] if report.verdict in (None, Verdict.FAILS) else [_reason(report)]


def _reason(report: Report) -> str:
    if report.verdict == Verdict.WORKS:
        return "It works as it is." + _BARRIERS * (report.trials[0].step in Step.OPTIONAL)
    if report.verdict == Verdict.AUTOLOAD:
        return "Autoload is on, so programs need no change."
    if report.verdict == Verdict.NEEDS_IMPORT:
        return f"It needs the import: {report.without_import}"
    return "It fails even with the import, for the reason below."


def _next_step(report: Report) -> list[str]:
    faults = _faults(report)
    if any(finding.install for finding in faults):
        return ["Next: run `numba-bootstrap fix`, which asks before it installs anything."]
    if faults:
        return [f"Next: {faults[0].fix}"] if faults[0].fix else []
    if report.verdict == Verdict.NEEDS_IMPORT:
        return ADD_THE_LINE
    if any(finding.install for finding in report.noted):
        return ["Next: run `numba-bootstrap fix`, which can install what is lacking."]
    return []


def listed(report: Report) -> list[Finding]:
    """The findings. Where the verdict has said that there is no GPU, only the advice is left."""

    def as_advice(finding: Finding) -> Finding:
        return finding._replace(text=f"{finding.fix[:1].upper()}{finding.fix[1:]}.", fix="")

    return [
        as_advice(finding) if finding.is_a(NO_GPU) and not _faults(report) else finding
        for finding in report.findings
    ]


def details(report: Report, finding: Finding) -> list[str]:
    """The lines below a finding. The fix of a note that stops no kernel is only a tip."""
    is_tip = finding.level == Level.NOTE and (
        finding.is_a(NO_GPU) or finding not in report.obstacles
    )
    return finding.details("Tip:" if is_tip else "Fix:")


def appendix(report: Report) -> list[str]:
    """The lines that a bug report needs, and that a glance does not."""
    sections = {
        "Trials:": [f"  {trial}" for trial in report.trials],
        "Packages:": [f"  {name} {version}" for name, version in report.packages.items()],
        "Repairs:": [f"  {code}: {state} ({why})" for code, (state, why) in report.states.items()],
    }
    return [line for title, lines in sections.items() if lines for line in (title, *lines)]
