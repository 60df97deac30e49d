"""A report as JSON has it."""

from __future__ import annotations

import socket
import time
from typing import Any

from .._core import VERSION
from .._core.host import Host
from . import SCHEMA, Report
from .job import place_in_job


def document(report: Report) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "ok": report.ok,
        "usable": report.usable,
        "reason": report.reason,
        "verdict": report.verdict,
        "verdicts": {name: own.verdict for name, own in report.by_target().items()},
        "trials": [trial.to_dict() for trial in report.trials],
        "host": socket.gethostname(),
        "job": place_in_job(Host.current()),
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(report.made_at)),
        "version": VERSION,
        "active": report.active,
        "backend": report.backend,
        "target": report.target and dict(report.target),
        "driver": report.driver and dict(report.driver),
        "gpus": [{"name": name, "architecture": kind} for name, kind in report.gpus],
        "libraries": {kind: library.to_dict() for kind, library in report.libraries.items()},
        "passed_over": [{**other.to_dict(), "reason": why} for other, why in report.passed_over],
        "packages": dict(report.packages),
        "repairs": dict(report.repairs),
        "repair_states": {code: said._asdict() for code, said in report.states.items()},
        "variables": dict(report.variables),
        "findings": [finding.to_dict() for finding in report.findings],
    }
