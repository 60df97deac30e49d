"""AMD's numba-hip."""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Sequence

from ..._core.host import Host
from ..._runtime.patches import Patches
from ..target import LACKS_STAR_ARGS, USES_HIP_BINDINGS, Kind, RocmTarget

if TYPE_CHECKING:
    from ..._report.compiled import Compiled

_RESOURCES = (".vgpr_count", ".group_segment_fixed_size", ".private_segment_fixed_size")


class Hip(RocmTarget):
    """`numba.hip`, which runs kernels that are written for CUDA."""

    distribution = "numba-hip"
    newest = (0, 2, 1)
    spans = {USES_HIP_BINDINGS: "0-", LACKS_STAR_ARGS: "0-"}
    needs = (Kind.HIP, Kind.COMGR, Kind.LIBCLANG)

    def preloads(self, host: Host, late: bool) -> list[str]:
        return [] if late or host.locate("rocm_sdk") else [*self.needs]  # AMD's wheels find theirs

    def device_name(self) -> Any:
        return self.load().get_current_device().name

    def global_index(self) -> Any:
        hip = self.load()
        return hip.jit(device=True)(lambda: hip.grid(1))

    def _compile(self, kernel: Any, types: Sequence[Any], gpu: str, patches: Patches) -> Compiled:
        from ..._report.compiled import Compiled

        context = SimpleNamespace(device=SimpleNamespace(amdgpu_arch=gpu, id=0))
        patches.answer_in_this_thread(self.load(".hipdrv.devices"), "get_context", context)
        patches.wrap(self.load(".codegen").HIPCodeLibrary, "get_unlinked_llvm_ir", _for_one_gpu)
        kernel = kernel if hasattr(kernel, "targetoptions") else self.load().jit(kernel)
        built = self.load(".dispatcher")._Kernel(kernel.py_func, types, **kernel.targetoptions)
        code = built.library.get_codeobj(gpu)
        (own,) = self.load("rocm.comgr").parse_code_obj_metadata(code, len(code))["amdhsa.kernels"]
        registers, shared, local = (int(own[name]) for name in _RESOURCES)
        return Compiled(gpu, "", registers, shared, local, code)


def _for_one_gpu(original: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """A device function gathers the marks of each GPU that it is linked for. Leave it as it was."""
    before = [(f.attributes, set(f.attributes)) for f in args[0]._module.functions]
    for attributes, marks in before:
        attributes.difference_update(mark for mark in marks if mark.startswith('"target-'))
    try:
        return original(*args, **kwargs)
    finally:
        for attributes, marks in before:
            attributes.clear()
            attributes.update(marks)
