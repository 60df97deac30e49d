"""Which of torch's CUDA builds a driver and some GPUs can run.

The facts are from https://github.com/pytorch/pytorch/blob/main/RELEASE.md, for x86-64.
"""

from __future__ import annotations

from typing import NamedTuple, Sequence

from .._core.versions import Version

INDEX = "https://download.pytorch.org/whl/"


class Build(NamedTuple):
    """It has code for the GPUs from `oldest` to `newest`. `last` is torch's last with it."""

    cuda: Version
    oldest: Version
    newest: Version
    last: str = ""

    @property
    def name(self) -> str:
        return "cu{}{}".format(*self.cuda)

    def serves(self, capability: Version) -> bool:
        return self.oldest <= capability and capability[:1] <= self.newest[:1]


# The best first: one that torch still makes, and that the driver need not be new for.
BUILDS = (
    Build((13, 0), (7, 5), (12, 0)),
    Build((13, 2), (7, 5), (12, 0)),
    Build((12, 6), (5, 0), (9, 0), "2.14"),
    Build((12, 8), (7, 5), (12, 0), "2.11"),
    Build((11, 8), (5, 0), (9, 0), "2.7"),
)


def runnable(driver: Version, capabilities: Sequence[Version]) -> list[Build]:
    """A build runs on any driver of its own major version of CUDA, or of a later one."""
    return [b for b in BUILDS if b.cuda[:1] <= driver[:1] and all(map(b.serves, capabilities))]


def lacks(cuda: Version, capabilities: Sequence[Version]) -> Version:
    """The first of these GPUs that a build for this CUDA is sure to have no code for."""
    # Only a series' bounds are the same in all of torch's releases.
    oldest = (7, 5) if cuda >= (13,) else (7, 0) if cuda >= (12, 8) else ()
    newest = (10,) if cuda < (12, 8) else (99,)
    return next((gpu for gpu in capabilities if not oldest <= gpu < newest), ())


def advice(driver: Version, capabilities: Sequence[Version]) -> tuple[str, str]:
    """A sentence that names the builds, and how to install the best."""
    builds = runnable(driver, capabilities)
    if not builds:
        return "None of torch's current CUDA builds can run here.", "update the driver"
    names = (f"{b.name} (up to torch {b.last})" if b.last else b.name for b in builds)
    text = f"This driver and GPU can run torch's builds {', '.join(names)}."
    return text, f"pip install torch --index-url {INDEX}{builds[0].name}"
