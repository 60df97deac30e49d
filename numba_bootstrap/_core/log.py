"""The trace behind NUMBA_BOOTSTRAP_DEBUG. `logging` is imported only once it is asked for."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from logging import Logger

_logger: Logger | None = None


def enable() -> None:
    """Send the trace to stderr."""
    global _logger
    import logging

    if _logger is None:
        _logger = logging.getLogger("numba_bootstrap")
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter("numba_bootstrap: %(message)s"))
        _logger.addHandler(handler)
        _logger.setLevel(logging.DEBUG)
        _logger.propagate = False


def debug(message: str, *args: object) -> None:
    """Record one place looked at, or one decision."""
    if _logger is not None:
        from .text import harmless

        _logger.debug("%s", harmless(message % args))
