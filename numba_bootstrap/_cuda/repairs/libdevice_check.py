"""Keeps libdevice from libNVVM 12.9's verifier, which refuses it.

Numba adds libdevice, verifies and compiles. Recent numba-cuda adds it after verifying, as we do.
"""

from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..discovery.kinds import Kind
from ..loaded_target import Cuda, planned

LIBDEVICE_REFUSED = Fault("libdevice-check", fixed_by=FixedBy.IMPORT,
    effect="some maths functions do not compile in kernels",
    cause="libNVVM 12.9 fails to verify its own libdevice, for `math.copysign`, `cmath`, and on "
    "Numba 0.68 any complex division.",
    fix="verifies the kernel before libdevice is added",
    errors=("Unsupported intrinsic: llvm.copysign",))  # fmt: skip

REPAIR = Repair(LIBDEVICE_REFUSED, where=planned(traits.VERIFIES_LIBDEVICE))


class _AddingLast:
    """Stands in for a compilation unit's libNVVM, up to the call that compiles."""

    def __init__(self, unit: Any, add_libdevice: Original) -> None:
        self._unit, self._nvvm, self._add_libdevice = unit, unit.driver, add_libdevice

    def __getattr__(self, name: str) -> Any:
        if name == "nvvmCompileProgram":
            self._unit.driver = self._nvvm
            self._add_libdevice()
        return getattr(self._nvvm, name)


@REPAIR.wraps(".cudadrv.nvvm", "CompilationUnit.lazy_add_module")
def _add_after_verifying(cuda: Cuda, original: Original, self: Any) -> Any:
    if cuda.plan().version(Kind.NVVM) != (12, 9):
        return original()
    self.driver = _AddingLast(self, original)
    cuda.applied(REPAIR, "kernels are verified before libdevice is added")
    return None
