"""Numba's own ROCm target, which ended with 0.53, and Hygon's later builds of it."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any, Sequence

from ..._core.host import Host
from ..._runtime.watchlist import Row
from ..target import COMPILES_WITH_HLC, Kind, RocmTarget


class Roc(RocmTarget):
    """`numba.roc`, whose kernels are written in a dialect of their own."""

    newest = (0, 53, 1)
    spans = {COMPILES_WITH_HLC: "0-"}
    kernels = "roc"
    output = "a code object"

    def __init__(self, row: Row, host: Host, folder: str) -> None:
        super().__init__(row, host, folder)
        self.is_hygons = self.release >= (0, 54)

    def preloads(self, host: Host, late: bool) -> list[str]:
        return [Kind.HSA, Kind.ROCMLITE]

    def device_name(self) -> Any:
        return self.load().get_context().agent.name

    def compile(self, function: Any, args: Sequence[object], gpu: str) -> Any:
        roc, context = self.load(), SimpleNamespace(agent=SimpleNamespace(name=gpu.encode()))
        roc.hsadrv.devices.get_context = lambda: context  # all that a compile asks of the device
        code = roc.compiler.compile_kernel(function, tuple(map(self.typeof, args))).binary
        if code[:4] != b"\x7fELF" or code[18] != 224:
            raise AssertionError("the result is not an AMDGPU code object")
        return code
