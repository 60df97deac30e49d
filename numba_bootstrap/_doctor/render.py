"""The diagnosis for a terminal, and for a bug report."""

from __future__ import annotations

import re
from typing import Sequence

from .._cli.terminal import mark
from .._core.findings import Finding
from .._core.host import Host
from .._core.report import MARKS

_MOST_LOSERS = 3


def _summary(findings: Sequence[Finding]) -> str:
    faults = sum(finding.level == "fault" for finding in findings)
    cure = " `numba-bootstrap fix` can run the install." * any(f.install for f in findings)
    return (f"{faults} fault{'s' * (faults > 1)} found." if faults else "No fault found.") + cure


def screen(findings: Sequence[Finding], verbose: bool) -> str:
    """A mark for each line. Unless `verbose`, it keeps to what fits one screen."""
    losers = [finding for finding in findings if finding.code == "passed-over"]
    hidden = [] if verbose else losers[_MOST_LOSERS:]
    # Of the libraries, the first tells which toolkit it is; the others share one line.
    others = [] if verbose else [finding for finding in findings if finding.code == "library"][1:]
    lines = []
    for finding in findings:
        if finding in others[:1]:
            lines.append(f"{mark('ok')} " + ", ".join(f.text.partition(": ")[0] for f in others))
        elif finding not in hidden + others:
            lines.append(f"{mark(finding.level)} {finding}")
    more = [f"{len(hidden)} more toolkits lost: see --verbose."] if hidden else []
    return "\n".join([*lines, "", *more, _summary(findings)])


def markdown(findings: Sequence[Finding], host: Host, version: str) -> str:
    """Everything, in a code block that no path can break out of, with the home folder masked."""
    body = "\n".join(f"{MARKS[finding.level]} {finding}" for finding in findings)
    for home in host.get_paths("HOME") + host.get_paths("USERPROFILE"):
        if len(home) > 3:
            body = re.sub(
                re.escape(home) + r"(?![\w.-])", "~", body, flags=re.I if host.windows else 0
            )
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    return f"### numba-bootstrap {version}\n\n{fence}text\n{body}\n{fence}\n\n{_summary(findings)}"
