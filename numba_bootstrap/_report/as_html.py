"""A report as a notebook shows it."""

from .._core.standard import standard_modules
from . import Report
from .as_text import MARKS, appendix, details, headline

with standard_modules():
    from html import escape


def table(report: Report) -> str:
    """A row for each finding, below the verdict."""
    rows = "".join(
        f'<tr><td title="{finding.level}">{MARKS[finding.level]}</td>'
        f'<td style="text-align:left">{escape(finding.text)}'
        + "".join(f"<br><code>{escape(line.strip())}</code>" for line in details(report, finding))
        + "</td></tr>"
        for finding in report.findings
    )
    states = "<br>".join(escape(line.strip()) for line in appendix(report))
    rows += f'<tr><td></td><td style="text-align:left">{states}</td></tr>' if states else ""
    caption = "<br>".join(map(escape, headline(report).splitlines()))
    return f"<table><caption>{caption}</caption>{rows}</table>"
