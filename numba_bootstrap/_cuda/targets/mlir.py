"""NVIDIA's numba-cuda-mlir, which stands beside Numba and never imports it."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from ..._core.host import Host
from ..._core.versions import Version
from ..._runtime.patches import Patches
from ..._runtime.watchlist import Row
from ..discovery import traits
from ..discovery.target import CudaTarget


class Mlir(CudaTarget):
    """It wakes with its copy of numba-cuda's driver and search, and compiles in other modules."""

    distribution = "numba-cuda-mlir"
    api = "numba_cuda_mlir.cuda"
    types = "numba_cuda_mlir.numba_cuda.types"
    config = "numba_cuda_mlir.numba_cuda.core.config"
    dispatchers = "numba_cuda_mlir.descriptor"
    callee_compilers = "*._compile_as_device_callee|*._compile_device_callee|*.compile_device"
    newest = (0, 6, 1)
    oldest_gpu = (7, 0)
    spans = {
        traits.USES_PATHFINDER: "0-",
        traits.ASKS_NVRTC: "0-",
        traits.ASKS_CUDART_AT_IMPORT: "0-",
        traits.NEEDS_NVRTC_12: "0-",
        traits.LINKS_BY_NVJITLINK: "0-",
        traits.PREFERS_BINDING: "0-",
        traits.OVERLOADS_NUMPY: "0-",
        traits.IMPORTS_BOOL: "0-",
        traits.READS_BYTECODE: "0-",
        traits.HAS_BFLOAT16: "0-",
        traits.TYPES_ARE_A_PACKAGE: "0-",
        traits.LINKS_CPP_BY_NVJITLINK: "0-",
    }
    names = {
        traits.COMPILES_KERNEL: [
            ("numba_cuda_mlir.mlir_optimization", "optimize"),
            ("numba_cuda_mlir.mlir_compiler", "compile_mlir"),
        ],
        traits.READS_CACHE: [("numba_cuda_mlir.caching", "MLIRCacheImpl.rebuild")],
        traits.WRITES_CACHE: [("numba_cuda_mlir.caching", "MLIRCacheImpl.check_cachable")],
        traits.LOWERS_BARRIER: [("numba_cuda_mlir.lowering.cuda", "_grid_group_sync_cg")],
        traits.TAKES_LTO_OPTION: [("numba_cuda_mlir.linker", "resolve_link_plan")],
    }

    def __init__(self, row: Row, host: Host, folder: str) -> None:
        super().__init__(row, host, folder)
        self.tag, self.numba, self.oldest_cuda = "mlir", (), (12,)

    def typeof(self, value: object) -> Any:
        return self.load(".typing.typeof").typeof(value)

    def build(self, function: Any, types: Any, options: dict[str, Any], link: bool) -> Any:
        patches, dispatcher = Patches(), self.load(self.dispatchers).MLIRDispatcher
        try:
            linked = link and dispatcher(function, dict(options)).compile(types).metadata
            if linked and linked["ptx"]:
                return linked["ptx"], linked["cubin"], []
            # It writes PTX only without link-time optimisation, and always goes on to link.
            linker = self.load("numba_cuda_mlir.linker").Linker
            for name in ("add_file_guess_ext", "add_ptx", "complete"):
                patches.set(linker, name, lambda *args, **kwargs: SimpleNamespace(code=None))
            plain = {**options, "lto": False, "_lto_explicit": True, "link": []}
            built = dispatcher(function, plain).compile(types).metadata
            if linked:
                return built["ptx"], linked["cubin"], []
            files = (*(options.get("link") or ()), *built["linked_external_link_items"])
            return built["ptx"], None, list(dict.fromkeys(files))
        finally:
            patches.undo()

    def barrier(self, ptx: str) -> Any:
        llvm = self.load("numba_cuda_mlir._mlir.dialects.llvm")
        kind = self.load("numba_cuda_mlir._mlir.ir").IntegerType.get_signless(32)
        return llvm.inline_asm(kind, [], ptx, "=r,~{memory}", has_side_effects=True)

    def cached_cubins(self, kernel: Any, capability: Version) -> list[Any]:
        return [kernel.metadata["cubin"]]  # its key has the GPU

    def cached_sources(self, kernel: Any) -> list[str]:
        return [str(kernel.metadata[key]) for key in ("ptx", "mlir_module_optimized")]

    def instruction(self, text: str, inputs: str, gives: bool) -> Any:
        cuda, names = self.load(), [f"x{i}" for i in range(len(inputs))]
        for i in range(len(inputs) + gives):
            text = text.replace(f"${i}", "{#w0}" if gives and i == 0 else f"{{#r{i - gives}}}")
        operands = ["'=r', 0"] if gives else []
        operands += [f"{letter!r}, {name}" for letter, name in zip(inputs, names)]
        # `inline_ptx` takes only literal strings.
        call = f"experimental.inline_ptx({', '.join([repr(text.replace('#', '$')), *operands])})"
        function = eval(
            f"lambda {', '.join(names)}: {call}",
            {"experimental": cuda.experimental, "__name__": __name__},
        )
        return cuda.jit(function, device=True, inline="always")
