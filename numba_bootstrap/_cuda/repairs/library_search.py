"""Answers Numba's searches from the plan. https://github.com/numba/numba/issues/10169"""

from __future__ import annotations

import contextlib
import os
import sys
from collections import defaultdict
from typing import Any

from ..._core.findings import BY_FIX, BY_IMPORT, Fault, FixedBy
from ..._core.value import NamedTuple
from ..._runtime.calls import Instead, Original
from ..._runtime.repair import Repair
from .. import libraries
from ..attachment import Cuda, planned
from ..discovery.kinds import Kind, Origin
from ..discovery.target import Search
from ..discovery.toolkit import Piece
from ..plan.choice import why_not_sought

NOT_FOUND = Fault("library-search", fixed_by=FixedBy.IMPORT,
    cause="The library is where this Numba does not look, or a stale CUDA_HOME ends the search.",
    fix="finds it, also by NUMBAPRO_NVVM; `numba-bootstrap fix` installs one if there is none",
    causes=(
        ("The library is installed where this Numba does not look, or CUDA_HOME is stale",
         "`numba-bootstrap doctor` says that it needs the import", BY_IMPORT),
        ("The library is not installed", "`numba-bootstrap doctor` finds a fault", BY_FIX),
    ),
    errors=("libNVVM cannot be found", "Could not find module 'nvvm", "Missing libdevice file",
            "Could not find module 'nvrtc", 'Failure finding "libnvvm', 'Failure finding "libnvrtc',
            'Failure finding "libnvJitLink', 'Failure finding "known nv',
            "libNVVM is not available",
            "libnvvm.so...: cannot open shared object file", "library nvvm not found",
            "NVRTC cannot be loaded", "No such file or directory: '...libdevice",
            "original nvvm error"))  # fmt: skip

# Numba's keys that name a file, and those that name the folder of a piece.
_FILES = (Kind.NVVM, Kind.NVRTC, Kind.LIBDEVICE)
_FOLDERS = {
    "cudalib_dir": Kind.CUDART,
    "static_cudalib_dir": Kind.CUDADEVRT,
    "include_dir": Kind.HEADERS,
}
_LOADED_BY_SEARCH = (Kind.CUDART, Kind.NVRTC)
_LOADED = (Kind.NVVM, *_LOADED_BY_SEARCH)


class _Entry(NamedTuple):
    """As Numba's own: how a path was found, and the path."""

    by: str = "<unknown>"
    info: str | None = None


def _numba_would_take_another(cuda: Cuda) -> bool:
    plan = cuda.plan_with(NOT_FOUND)
    runtime = Kind.NVRTC if cuda.target.needs_nvrtc else Kind.CUDART
    used = [
        kind for kind in (Kind.NVVM, Kind.LIBDEVICE, runtime, Kind.NVJITLINK) if kind in plan.pieces
    ]
    return Kind.NVVM in used and not all(map(plan.is_stock, used))


def _asks_pathfinder(cuda: Cuda) -> bool:
    """These releases load libraries through cuda-python, which asks cuda.pathfinder."""
    return cuda.target.needs_nvrtc and cuda.target.uses_bindings


REPAIR = Repair(NOT_FOUND, where=planned(), needed=_numba_would_take_another, is_routine=True)
REPAIRS = (REPAIR,)


def _objection(cuda: Cuda, kind: str) -> str:
    decision = cuda.decision()
    return why_not_sought(decision.facts, decision.plan, kind) if decision else ""


def _piece(cuda: Cuda, kind: str, error: type[Exception] = OSError) -> Piece | None:
    """The plan's piece. None leaves the search to Numba."""
    piece = cuda.plan().pieces.get(kind)
    if piece is None and _objection(cuda, kind):
        raise Instead(error(_objection(cuda, kind)))
    if piece is not None and kind == Kind.NVVM:
        cuda.applied(REPAIR, "Numba's libraries come from the chosen toolkit")
    return piece


def _load(cuda: Cuda, piece: Piece, error: type[Exception] = OSError) -> Any:
    try:
        return libraries.load(cuda.plan(), piece)
    except OSError as failure:
        raise Instead(error(str(failure))) from None


