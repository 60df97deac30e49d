"""All that the CUDA plan is made from, and the rules that say whether a CUDA version fits it."""

from __future__ import annotations

from typing import Mapping

from ..._core.host import Host
from ..._core.value import NamedTuple
from ..._core.versions import Version, dotted
from ..._faults import Finding
from .gpus import Driver, Gpu, Machine
from .kinds import PIN, Kind, Origin
from .releases import FIRST_NUMBA_FOR_CUDA_12, Release, listed
from .target import CudaTarget
from .toolkit import Piece

# The codes of the repairs that carry a plan out, which their files take from here. The plan is made
# without those that are off.
SEARCH, ASSEMBLER, RELABELLING, LTO_OFF = "library-search", "assembler", "ptx-version", "lto-off"
PLAN_REPAIRS = frozenset((SEARCH, ASSEMBLER, RELABELLING, LTO_OFF))
BARRIER = "grid-barrier"  # it changes no choice, only what is said of one


def nearness(piece: Piece) -> int:
    """Rank a piece by how it was found: a variable first, the driver last."""
    return -Origin.BEST_FIRST.index(piece.origin)


class Facts(NamedTuple):
    """The input of the plan."""

    host: Host
    target: CudaTarget
    found: tuple[Piece, ...] = ()  # one file appears once for each way that leads to it
    findings: tuple[Finding, ...] = ()  # of the user's variables
    torch: Version = ()  # the CUDA that torch was built for
    pin: str = ""
    stock: Mapping[str, Piece] = {}  # what Numba would take by itself, damaged or not
    asked: Mapping[Version, Release] = {}  # releases that our tables lack
    driver: Driver = Driver()
    machine: Machine = Machine()
    loaded: Piece | None = None  # a libNVVM that Numba already holds
    strict: bool = False
    off: frozenset[str] = frozenset()  # the codes of repairs

    @property
    def driver_name(self) -> str:
        """As in "driver 580.178.04 (CUDA 13.0)"."""
        release = f"driver {self.driver.release}" if self.driver.release else "the driver"
        return f"{release} (CUDA {dotted(self.driver.cuda)})"

    def pieces(self, kind: str, with_defects: bool = False) -> list[Piece]:
        """The candidates of one kind. A pin excludes all others, except the process's linker."""
        if SEARCH in self.off and kind not in (Kind.NVJITLINK, Kind.BUILTINS):
            stock_choice = self.stock.get(kind)
            return (
                [stock_choice] if stock_choice and (with_defects or not stock_choice.defect) else []
            )
        return [
            piece
            for piece in self.found
            if piece.kind == kind
            and (with_defects or not piece.defect)
            and (piece.origin == PIN or not self.pin or kind == Kind.NVJITLINK)
        ]

    def release(self, cuda: Version) -> Release:
        """What a CUDA version can do, by our tables or by its own word."""
        return self.asked.get(cuda) or listed(cuda)

    def dropped(self, cuda: Version) -> list[str]:
        """For each GPU that this CUDA version cannot serve, the reason."""
        return list(filter(None, (self._cannot_serve(cuda, gpu) for gpu in self.driver.gpus)))

    def served(self, cuda: Version) -> int:
        """How many of the GPUs this CUDA version serves."""
        return len(self.driver.gpus) - len(self.dropped(cuda))

    def knows_gpus(self, cuda: Version) -> bool:
        """Whether this CUDA version knows every GPU by name."""
        return all(self.release(cuda).knows(gpu.capability) for gpu in self.driver.gpus)

    def unfit(self, cuda: Version) -> str:
        """Why this CUDA version cannot serve this Numba or any of the GPUs; else empty."""
        if not cuda:
            return ""
        if cuda < self.target.oldest_cuda[: len(cuda)]:
            return f"is too old: {self.target.label} starts at {dotted(self.target.oldest_cuda)}"
        if cuda[0] >= 12 and () < self.target.numba < FIRST_NUMBA_FOR_CUDA_12:
            needed, found = dotted(FIRST_NUMBA_FOR_CUDA_12), dotted(self.target.numba)
            return f"needs Numba {needed} or later, and this is {found} (IR version 1.6, not 2.0)"
        return "" if self.served(cuda) else next(iter(self.dropped(cuda)), "")

    def is_too_old(self, nvrtc: Piece) -> bool:
        """Whether the target cannot compile CUDA C++ with this NVRTC."""
        return bool(nvrtc.version) and nvrtc.version < self.target.oldest_nvrtc

    def _cannot_serve(self, cuda: Version, gpu: Gpu) -> str:
        oldest = self.release(cuda).oldest_gpu
        named = f"the {gpu.name} (compute capability {dotted(gpu.capability)})"
        if gpu.capability < self.target.oldest_gpu:
            start = f"{self.target.name} starts at {dotted(self.target.oldest_gpu)}"
            return f"cannot serve {named}: {start}"
        if gpu.capability < oldest:
            return f"cannot compile for {named}: it starts at {dotted(oldest)}"
        # The driver's linker takes PTX for an older GPU; nvJitLink has to know this one.
        if self.target.uses_nvjitlink and not self.release(cuda).knows(gpu.capability):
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
        written, accepted = self.release(cuda).ptx, self.release(driver).ptx
        if nvjitlink or not accepted or written <= accepted:
            return ""
        if self.target.own_linker and cuda[0] == driver[0]:
            return ""
        limit = f"{self.driver_name} accepts at most {dotted(accepted)}"
        return f"writes PTX {dotted(written)}, but {limit}"
