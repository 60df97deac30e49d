"""All that the CUDA plan is made from, and the rules that say whether a CUDA version fits it."""

from __future__ import annotations

from ..._core.files import Version, dotted
from ..._core.host import Host
from ..._core.value import NamedTuple
from ..discovery.driver import Driver
from ..discovery.inventory import PIN, SETTINGS, Inventory
from ..discovery.target import Target
from ..discovery.toolkit import Piece

# How a piece was found, best first.
ORIGINS = (*SETTINGS, "pip", "torch", "conda", "system", "loader", "triton", "driver")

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


def newest_first(piece: Piece) -> Version:
    """A key to sort pieces by."""
    return tuple(-number for number in (*piece.version, 0, 0)[:2])


class Facts(NamedTuple):
    """The input of the plan. `loaded` is a libNVVM that Numba already holds."""

    host: Host
    target: Target
    inventory: Inventory
    driver: Driver = Driver()
    loaded: str = ""
    strict: bool = False

    @property
    def driver_name(self) -> str:
        """As in "driver 580.178.04 (CUDA 13.0)"."""
        release = f"driver {self.driver.release}" if self.driver.release else "the driver"
        return f"{release} (CUDA {dotted(self.driver.cuda)})"

    def pieces(self, kind: str, with_defects: bool = False) -> list[Piece]:
        """The candidates of one kind. A pin excludes all others, except the process's linker."""
        return [
            piece._replace(version=self.driver.cuda) if piece.origin == "driver" else piece
            for piece in self.inventory.pieces
            if piece.kind == kind
            and (with_defects or not piece.defect)
            and (piece.origin == PIN or not self.inventory.pinned or kind == "nvjitlink")
        ]

    def unfit(self, cuda: Version) -> str:
        """Why this CUDA version cannot serve this Numba or any of the GPUs; else empty."""
        if not cuda:
            return ""
        numba, gpus = self.target.numba, self.driver.gpus
        if cuda[0] >= 12 and numba and numba < (0, 57):
            return (
                f"needs Numba 0.57 or later, and this is {dotted(numba)} (IR version 1.6, not 2.0)"
            )
        reasons = []
        for gpu in gpus:
            named = f"the {gpu.name} (compute capability {dotted(gpu.capability)})"
            if gpu.capability < oldest_gpu(cuda):
                reasons.append(
                    f"cannot compile for {named}: it starts at {dotted(oldest_gpu(cuda))}"
                )
            # The driver's linker takes PTX for an older GPU; nvJitLink has to know this one.
            elif self.target.uses_nvjitlink and not knows_gpu(cuda, gpu.capability):
                reasons.append(f"is older than {named}, and cannot compile for it")
        return reasons[0] if gpus and len(reasons) == len(gpus) else ""

    def refusal(self, cuda: Version, nvjitlink: Version = ()) -> str:
        """Why the linker in use refuses what this CUDA version writes; else empty."""
        driver = self.driver.cuda
        if not driver or len(cuda) < 2:
            return ""
        if nvjitlink and cuda[0] < 12:
            return f"writes LTO-IR that is too old for nvJitLink {dotted(nvjitlink)}"
        if nvjitlink:
            newer = cuda[: len(nvjitlink)] > nvjitlink
            return f"is newer than nvJitLink {dotted(nvjitlink)}, which refuses its output" * newer
        if ptx(cuda) <= ptx(driver) or (self.target.own_linker and cuda[0] == driver[0]):
            return ""
        return (
            f"writes PTX {dotted(ptx(cuda))}, "
            f"but {self.driver_name} accepts at most {dotted(ptx(driver))}"
        )