def _numbas_paths(cuda: Cuda, original: Original) -> Any:
    """What Numba finds, for the keys that we do not know; nothing where it must not look."""
    # This search loads NVRTC for the whole process. Others may need that, if it is the right one.
    loads_another = cuda.target.search == Search.WHEELS and not all(
        map(cuda.plan().is_stock, _LOADED_BY_SEARCH)
    )
    if loads_another or _is_frozen_with_pathfinder(cuda):
        return {}
    try:
        return original()
    except Exception:
        return {}


def _is_frozen_with_pathfinder(cuda: Cuda) -> bool:
    """There, pathfinder's search would start the application again."""
    return bool(getattr(sys, "frozen", False)) and _asks_pathfinder(cuda)


@REPAIR.wraps(".cuda_paths", "get_cuda_paths")
def _get_cuda_paths(cuda: Cuda, original: Original) -> Any:
    if _piece(cuda, Kind.NVVM, cuda.errors.NvvmSupportError) is None:
        return original()
    found, pieces = _numbas_paths(cuda, original), cuda.plan().pieces
    ours = {}
    for key in (*_FILES, *_FOLDERS):
        piece = pieces.get(_FOLDERS.get(key, key))
        if piece is not None:
            path = piece.path if key in _FILES else os.path.dirname(piece.path)
            ours[key] = _Entry(f"numba_bootstrap ({piece.origin})", path)
        elif _objection(cuda, _FOLDERS.get(key, key)):
            ours[key] = _Entry()
    headers = getattr(cuda.config, "CUDA_INCLUDE_PATH", "")
    if cuda.host.get("NUMBA_CUDA_INCLUDE_PATH") and os.path.isdir(headers):
        ours["include_dir"] = _Entry("CUDA_INCLUDE_PATH", headers)
    if not found:
        return defaultdict(_Entry, {"include_dir": _Entry("CUDA_INCLUDE_PATH", headers), **ours})
    paths = found.copy()
    for key in ours.keys() & {*found, Kind.NVVM, Kind.LIBDEVICE}:  # those two must be there
        paths[key] = found[key]._replace(**ours[key]._asdict())
    return paths


@REPAIR.wraps(".cudadrv.libs", "get_cudalib")
def _get_cudalib(cuda: Cuda, original: Original, lib: str) -> Any:
    piece = _piece(cuda, lib) if lib in (*_LOADED, Kind.CUDADEVRT) else None
    return piece.path if piece else original()


@REPAIR.wraps(".cudadrv.libs", "open_cudalib")
def _open_cudalib(cuda: Cuda, original: Original, lib: str) -> Any:
    piece = _piece(cuda, lib) if lib in _LOADED else None
    return _load(cuda, piece) if piece else original()


@REPAIR.wraps("cuda.pathfinder", "load_nvidia_dynamic_lib", where=_asks_pathfinder)
def _load_nvidia_dynamic_lib(cuda: Cuda, original: Original, libname: str) -> Any:
    pathfinder, kind = sys.modules["cuda.pathfinder"], str(libname).lower()
    not_found = pathfinder.DynamicLibNotFoundError
    if kind == Kind.NVJITLINK:
        cuda.notice_linker()
    piece = _piece(cuda, kind, not_found) if kind in (*_LOADED, Kind.NVJITLINK) else None
    if piece is None or libraries.is_old_cudart(piece):
        return original()
    # It takes whatever is loaded under the library's name. The driver's libNVVM has another, and
    # on Windows torch's nvJitLink has the same.
    has_twin = cuda.host.windows and kind == Kind.NVJITLINK and not cuda.plan().is_stock(kind)
    if piece.origin != Origin.DRIVER and not has_twin:
        if not cuda.plan().is_stock(kind) or _is_frozen_with_pathfinder(cuda):
            _load(cuda, piece, not_found)
        with contextlib.suppress(OSError):  # NVRTC meets the same error, and reports it
            libraries.load_builtins(cuda.plan(), piece)
        try:
            return original()
        except not_found:
            pass
    fields = (piece.path, False, _load(cuda, piece, not_found)._handle, "numba_bootstrap")
    return pathfinder.LoadedDL(*fields[: len(pathfinder.LoadedDL.__dataclass_fields__)])
