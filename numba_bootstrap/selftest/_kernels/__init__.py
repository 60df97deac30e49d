"""The self-test's kernels. They are private: read them to learn, but do not import them.

Every GEMM computes C = A @ B.T, as a linear layer does: A is M by K and B is N by K, in float16,
with sums in float32. From the plainest to the fastest, the kernels are naive, tiled, turing, mma
and wgmma. The last comes in many `tiles`, and `cost` chooses its `schedule`.
"""

from __future__ import annotations

from typing import Any, Callable, NamedTuple

Array = Any  # a device array
Launch = Callable[[], None]


class Kernel(NamedTuple):
    """A tensor-core kernel, whose arguments are all 64-bit integers, and how it is launched."""

    function: Callable[..., None]
    architecture: tuple[Any, ...]
    threads: int
    shared_bytes: int
    maps: int = 0  # the tensor maps in one more argument, which Numba has no type for
