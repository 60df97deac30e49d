"""Choosing by named criteria, which also tell why the winner won."""

from __future__ import annotations

from typing import Any, Callable, Iterable, Mapping, TypeVar

T = TypeVar("T")

# From what can be said of a winner to how well a candidate meets it; the weightiest first.
Criteria = Mapping[str, Callable[[T], Any]]


def ranked(candidates: Iterable[T], criteria: Criteria[T]) -> list[T]:
    """The candidates, best first. Equals keep their order."""
    return sorted(candidates, key=lambda c: [score(c) for score in criteria.values()], reverse=True)


def best(candidates: Iterable[T], criteria: Criteria[T]) -> T | None:
    """The winner, if there is a candidate."""
    return next(iter(ranked(candidates, criteria)), None)


def reason(winner: T, others: Iterable[T], criteria: Criteria[T]) -> str:
    """The first criterion that sets the winner above the best of the others; else empty."""
    second = best(others, criteria)
    if second is None:
        return ""
    return next((why for why, score in criteria.items() if score(winner) > score(second)), "")
