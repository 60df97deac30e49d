"""One model of what we know, and its renderings: text, JSON's dict, and HTML."""

from __future__ import annotations

from typing import Any, Iterable, Mapping

from .findings import Finding

SCHEMA = 1
MARKS = {"ok": "✓", "note": "·", "warning": "!", "fault": "✗"}


class Report:
    """What was found, chosen and mended. `str()` is for people and `to_dict()` for programs."""

    def __init__(self, facts: Mapping[str, Any], findings: Iterable[Finding]) -> None:
        self._facts = dict(facts)
        self._findings = tuple(dict.fromkeys(findings))

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data that `json.dumps` accepts."""
        return {
            "schema": SCHEMA,
            "ok": all(finding.level != "fault" for finding in self._findings),
            **self._facts,
            "findings": [finding.to_dict() for finding in self._findings],
        }

    def __str__(self) -> str:
        from .._cli.terminal import printable

        return printable("\n".join(f"{MARKS[f.level]} {f}" for f in self._findings))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from html import escape

        rows = "".join(
            f'<tr><td title="{finding.level}">{MARKS[finding.level]}</td>'
            f'<td style="text-align:left">{escape(finding.text)}'
            + "".join(f"<br><code>{escape(line.strip())}</code>" for line in finding.details())
            + "</td></tr>"
            for finding in self._findings
        )
        return f"<table><caption>numba-bootstrap</caption>{rows}</table>"
