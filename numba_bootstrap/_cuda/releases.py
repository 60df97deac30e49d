"""Every table of CUDA's releases, their PTX versions, drivers and GPUs."""

from .._core.versions import Version

# The releases that NVIDIA has published as wheels. CUDA 12.7 was a driver only.
PUBLISHED = (
    (11, 7), (11, 8),
    (12, 0), (12, 1), (12, 2), (12, 3), (12, 4), (12, 5), (12, 6), (12, 8), (12, 9),
    (13, 0), (13, 1), (13, 2), (13, 3), (13, 4), (13, 5),
)  # fmt: skip
FIRST_NUMBA_FOR_CUDA_12 = (0, 57)
FIRST_NVJITLINK_FOR_NUMBA_CUDA = (12, 3)

# CUDA 12.6 brought no new PTX version, so the rest of that series is one behind.
_PTX = {(12, 6): (8, 5), (12, 7): (8, 6), (12, 8): (8, 7), (12, 9): (8, 8)}
_OLDEST_GPU = {11: (3, 5), 12: (5, 0), 13: (7, 5)}
_FIRST_CUDA_FOR_GPU = {
    (8, 7): (11, 4), (8, 9): (11, 8), (9, 0): (11, 8), (10, 0): (12, 8), (10, 1): (12, 8),
    (12, 0): (12, 8), (10, 3): (12, 9), (12, 1): (12, 9), (8, 8): (13, 0), (11, 0): (13, 0),
}  # fmt: skip


def ptx(cuda: Version) -> Version:
    """The PTX version that a toolkit writes, which is the highest that its driver accepts."""
    return _PTX.get((cuda[0], cuda[1]), (cuda[0] - 4, cuda[1]))


def oldest_gpu(cuda: Version) -> Version:
    """The lowest compute capability that a toolkit compiles for."""
    return _OLDEST_GPU.get(min(cuda[0], max(_OLDEST_GPU)), (3, 0)) if cuda else ()


def knows_gpu(cuda: Version, capability: Version) -> bool:
    """Whether a toolkit is recent enough to know this compute capability by name."""
    first = _FIRST_CUDA_FOR_GPU.get((capability[0], capability[1]), ())
    return cuda >= first[: len(cuda)]
