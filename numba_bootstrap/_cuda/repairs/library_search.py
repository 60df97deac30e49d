"""`libNVVM cannot be found`, `Could not find module 'nvvm.dll'`, libdevice or cudart missing.

The library is installed where this Numba does not look, or under a versioned name; or a stale
CUDA_HOME ends the search. https://github.com/numba/numba/issues/10169
"""

from __future__ import annotations

import contextlib
import os
import sys
from types import ModuleType
from typing import Any, Callable

from .. import libraries as _libraries
from ..attachment import Cuda
from ..discovery.toolkit import Piece

Original = Callable[..., Any]

# Numba's keys that name a file, and those that name the folder of a piece.
_FILES = ("nvvm", "nvrtc", "libdevice")
_FOLDERS = {"cudalib_dir": "cudart", "static_cudalib_dir": "cudadevrt", "include_dir": "headers"}
_LOADED_BY_SEARCH = ("cudart", "nvrtc")


def apply(cuda: Cuda) -> None:
    """Answer Numba's searches from the plan. Where the plan has no libNVVM, Numba searches."""
    session = cuda.session

    def planned(kind: str) -> Piece | None:
        decision = cuda.decision()
        if decision is None:
            return None
        piece = decision.plan.pieces.get(kind)
        if piece is None and decision.facts.inventory.pinned and kind != "nvjitlink":
            raise OSError(f"the toolkit that NUMBA_BOOTSTRAP_TOOLKIT names has no {kind}")
        if piece is not None and kind == "nvvm":
            session.mended("library-search", "Numba's libraries come from the chosen toolkit")
        return piece

    def get_cuda_paths(original: Original) -> Any:
        if planned("nvvm") is None:
            return original()
        plan = cuda.plan()
        if cuda.target.search == "wheels" and all(map(plan.is_stock, _LOADED_BY_SEARCH)):
            with contextlib.suppress(Exception):
                original()  # this search loads NVRTC for the whole process, which others may need
        entry = sys.modules["numba.cuda.cuda_paths"]._env_path_tuple
        paths = {}
        for key in (*_FILES, *_FOLDERS):
            piece = plan.pieces.get(_FOLDERS.get(key, key))
            if piece is None:
                paths[key] = entry("<unknown>", None)
            else:
                path = piece.path if key in _FILES else os.path.dirname(piece.path)
                paths[key] = entry(f"numba_bootstrap ({piece.origin})", path)
        headers = getattr(sys.modules["numba.core.config"], "CUDA_INCLUDE_PATH", "")
        if paths["include_dir"].info is None or (
            cuda.host.get("NUMBA_CUDA_INCLUDE_PATH") and os.path.isdir(headers)
        ):
            paths["include_dir"] = entry("CUDA_INCLUDE_PATH", headers)
        return paths

    def get_cudalib(original: Original, name: str, *args: Any, **kwargs: Any) -> Any:
        piece = planned(name) if name in ("nvvm", "nvrtc", "cudart", "cudadevrt") else None
        return piece.path if piece else original(name, *args, **kwargs)

    def open_cudalib(original: Original, name: str) -> Any:
        piece = planned(name) if name in ("nvvm", "nvrtc", "cudart") else None
        return _libraries.load(cuda.plan(), piece) if piece else original(name)

    def load_nvidia_dynamic_lib(original: Original, libname: str) -> Any:
        pathfinder, kind = sys.modules["cuda.pathfinder"], libname.lower()
        try:
            piece = planned(kind) if kind in ("nvvm", "nvrtc", "cudart", "nvjitlink") else None
            if piece is None:
                return original(libname)
            if cuda.plan().is_stock(kind):
                try:
                    return original(libname)
                except pathfinder.DynamicLibNotFoundError:
                    pass
            handle = _libraries.load(cuda.plan(), piece)._handle
        except OSError as error:
            raise pathfinder.DynamicLibNotFoundError(str(error)) from error
        # pathfinder recognises a loaded library by its name, which the driver's libNVVM lacks.
        if piece.origin == "driver":
            fields = (piece.path, False, handle, "numba_bootstrap")
            return pathfinder.LoadedDL(*fields[: len(pathfinder.LoadedDL.__dataclass_fields__)])
        return original(libname)

    def patch_libs(module: ModuleType) -> None:
        session.patches.wrap(module, "get_cudalib", get_cudalib)
        session.patches.wrap(module, "open_cudalib", open_cudalib)

    session.after(
        "numba.cuda.cuda_paths",
        lambda module: session.patches.wrap(module, "get_cuda_paths", get_cuda_paths),
    )
    session.after("numba.cuda.cudadrv.libs", patch_libs)
    if cuda.target.needs_nvrtc and cuda.target.uses_bindings:
        # These versions load libraries through cuda-python, which asks cuda.pathfinder.
        session.after(
            "cuda.pathfinder",
            lambda m: session.patches.wrap(m, "load_nvidia_dynamic_lib", load_nvidia_dynamic_lib),
        )
