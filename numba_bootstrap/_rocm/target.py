"""What the ROCm plan and the repairs ask of a target."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable, Sequence

from .._core.host import Host
from .._runtime.patches import Patches
from .._runtime.target import Target, Trait

if TYPE_CHECKING:
    from .._report.compiled import Compiled

COMPILES_WITH_HLC = Trait()  # it has the package `hlc`, which runs LLVM's tools or librocmlite
WRITES_ARGUMENTS = Trait()  # it lays out a kernel's arguments itself, and not through HIP
USES_HIP_BINDINGS = Trait()  # AMD's Python packages, which are built for one ROCm and read its root
LACKS_STAR_ARGS = Trait()  # which Numba's `min` and `max` take from 0.66


class Kind:
    """What a part is. JSON shows these names."""

    HSA = "hsa"
    HIP = "hip"
    COMGR = "comgr"
    LIBCLANG = "libclang"
    LIBLLVM = "libllvm"
    LLVM = "llvm"
    BITCODE = "bitcode"
    ROCMLITE = "rocmlite"


class RocmTarget(Target):
    """A target for AMD's or Hygon's GPUs."""

    needs: tuple[str, ...] = (Kind.HSA, Kind.BITCODE, Kind.LLVM)  # the runtime first
    has_float16 = False
    is_hygons = False  # it comes with DTK, and has a toolchain of its own

    def preloads(self, host: Host, late: bool) -> list[str]:
        """The kinds of library to load before it does."""
        raise NotImplementedError

    def device_name(self) -> str | bytes:
        """Open the GPU, and return its name."""
        raise NotImplementedError

    def global_index(self) -> Callable[[], int]:
        """A device function that gives a work-item's place along x."""
        raise NotImplementedError

    def compile(self, kernel: Any, args: Any, gpu: str) -> Compiled:
        """A kernel or a function as a code object, for a GPU that need not be here."""
        patches = Patches()
        with self.load("numba.core.compiler_lock").global_compiler_lock:
            try:
                return self._compile(kernel, self.argument_types(args), gpu, patches)
            finally:
                patches.undo()

    def _compile(self, kernel: Any, types: Sequence[Any], gpu: str, patches: Patches) -> Compiled:
        """`patches` takes those that make `gpu` the current one."""
        raise NotImplementedError
