"""The CUDA target that comes with Numba. On Windows this module is on the import path."""

from __future__ import annotations

from ..._core.versions import Version
from ..discovery import traits
from ..discovery.target import CudaTarget

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class BuiltIn(CudaTarget):
    """Numba's own `numba.cuda`."""

    title = "Numba's built-in CUDA target"
    is_part_of_numba = True
    newest = (0, 68, 1)
    oldest_numba: Version = (0, 56)
    spans = {
        traits.SEARCHES_HOME: "0.56-",
        traits.ASKS_CUDART: "0.56-",
        traits.NEEDS_CUDA_11_2: "0.57-",
        traits.LINKS_BY_DRIVER: "0.56-",
        traits.HAS_CTYPES: "0-",
        traits.WRAPS_NVRTC: "0.58-",
        traits.OLD_BINDING_NAME: "0.55-",
        traits.READS_COMPATIBILITY: "0.57-",
        traits.CALLS_V2_SYMBOLS: "0-0.63",
        traits.LACKS_STAR_ARGS: "0-",
        traits.VERIFIES_LIBDEVICE: "0.56-",
        traits.INDEXES_BY_ID: "0.55-",
        traits.USES_NUMBAS_PASSES: "0-",
        traits.READS_BINDING_VARIABLE: "0-",
        traits.HAS_SIMULATOR: "0-",
    }
    names = {
        traits.TYPES_KERNEL: [(".compiler", "compile_cuda")],
        traits.COMPILES_KERNEL: [(".codegen", "*.get_asm_str|*.get_cubin")],
        traits.READS_CACHE: [(".dispatcher", "CUDACache.load_overload")],
        traits.DECLARES_BARRIER: [(".nvvmutils", "declare_cudaCGSynchronize")],
        # Every kernel passes here, also one that was decorated before a late import.
        traits.TAKES_LTO_FLAG: [(".dispatcher", "_Kernel.__init__")],
    }

    def build(self, function: Any, types: Any, options: dict[str, Any], link: bool) -> Any:
        library = self.load(self.dispatchers)._Kernel(function, types, **options)._codelibrary
        ptx = library.get_asm_str()
        if link:
            cubin = library.get_cubin()
            return ptx, getattr(cubin, "code", cubin), []
        return ptx, None, list(library._linking_files)

    def barrier(self, ptx: str) -> Any:
        """Numba calls this with a handle and some flags."""
        ir = self.load("llvmlite.ir")
        kind = ir.FunctionType(ir.IntType(32), (ir.IntType(64), ir.IntType(32)))
        return ir.InlineAsm(kind, ptx, "=r,l,r,~{memory}", side_effect=True)

    def cached_cubins(self, kernel: Any, capability: Version) -> list[Any]:
        cubins = kernel._codelibrary._cubin_cache
        return [getattr(c, "code", c) for key, c in cubins.items() if tuple(key[:2]) == capability]

    def cached_sources(self, kernel: Any) -> list[str]:
        return list(kernel._codelibrary.llvm_strs)

    def instruction(self, text: str, inputs: str, gives: bool) -> Any:
        from llvmlite import ir
        from numba import types

        try:
            extending = self.load(".extending")
            intrinsic = extending.intrinsic  # numba-cuda has its own, in recent versions
        except (ImportError, AttributeError):
            intrinsic = self.load("numba.extending").intrinsic

        def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            returned = ir.IntType(32) if gives else ir.VoidType()
            kind = ir.FunctionType(returned, [x.type for x in args])
            constraints = ",".join(["=r", *inputs, "~{memory}"][0 if gives else 1 :])
            result = builder.asm(kind, text, constraints, args, side_effect=True)
            return result if gives else context.get_dummy_value()

        # The signature casts Numba's 64-bit integers back.
        kinds = [types.uint32 if letter == "r" else types.uint64 for letter in inputs]
        signature = (types.int32 if gives else types.void)(*kinds)
        names = [f"x{i}" for i in range(len(inputs))]
        # Numba reads the number of arguments off the function.
        return intrinsic(
            eval(f"lambda {', '.join(['typing', *names])}: found", {"found": (signature, codegen)})
        )
