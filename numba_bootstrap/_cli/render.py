"""The diagnosis for a terminal, and for a bug report."""

from __future__ import annotations

import re
from typing import Sequence

from .._core import VERSION
from .._core.host import Host
from .._faults import Finding, Level
from .._report import LIBRARY, PASSED_OVER, Report
from .._report.as_text import appendix, details, headline, text
from .home import masked
from .terminal import mark

_MOST_LOSERS = 3


def _summary(findings: Sequence[Finding], unmet: str = "") -> str:
    faults = sum(finding.level == Level.FAULT for finding in findings)
    can_fix = any(finding.install for finding in findings)
    if faults or unmet:
        said = {0: unmet, 1: "1 fault found."}.get(faults, f"{faults} faults found.")
        return f"{said} `numba-bootstrap fix` can run the install." if can_fix else said
    return "`numba-bootstrap fix` can install what is lacking." if can_fix else "No fault found."


def screen(report: Report, verbose: bool, unmet: str = "") -> str:
    """The verdict, then a mark for each line. Unless `verbose`, it keeps to one screen."""
    findings = report.findings
    names = [library.name for library in report.libraries.values()]
    hidden: list[Finding] = []
    joined: list[Finding] = []
    if not verbose:
        hidden = [finding for finding in findings if finding.code == PASSED_OVER][_MOST_LOSERS:]
        # Of the libraries, the first tells which toolkit it is; the others share one line.
        joined = [finding for finding in findings if finding.code == LIBRARY][1 : len(names)]
    lines = [headline(report), ""]
    for finding in findings:
        if finding in joined[:1]:
            lines.append(f"{mark(Level.OK)} {', '.join(names[1:])}")
        elif finding not in hidden + joined:
            lines += [f"{mark(finding.level)} {finding.text}", *details(report, finding)]
    more = [f"{len(hidden)} more toolkits were not chosen: see --verbose."] if hidden else []
    lines += ["", *appendix(report)] if verbose else []
    return "\n".join([*lines, "", *more, _summary(findings, unmet)])


def markdown(report: Report, host: Host, unmet: str = "") -> str:
    """Everything, in a code block that no path can break out of, with the home folder masked."""
    body = masked(host, text(report))
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    summary = _summary(report.findings, unmet)
    return f"### numba-bootstrap {VERSION}\n\n{fence}text\n{body}\n{fence}\n\n{summary}"
