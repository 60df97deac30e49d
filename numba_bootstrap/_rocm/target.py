"""What the ROCm plan and the repairs ask of a target."""

from __future__ import annotations

from typing import Any, Sequence

from .._core.host import Host
from .._runtime.target import Target, Trait

COMPILES_WITH_HLC = Trait()  # it has the package `hlc`, which runs LLVM's tools or librocmlite
USES_HIP_BINDINGS = Trait()  # AMD's Python packages, which are built for one ROCm and read its root


class Kind:
    """What a part is. JSON shows these names."""

    HSA = "hsa"
    HIP = "hip"
    COMGR = "comgr"
    LIBCLANG = "libclang"
    LLVM = "llvm"
    BITCODE = "bitcode"
    ROCMLITE = "rocmlite"


class RocmTarget(Target):
    """A target for AMD's or Hygon's GPUs."""

    needs: tuple[str, ...] = (Kind.HSA, Kind.BITCODE, Kind.LLVM)  # the runtime first
    output = ""  # what `compile` returns, in words
    is_hygons = False  # it comes with DTK, and has a toolchain of its own

    def preloads(self, host: Host, late: bool) -> list[str]:
        """The libraries to load before it does: kinds of part, and absolute paths."""
        raise NotImplementedError

    def device_name(self) -> str | bytes:
        """Open the GPU, and return its name."""
        raise NotImplementedError

    def compile(self, function: Any, args: Sequence[object], gpu: str) -> Any:
        """Compile a kernel for arguments like these and a GPU that need not be here."""
        raise NotImplementedError
