"""Timing bursts of launches by the GPU's own clock."""

from __future__ import annotations

import time
from typing import Any, Iterable, Iterator, TypeVar

from ._kernels import Launch
from ._kernels.target import cuda

_MOST_LAUNCHES = 500
_REST_PER_BURST, _LONGEST_REST_MS = 10, 50
_Entrant = TypeVar("_Entrant")


def launches_in(burst_ms: float, launch_ms: float) -> int:
    """How many launches make a burst of about that length."""
    return min(max(round(burst_ms / launch_ms), 1), _MOST_LAUNCHES)


def by_turns(entrants: Iterable[_Entrant], rounds: int) -> Iterator[tuple[int, _Entrant]]:
    """Each round's number with each entrant. The order reverses, so that none is always last."""
    for lap in range(rounds):
        for entrant in list(entrants)[:: -1 if lap % 2 else 1]:
            yield lap, entrant


def rest(burst_ms: float) -> None:
    """Wait before such a burst, or it would start throttled by the one before it."""
    time.sleep(min(_REST_PER_BURST * burst_ms, _LONGEST_REST_MS) / 1000)


def milliseconds(burst: Launch, repeats: int, stream: Any) -> float:
    """So many bursts are timed, after as many that keep the GPU busy while Python queues them."""
    start, end = cuda.event(), cuda.event()
    for event in (start, end):
        for _ in range(repeats):
            burst()
        event.record(stream)
    end.synchronize()
    return float(cuda.event_elapsed_time(start, end))
