"""The diagnosis for a terminal, and for a bug report."""

from __future__ import annotations

import re

from .._core import VERSION
from .._core.host import Host
from .._faults import Finding, Level
from .._report import LIBRARY, PASSED_OVER, Report
from .._report.as_text import appendix, details, headline, listed, text
from .home import masked
from .terminal import mark

_MOST_LOSERS = 3


def screen(report: Report, verbose: bool, unmet: str = "") -> str:
    """The verdict, then a mark for each line. Unless `verbose`, it keeps to one screen."""
    findings = listed(report)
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
    last = [*more, *filter(None, [unmet])]
    return "\n".join([*lines, "", *last] if last else lines)


def markdown(report: Report, host: Host, unmet: str = "") -> str:
    """Everything, in a code block that no path can break out of, with the home folder masked."""
    body = masked(host, text(report))
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    return f"### numba-bootstrap {VERSION}\n\n{fence}text\n{body}\n{fence}\n\n{unmet}".rstrip()
