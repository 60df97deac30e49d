"""Carries the import to workers that start afresh, in the data that their parent sends first."""

from __future__ import annotations

from .attachment import Attachment
from .repair import Repair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .calls import Original

REPAIR = Repair("workers", is_routine=True)


class _WorkerPayload:
    """Runs this source as it is unpickled. The worker's sys.path is not set by then, nor needed."""

    def __init__(self, source: str) -> None:
        self._source = source

    def __reduce__(self) -> tuple[Any, ...]:
        return exec, (self._source, {})


@REPAIR.wraps(".", "get_preparation_data")
def _add_payload(to: Attachment, original: Original) -> Any:
    from .autoload import AUTOLOAD_SOURCE

    data = {**original(), "numba_bootstrap": _WorkerPayload(AUTOLOAD_SOURCE)}
    to.applied(REPAIR, "workers make the import too")
    return data
