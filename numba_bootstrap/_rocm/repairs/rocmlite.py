"""`ROC Available: False`, or `librocmlite.so cannot be found`.

`numba.roc` wants librocmlite and its bitcode in the environment's prefix and nowhere else, never
reads ROCMLITE_LIBRARY_PATH, and does not fall back to LLVM's tools.
https://github.com/numba/numba/issues/6196
"""

from __future__ import annotations

import ctypes
import os
import sys
from types import ModuleType
from typing import Any, Callable

from ..._core.host import Host
from ..._runtime.session import Session
from ..plan import Plan
from .roc_toolchain import bitcode_files


def apply(session: Session, host: Host, plan: Plan) -> None:
    """Load librocmlite from where it is; with none, compile with the tools."""
    library, bitcode = plan.parts.get("rocmlite"), plan.parts.get("bitcode")
    own_bitcode = os.path.join(host.prefix, "share", "rocmtools")
    folder = own_bitcode if os.path.isdir(own_bitcode) or not bitcode else bitcode.path

    def start(original: Callable[..., Any], self: Any) -> None:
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

    def link_builtins(original: Callable[..., Any], self: Any, main: Any) -> None:
        self.bitcodes = bitcode_files(folder, self._hlc.target_cpu.decode())
        original(self, main)

    def patch(module: ModuleType) -> None:
        if library is None:
            session.patches.set(module, "Module", sys.modules["numba.roc.hlc.hlc"].Module)
            session.mended("rocmlite", "with no librocmlite, numba.roc compiles with LLVM's tools")
        elif folder != own_bitcode or os.path.dirname(library.path) != os.path.join(
            host.prefix, "lib"
        ):
            session.patches.wrap(module.HLC, "__init__", start)
            session.patches.wrap(module.Module, "link_builtins", link_builtins)
            session.mended("rocmlite", f"librocmlite is loaded from {library.path}")

    session.after("numba.roc.hlc.libhlc", patch)
