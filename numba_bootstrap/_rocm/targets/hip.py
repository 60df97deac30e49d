"""AMD's numba-hip."""

from __future__ import annotations

from typing import Any, Sequence

from ..._core.host import Host
from ..target import USES_HIP_BINDINGS, Kind, RocmTarget


class Hip(RocmTarget):
    """`numba.hip`, which runs kernels that are written for CUDA."""

    distribution = "numba-hip"
    newest = (0, 2, 1)
    spans = {USES_HIP_BINDINGS: "0-"}
    needs = (Kind.HIP, Kind.COMGR, Kind.LIBCLANG)
    output = "LLVM code"

    def preloads(self, host: Host, late: bool) -> list[str]:
        if late or host.locate("rocm_sdk"):  # AMD's wheels find their own
            return []
        return [*self.needs, host.locate("rocm/bindings/llvm/libLLVM.so")]

    def load(self, module: str = "") -> Any:
        loaded = super().load(module)
        if not module:
            loaded.pose_as_cuda()
        return loaded

    def device_name(self) -> Any:
        return self.load().get_current_device().name

    def compile(self, function: Any, args: Sequence[object], gpu: str) -> Any:
        return self.load().compile_ptx(function, tuple(map(self.typeof, args)), cc=gpu)[0]
