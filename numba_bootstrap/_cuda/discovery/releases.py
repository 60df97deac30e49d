"""Every table of CUDA's releases, their PTX versions, drivers and GPUs."""

from __future__ import annotations

from functools import lru_cache

from ..._core.value import NamedTuple
from ..._core.versions import Version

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
KNOWN = tuple(_PTX)
_NEWEST = max(KNOWN)
# The releases that NVIDIA has published as wheels. CUDA 12.7 was a driver only.
PUBLISHED = tuple(release for release in _PTX if release >= (11, 7) and release != (12, 7))
# Older ones, which conda-forge has as `cudatoolkit`.
ONLY_FOR_CONDA = tuple(release for release in _PTX if (10, 2) <= release < PUBLISHED[0])
# Those that Arm has wheels of, by whether the system is Windows.
PUBLISHED_FOR_ARM = {
    False: tuple(release for release in PUBLISHED if release == (11, 8) or release >= (12, 3)),
    True: tuple(release for release in PUBLISHED if release >= (13, 4)),
}
FIRST_NUMBA_FOR_CUDA_12 = (0, 57)
FIRST_WHEEL_WITH_CUDADEVRT = (12, 9)
KEPLER = (3, 7)  # the last of the GPUs whose drivers end before any of NVIDIA's wheels begin
FIRST_NVJITLINK_FOR_NUMBA_CUDA = (12, 3)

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

# The CUDA version of each branch of the driver. A later branch has at least the last one's.
DRIVERS = {
    450: (11, 0), 455: (11, 1), 460: (11, 2), 465: (11, 3), 470: (11, 4), 495: (11, 5),
    510: (11, 6), 515: (11, 7), 520: (11, 8), 525: (12, 0), 530: (12, 1), 535: (12, 2),
    545: (12, 3), 550: (12, 4), 555: (12, 5), 560: (12, 6), 565: (12, 7), 570: (12, 8),
    575: (12, 9), 580: (13, 0), 590: (13, 1), 595: (13, 2), 610: (13, 3), 615: (13, 4),
    620: (13, 5),
}  # fmt: skip

# Words in a GPU's name, and its compute capability. The first row that matches holds.
GPUS = (
    ("GB10|SPARK", (12, 1)),
    ("RTX PRO|(RTX )?50[5-9]0D?", (12, 0)),
    ("THOR", (11, 0)),
    ("G?B300", (10, 3)),
    ("G?B[12]00", (10, 0)),
    ("G?H[128]00|H20", (9, 0)),
    ("ADA|L(2|4|20|40)|(RTX )?40[5-9]0D?", (8, 9)),
    ("ORIN", (8, 7)),
    ("RTX A[0-9]{3,4}|A(2|10|10G|16|40|[2456][05]00)|(RTX )?30[5-9]0|RTX 2050", (8, 6)),
    ("A(30|100|800)", (8, 0)),
    ("T(4G?|[456][05]0|[12][02]00)|QUADRO RTX|TITAN RTX|(RTX )?20[678]0|(GTX )?16[356]0", (7, 5)),
    ("XAVIER", (7, 2)),
    ("G?V100|TITAN V", (7, 0)),
    ("G?P100", (6, 0)),
    ("P40?|QUADRO P[0-9]+|TITAN XP|TITAN X PASCAL|(GTX )?10[35-8]0", (6, 1)),
    ("M[46]0|GTX 9[5-8]0|GTX TITAN X", (5, 2)),
    ("M10|GTX 750", (5, 0)),
    ("K80", (3, 7)),
    ("K[24]0[CMX]?", (3, 5)),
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


def is_capability(capability: Version) -> bool:
    """Whether a GPU may have this compute capability: one of the tables', or a later one."""
    known = [other for *_, capabilities in _CAPABILITIES for other in capabilities]
    return capability in known or capability > max(known)


def first_driver(capability: Version) -> Version:
    """The CUDA version of the first driver that runs this GPU, if the tables have it."""
    return next((first for first, _, known in _CAPABILITIES if capability in known), ())


@lru_cache(maxsize=None)
def listed(cuda: Version) -> Release:
    """What the tables say of a release; of a series, what any of its releases can do."""
    if not any(cuda == release[: len(cuda)] for release in _PTX if cuda):
        return Release()
    spans = (known for first, last, known in _CAPABILITIES if first[: len(cuda)] <= cuda <= last)
    return Release(_PTX.get(cuda, ()), frozenset().union(*spans))  # type: ignore[arg-type]
