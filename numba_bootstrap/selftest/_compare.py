"""Judging a kernel's result."""

from typing import Any

import numpy as np


def agree(result: Any, expected: Any, tolerance: float) -> str:
    """Fail unless every element is within `tolerance` of the largest expected one. NaN fails."""
    errors = np.abs(np.asarray(result, np.float64) - expected) / np.abs(expected).max()
    wrong = ~(errors <= tolerance)
    if wrong.any():
        first = tuple(int(i) for i in np.argwhere(wrong)[0])
        raise AssertionError(
            f"{wrong.sum()} of {wrong.size} values are wrong: "
            f"at {first}, {result[first]} should be {expected[first]}"
        )
    return f"largest error {errors.max():.0e}" if errors.any() else "exact"
