"""Loads librocmlite from where it is. https://github.com/numba/numba/issues/6196"""

import ctypes
import os
import weakref
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Instead, Repair
from ..loaded_target import Rocm
from ..target import Kind
from .roc_toolchain import bitcode_files, is_upstreams

NO_ROCMLITE = Fault("rocmlite", fixed_by=FixedBy.IMPORT,
    effect="numba.roc does not find ROCm",
    cause="numba.roc looks for ROCm's parts in one place each, and never reads "
    "ROCMLITE_LIBRARY_PATH.",
    fix="finds them; with no librocmlite, compiles with LLVM's tools",
    errors=("ROC Available...: False", "librocmlite.so cannot be found",
            "assert os.path.exists(bitcode_path)"))  # fmt: skip


def _own_bitcode(rocm: Rocm) -> str:
    return os.path.join(rocm.host.prefix, "share", "rocmtools")


def _bitcode(rocm: Rocm) -> str:
    own, found = _own_bitcode(rocm), rocm.plan.parts.get(Kind.BITCODE)
    return own if os.path.isdir(own) or found is None else found.path


def _is_absent(rocm: Rocm) -> bool:
    return is_upstreams(rocm) and Kind.ROCMLITE not in rocm.plan.parts


def _is_elsewhere(rocm: Rocm) -> bool:
    library = rocm.plan.parts.get(Kind.ROCMLITE)
    if library is None or not is_upstreams(rocm):
        return False
    at_home = os.path.dirname(library.path) == os.path.join(rocm.host.prefix, "lib")
    return not at_home or _bitcode(rocm) != _own_bitcode(rocm)


BY_TOOLS = Repair(NO_ROCMLITE, where=_is_absent, needed=_is_absent)
BY_PATH = Repair(NO_ROCMLITE, where=_is_elsewhere, needed=_is_elsewhere)

_LIBHLC = ".hlc.libhlc"
BY_TOOLS.reads(".hlc.hlc", "Module")
BY_TOOLS.reads(_LIBHLC, "Module")
BY_PATH.reads(_LIBHLC, "moduleref_ptr", "devices.get_context")


@BY_TOOLS.when_ready
def _compile_with_tools(rocm: Rocm) -> None:
    rocm.session.patches.set(rocm.loaded(_LIBHLC), "Module", rocm.loaded(".hlc.hlc").Module)
    rocm.applied(BY_TOOLS, "with no librocmlite, numba.roc compiles with LLVM's tools")


@BY_PATH.when_ready
def _note(rocm: Rocm) -> None:
    rocm.applied(BY_PATH, f"librocmlite is loaded from {rocm.plan.parts[Kind.ROCMLITE].path}")


@BY_PATH.wraps(_LIBHLC, "HLC.__init__")
def _load(rocm: Rocm, original: Original, self: Any) -> None:
    module = rocm.loaded(_LIBHLC)
    self.bitcode_path = _bitcode(rocm)
    self.target_cpu = module.devices.get_context().agent.name
    if self.hlc is None:
        try:
            hlc = ctypes.CDLL(rocm.plan.parts[Kind.ROCMLITE].path)
        except OSError as error:
            raise Instead(ImportError(str(error))) from error
        hlc.ROC_ParseModule.restype = hlc.ROC_ParseBitcode.restype = module.moduleref_ptr
        hlc.ROC_ModuleEmitBRIG.restype = ctypes.c_size_t
        hlc.ROC_SetCommandLineOption.argtypes = [ctypes.c_int, ctypes.c_void_p]
        hlc.ROC_Initialize()
        weakref.finalize(hlc, hlc.ROC_Finalize)
        type(self).hlc = hlc


@BY_PATH.wraps(_LIBHLC, "Module.link_builtins")
def _link_builtins(rocm: Rocm, original: Original, self: Any) -> Any:
    self.bitcodes = bitcode_files(_bitcode(rocm), self._hlc.target_cpu.decode())
    return original()
