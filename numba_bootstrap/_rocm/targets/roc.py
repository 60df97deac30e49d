"""Numba's own ROCm target, which ended with 0.53, and Hygon's later builds of it."""

from __future__ import annotations

import re
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Sequence

from ..._core.host import Host
from ..._runtime.patches import Patches
from ..._runtime.watchlist import Row
from ..target import COMPILES_WITH_HLC, WRITES_ARGUMENTS, Kind, RocmTarget

if TYPE_CHECKING:
    from ..._report.compiled import Compiled

# As the assembly has them: from version 3 of the code object, and in version 2.
_RESOURCES = (
    r"\.vgpr_count:|workitem_vgpr_count =",
    r"\.group_segment_fixed_size:|group_segment_byte_size =",
    r"\.private_segment_fixed_size:|private_segment_byte_size =",
)


class Roc(RocmTarget):
    """`numba.roc`, whose kernels are written in a dialect of their own."""

    newest = (0, 53, 1)
    spans = {COMPILES_WITH_HLC: "0-", WRITES_ARGUMENTS: "0-"}
    kernels = "roc"
    dispatchers = ".decorators"

    def __init__(self, row: Row, host: Host, folder: str) -> None:
        super().__init__(row, host, folder)
        self.is_hygons = self.release >= (0, 54)

    def preloads(self, host: Host, late: bool) -> list[str]:
        return [Kind.HSA, Kind.ROCMLITE]

    def device_name(self) -> Any:
        return self.load().get_context().agent.name

    def global_index(self) -> Any:
        roc = self.load()
        return roc.jit(device=True)(lambda: roc.get_global_id(0))

    def _compile(self, kernel: Any, types: Sequence[Any], gpu: str, patches: Patches) -> Compiled:
        from ..._report.compiled import Compiled

        if hasattr(kernel, "binary"):
            raise TypeError("with a signature, `roc.jit` keeps no function: pass the plain one")
        context = SimpleNamespace(agent=SimpleNamespace(name=gpu.partition(":")[0].encode()))
        patches.answer_in_this_thread(self.load(".hsadrv.devices"), "get_context", context)
        built = self.load(".compiler").compile_kernel(getattr(kernel, "py_func", kernel), types)
        if built.binary[:4] != b"\x7fELF" or built.binary[18] != 224:
            raise AssertionError("the result is not an AMDGPU code object")
        found = (re.search(f"(?:{name}) *([0-9]+)", built.assembly) for name in _RESOURCES)
        registers, shared, local = (int(match[1]) if match else None for match in found)
        return Compiled(gpu, "", registers, shared, local, built.binary)
