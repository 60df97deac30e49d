"""Loads librocmlite from where it is. https://github.com/numba/numba/issues/6196"""

import ctypes
import os
import sys
from types import ModuleType
from typing import Any

from ..._core.findings import Fault, Mender
from ..._core.value import Original
from ..attachment import Rocm
from ..discovery import Kind
from .roc_toolchain import bitcode_files

NO_ROCMLITE = Fault("rocmlite", mender=Mender.IMPORT,
    cause="numba.roc looks for ROCm's parts in one place each, and never reads "
    "ROCMLITE_LIBRARY_PATH.",
    cure="finds them; with no librocmlite, compiles with LLVM's tools",
    errors=("ROC Available...: False", "librocmlite.so cannot be found"))  # fmt: skip


def apply(rocm: Rocm) -> None:
    """Load librocmlite from where it is; with none, compile with the tools."""
    session, host, parts = rocm.session, rocm.host, rocm.plan.parts
    library, bitcode = parts.get(Kind.ROCMLITE), parts.get(Kind.BITCODE)
    own_bitcode = os.path.join(host.prefix, "share", "rocmtools")
    folder = own_bitcode if os.path.isdir(own_bitcode) or not bitcode else bitcode.path

    def start(original: Original, self: Any) -> None:
        module: Any = sys.modules[type(self).__module__]
        self.bitcode_path = folder
        self.target_cpu = module.devices.get_context().agent.name
        if self.hlc is None and library:
            hlc = ctypes.CDLL(library.path)
            hlc.ROC_ParseModule.restype = hlc.ROC_ParseBitcode.restype = module.moduleref_ptr
            hlc.ROC_ModuleEmitBRIG.restype = ctypes.c_size_t
            hlc.ROC_SetCommandLineOption.argtypes = [ctypes.c_int, ctypes.c_void_p]
            hlc.ROC_Initialize()
            type(self).hlc = hlc

    def link_builtins(original: Original, self: Any, main: Any) -> None:
        self.bitcodes = bitcode_files(folder, self._hlc.target_cpu.decode())
        original(self, main)

    def patch(module: ModuleType) -> None:
        if library is None:
            session.patches.set(module, "Module", sys.modules["numba.roc.hlc.hlc"].Module)
            session.mended(NO_ROCMLITE, "with no librocmlite, numba.roc compiles with LLVM's tools")
        elif folder != own_bitcode or os.path.dirname(library.path) != os.path.join(
            host.prefix, "lib"
        ):
            session.patches.wrap(module.HLC, "__init__", start)
            session.patches.wrap(module.Module, "link_builtins", link_builtins)
            session.mended(NO_ROCMLITE, f"librocmlite is loaded from {library.path}")

    session.after("numba.roc.hlc.libhlc", patch)
