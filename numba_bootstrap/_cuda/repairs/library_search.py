"""Answers Numba's searches from the plan. https://github.com/numba/numba/issues/10169"""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any

from ..._core.findings import Fault, Mender
from ..._core.value import Original
from .. import libraries
from ..attachment import Cuda
from ..discovery.kinds import PIN, Kind, Origin
from ..discovery.target import Search
from ..discovery.toolkit import Piece

NOT_FOUND = Fault("library-search", mender=Mender.IMPORT,
    cause="The library is where this Numba does not look, or a stale CUDA_HOME ends the search.",
    cure="finds it, also by NUMBAPRO_NVVM; `numba-bootstrap fix` installs one if there is none",
    errors=("libNVVM cannot be found", "Could not find module 'nvvm", "Missing libdevice file",
            "Could not find module 'nvrtc", 'Failure finding "lib'))  # fmt: skip


# Numba's keys that name a file, and those that name the folder of a piece.
_FILES = (Kind.NVVM, Kind.NVRTC, Kind.LIBDEVICE)
_FOLDERS = {
    "cudalib_dir": Kind.CUDART,
    "static_cudalib_dir": Kind.CUDADEVRT,
    "include_dir": Kind.HEADERS,
}
_LOADED_BY_SEARCH = (Kind.CUDART, Kind.NVRTC)
_LOADED = (Kind.NVVM, *_LOADED_BY_SEARCH)


def apply(cuda: Cuda) -> None:
    """Answer Numba's searches from the plan. Where the plan has no libNVVM, Numba searches."""
    session = cuda.session

    def planned(kind: str) -> Piece | None:
        decision = cuda.decision()
        if decision is None:
            return None
        piece = decision.plan.pieces.get(kind)
        if piece is None and decision.facts.inventory.pin and kind != Kind.NVJITLINK:
            raise OSError(f"the toolkit that {PIN} names has no {kind}")
        stocks = decision.plan.stock.get(kind)
        if piece is None and stocks and stocks.defect:  # loading it would crash
            raise OSError(f"{stocks.path} {stocks.defect}")
        if piece is not None and kind == Kind.NVVM:
            session.mended(NOT_FOUND, "Numba's libraries come from the chosen toolkit")
        return piece

    def get_cuda_paths(original: Original) -> Any:
        if planned(Kind.NVVM) is None:
            return original()
        plan = cuda.plan()
        if cuda.target.search == Search.WHEELS and all(map(plan.is_stock, _LOADED_BY_SEARCH)):
            with contextlib.suppress(Exception):
                original()  # this search loads NVRTC for the whole process, which others may need
        entry = sys.modules[cuda.module("cuda_paths")]._env_path_tuple
        paths = {}
        for key in (*_FILES, *_FOLDERS):
            piece = plan.pieces.get(_FOLDERS.get(key, key))
            if piece is None:
                paths[key] = entry("<unknown>", None)
            else:
                path = piece.path if key in _FILES else os.path.dirname(piece.path)
                paths[key] = entry(f"numba_bootstrap ({piece.origin})", path)
        headers = getattr(cuda.config, "CUDA_INCLUDE_PATH", "")
        if paths["include_dir"].info is None or (
            cuda.host.get("NUMBA_CUDA_INCLUDE_PATH") and os.path.isdir(headers)
        ):
            paths["include_dir"] = entry("CUDA_INCLUDE_PATH", headers)
        return paths

    def get_cudalib(original: Original, name: str, *args: Any, **kwargs: Any) -> Any:
        piece = planned(name) if name in (*_LOADED, Kind.CUDADEVRT) else None
        return piece.path if piece else original(name, *args, **kwargs)

    def open_cudalib(original: Original, name: str) -> Any:
        piece = planned(name) if name in _LOADED else None
        return libraries.load(cuda.plan(), piece) if piece else original(name)

    def load_nvidia_dynamic_lib(original: Original, libname: str) -> Any:
        pathfinder, kind = sys.modules["cuda.pathfinder"], libname.lower()
        try:
            piece = planned(kind) if kind in (*_LOADED, Kind.NVJITLINK) else None
            if piece is None:
                return original(libname)
            # In a frozen application, pathfinder's search would start that application again.
            if cuda.plan().is_stock(kind) and not getattr(sys, "frozen", False):
                try:
                    return original(libname)
                except pathfinder.DynamicLibNotFoundError:
                    pass
            handle = libraries.load(cuda.plan(), piece)._handle
        except OSError as error:
            raise pathfinder.DynamicLibNotFoundError(str(error)) from error
        # pathfinder recognises a loaded library by its name, which the driver's libNVVM lacks.
        if piece.origin == Origin.DRIVER:
            fields = (piece.path, False, handle, "numba_bootstrap")
            return pathfinder.LoadedDL(*fields[: len(pathfinder.LoadedDL.__dataclass_fields__)])
        return original(libname)

    cuda.wrap("cuda_paths", "get_cuda_paths", get_cuda_paths)
    cuda.wrap("cudadrv.libs", "get_cudalib", get_cudalib)
    cuda.wrap("cudadrv.libs", "open_cudalib", open_cudalib)
    if cuda.target.needs_nvrtc and cuda.target.uses_bindings:
        # These versions load libraries through cuda-python, which asks cuda.pathfinder.
        session.wrap("cuda.pathfinder", "load_nvidia_dynamic_lib", load_nvidia_dynamic_lib)
