"""Sets what the plan says, at our import: the ROCm targets read their variables at theirs."""

from __future__ import annotations

from typing import Any

from ..._runtime.session import Attachment
from ..attachment import CAPTURED_ERRORS, decide, warnings


def apply(to: Attachment) -> None:
    """Discover, plan, and set the variables."""
    plan = decide(to.host)[1]
    to.session.variables.follow(CAPTURED_ERRORS, _follow)
    for name, value in plan.variables.items():
        to.session.variables.set(name, value)
    to.session.record(warnings(to.host, plan))


def _follow(config: Any, value: str | None) -> None:
    if hasattr(config, "CAPTURED_ERRORS"):
        config.CAPTURED_ERRORS = value or "old_style"
