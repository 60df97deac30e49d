"""Every table of CUDA's releases, their PTX versions, drivers and GPUs."""

from __future__ import annotations

from .._core.value import NamedTuple
from .._core.versions import Version

# The PTX that a release writes, which is the highest that its driver accepts.
_PTX = {
    (10, 0): (6, 3), (10, 1): (6, 4), (10, 2): (6, 5),
    (11, 0): (7, 0), (11, 1): (7, 1), (11, 2): (7, 2), (11, 3): (7, 3), (11, 4): (7, 4),
    (11, 5): (7, 5), (11, 6): (7, 6), (11, 7): (7, 7), (11, 8): (7, 8),
    (12, 0): (8, 0), (12, 1): (8, 1), (12, 2): (8, 2), (12, 3): (8, 3), (12, 4): (8, 4),
    (12, 5): (8, 5), (12, 6): (8, 5), (12, 7): (8, 6), (12, 8): (8, 7), (12, 9): (8, 8),
    (13, 0): (9, 0), (13, 1): (9, 1), (13, 2): (9, 2), (13, 3): (9, 3), (13, 4): (9, 4),
    (13, 5): (9, 5),
}  # fmt: skip
_NEWEST = max(_PTX)
# The releases that NVIDIA has published as wheels. CUDA 12.7 was a driver only.
PUBLISHED = tuple(release for release in _PTX if release >= (11, 7) and release != (12, 7))
FIRST_NUMBA_FOR_CUDA_12 = (0, 57)
FIRST_NVJITLINK_FOR_NUMBA_CUDA = (12, 3)
MLIR_OLDEST_CUDA, MLIR_OLDEST_GPU = (12,), (7, 0)
# The first Numba with which a numba-cuda does not work, found by trying; each up to that release.
NUMBA_TOO_NEW = {(0, 20): (0, 63)}

# The first and the last release that compiles for some compute capabilities.
_CAPABILITIES = (
    ((10, 0), (10, 2), [(3, 0), (3, 2)]),
    ((10, 0), (11, 8), [(3, 5), (3, 7)]),
    ((10, 0), (12, 9), [(5, 0), (5, 2), (5, 3), (6, 0), (6, 1), (6, 2), (7, 0), (7, 2)]),
    ((10, 0), _NEWEST, [(7, 5)]),
    ((11, 0), _NEWEST, [(8, 0)]),
    ((11, 1), _NEWEST, [(8, 6)]),
    ((11, 4), _NEWEST, [(8, 7)]),
    ((11, 8), _NEWEST, [(8, 9), (9, 0)]),
    ((12, 8), (12, 9), [(10, 1)]),
    ((12, 8), _NEWEST, [(10, 0), (12, 0)]),
    ((12, 9), _NEWEST, [(10, 3), (12, 1)]),
    ((13, 0), _NEWEST, [(8, 8), (11, 0)]),
    ((13, 4), _NEWEST, [(10, 7)]),
)


class Release(NamedTuple):
    """What a release can do. Nothing is held against one of which nothing is known."""

    ptx: Version = ()
    capabilities: frozenset[Version] = frozenset()

    @property
    def oldest_gpu(self) -> Version:
        """The lowest compute capability that it compiles for."""
        return min(self.capabilities, default=())

    def knows(self, capability: Version) -> bool:
        """Whether it knows this compute capability by name."""
        return not self.capabilities or tuple(capability[:2]) in self.capabilities


def is_listed(cuda: Version) -> bool:
    """Whether the tables have this release. Any other has to be asked."""
    return cuda in _PTX


def listed(cuda: Version) -> Release:
    """What the tables say of a release; of a series, what any of its releases can do."""
    if not any(cuda == release[: len(cuda)] for release in _PTX if cuda):
        return Release()
    spans = (known for first, last, known in _CAPABILITIES if first[: len(cuda)] <= cuda <= last)
    return Release(_PTX.get(cuda, ()), frozenset().union(*spans))  # type: ignore[arg-type]
