"""All that the CUDA plan is made from, and the rules that say whether a CUDA version fits it."""

from __future__ import annotations

from typing import Mapping

from ..._core.value import NamedTuple
from ..._core.versions import Version, dotted
from ..discovery.driver import Driver, Gpu, Machine
from ..discovery.inventory import Inventory
from ..discovery.kinds import PIN, Kind, Origin
from ..discovery.target import Target
from ..discovery.toolkit import Piece
from ..releases import FIRST_NUMBA_FOR_CUDA_12, knows_gpu, oldest_gpu, ptx


def nearness(piece: Piece) -> int:
    """How much the way that a piece was found speaks for it."""
    return -Origin.BEST_FIRST.index(piece.origin)


class Facts(NamedTuple):
    """The input of the plan."""

    target: Target
    inventory: Inventory
    stock: Mapping[str, Piece] = {}  # what Numba would take by itself
    driver: Driver = Driver()
    machine: Machine = Machine()
    loaded: Piece | None = None  # a libNVVM that Numba already holds
    strict: bool = False

    @property
    def driver_name(self) -> str:
        """As in "driver 580.178.04 (CUDA 13.0)"."""
        release = f"driver {self.driver.release}" if self.driver.release else "the driver"
        return f"{release} (CUDA {dotted(self.driver.cuda)})"

    def pieces(self, kind: str, with_defects: bool = False) -> list[Piece]:
        """The candidates of one kind. A pin excludes all others, except the process's linker."""
        return [
            piece._replace(version=self.driver.cuda) if piece.origin == Origin.DRIVER else piece
            for piece in self.inventory.pieces
            if piece.kind == kind
            and (with_defects or not piece.defect)
            and (piece.origin == PIN or not self.inventory.pin or kind == Kind.NVJITLINK)
        ]

    def knows_gpus(self, cuda: Version) -> bool:
        """Whether this CUDA version knows every GPU by name."""
        return all(knows_gpu(cuda, gpu.capability) for gpu in self.driver.gpus)

    def unfit(self, cuda: Version) -> str:
        """Why this CUDA version cannot serve this Numba or any of the GPUs; else empty."""
        if not cuda:
            return ""
        if cuda[0] >= 12 and () < self.target.numba < FIRST_NUMBA_FOR_CUDA_12:
            needed, found = dotted(FIRST_NUMBA_FOR_CUDA_12), dotted(self.target.numba)
            return f"needs Numba {needed} or later, and this is {found} (IR version 1.6, not 2.0)"
        reasons = [self._cannot_serve(cuda, gpu) for gpu in self.driver.gpus]
        return reasons[0] if reasons and all(reasons) else ""

    def _cannot_serve(self, cuda: Version, gpu: Gpu) -> str:
        named = f"the {gpu.name} (compute capability {dotted(gpu.capability)})"
        if gpu.capability < oldest_gpu(cuda):
            return f"cannot compile for {named}: it starts at {dotted(oldest_gpu(cuda))}"
        # The driver's linker takes PTX for an older GPU; nvJitLink has to know this one.
        if self.target.uses_nvjitlink and not knows_gpu(cuda, gpu.capability):
            return f"is older than {named}, and cannot compile for it"
        return ""

    def refusal(self, cuda: Version, nvjitlink: Version = ()) -> str:
        """Why the linker in use refuses what this CUDA version writes; else empty."""
        driver = self.driver.cuda
        if not driver or len(cuda) < 2:
            return ""
        if nvjitlink and cuda[0] < 12:
            return f"writes LTO-IR that is too old for nvJitLink {dotted(nvjitlink)}"
        if nvjitlink and cuda[: len(nvjitlink)] > nvjitlink:
            return f"is newer than nvJitLink {dotted(nvjitlink)}, which refuses its output"
        if nvjitlink or ptx(cuda) <= ptx(driver):
            return ""
        if self.target.own_linker and cuda[0] == driver[0]:
            return ""
        return (
            f"writes PTX {dotted(ptx(cuda))}, "
            f"but {self.driver_name} accepts at most {dotted(ptx(driver))}"
        )
