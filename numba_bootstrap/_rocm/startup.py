"""Sets what the plan says, at our import: the ROCm targets read their variables at theirs."""

from __future__ import annotations

from typing import Any

from .._core.host import Host
from .._runtime.session import Session
from .loaded_target import CAPTURED_ERRORS, decide, warnings


def prepare(session: Session, host: Host) -> None:
    """Discover, plan, and set the variables."""
    plan = decide(host)[1]
    session.variables.follow(CAPTURED_ERRORS, _follow)
    for name, value in plan.variables.items():
        session.variables.set(name, value)
    session.record(warnings(host, plan))


def _follow(config: Any, value: str | None) -> None:
    if hasattr(config, "CAPTURED_ERRORS"):
        config.CAPTURED_ERRORS = value or "old_style"
