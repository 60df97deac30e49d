"""Loading the plan's libraries: by absolute path, with the libraries that they need."""

import contextlib
import ctypes
import os

from ..discovery.kinds import Kind, Origin
from ..discovery.toolkit import Piece
from ..plan.choice import Plan

# All that Numba calls. NVIDIA does not promise that the driver's own libNVVM has them.
_NVVM_SYMBOLS = (
    "nvvmVersion", "nvvmIRVersion", "nvvmCreateProgram", "nvvmDestroyProgram",
    "nvvmAddModuleToProgram", "nvvmLazyAddModuleToProgram", "nvvmVerifyProgram",
    "nvvmCompileProgram", "nvvmGetCompiledResult", "nvvmGetCompiledResultSize",
    "nvvmGetProgramLog", "nvvmGetProgramLogSize",
)  # fmt: skip


def load(plan: Plan, piece: Piece) -> ctypes.CDLL:
    """Load one piece. Raises OSError where it cannot be used."""
    with contextlib.ExitStack() as stack:
        if hasattr(os, "add_dll_directory"):
            # Since Python 3.8, PATH does not serve a DLL's own DLLs, activated environment or not.
            for folder in {os.path.dirname(other.path) for other in plan.pieces.values()}:
                stack.enter_context(os.add_dll_directory(folder))
        load_builtins(plan, piece)
        library = ctypes.CDLL(piece.path)
    if piece.origin == Origin.DRIVER:
        _check_nvvm(piece, library)
    return library


def load_builtins(plan: Plan, piece: Piece) -> None:
    """NVRTC asks for them by name at its first compile, and 13.0 does not look beside itself."""
    if piece.kind == Kind.NVRTC and Kind.BUILTINS in plan.pieces:
        ctypes.CDLL(plan.pieces[Kind.BUILTINS].path)


def is_old_cudart(piece: Piece) -> bool:
    """cuda-python must not get one from before CUDA 12, which it does not look for itself.

    numba-cuda asks for its version as it is imported, and that would start the driver.
    """
    return piece.kind == Kind.CUDART and () < piece.version < (12,)


def _check_nvvm(piece: Piece, library: ctypes.CDLL) -> None:
    lacking = [name for name in _NVVM_SYMBOLS if not hasattr(library, name)]
    if lacking:
        raise OSError(f"{piece.path} lacks {', '.join(lacking)}")
    version = [ctypes.c_int() for _ in range(4)]
    if library.nvvmIRVersion(*map(ctypes.byref, version)) != 0 or version[0].value not in (1, 2):
        raise OSError(f"{piece.path} reads NVVM IR {version[0].value}, which Numba does not write")
