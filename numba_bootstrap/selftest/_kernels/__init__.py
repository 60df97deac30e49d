"""The self-test's kernels. They are private: read them to learn, but do not import them.

Every GEMM computes C = A @ B.T, as a linear layer does: A is M by K and B is N by K, in float16,
with sums in float32. Each module is one rung of a ladder: naive, tiled, mma, wgmma.
"""

from typing import Any, Callable

Array = Any  # a device array
Launch = Callable[[], None]
