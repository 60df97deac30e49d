"""Answers Numba's searches from the plan. https://github.com/numba/numba/issues/10169"""

from __future__ import annotations

import contextlib
import os
import sys
from collections import defaultdict
from functools import partial
from typing import Any

from ..._core.files import lies_in
from ..._core.value import NamedTuple
from ..._faults import BY_FIX, BY_IMPORT, Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.patches import Patches
from ..._runtime.repair import Instead, Repair
from ..discovery import facts
from ..discovery.kinds import Kind, Origin
from ..discovery.toolkit import Piece
from ..link import libraries
from ..loaded_target import Cuda, planned
from ..plan.choice import why_not_sought
from ._numbas_search import KINDS, asks_pathfinder, by_kind, headers, note_programs_files

NOT_FOUND = Fault(facts.SEARCH, fixed_by=FixedBy.IMPORT,
    effect="Numba does not find CUDA's libraries",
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

_LOADED = (Kind.NVVM, Kind.CUDART, Kind.NVRTC)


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


REPAIR = Repair(NOT_FOUND, where=planned(), needed=_numba_would_take_another, is_routine=True)


def _piece(cuda: Cuda, kind: str, error: type[Exception] = OSError) -> Piece | None:
    """The plan's piece. None leaves the search to Numba."""
    piece = cuda.plan().pieces.get(kind)
    if piece is None and why_not_sought(cuda.plan(), kind):
        raise Instead(error(why_not_sought(cuda.plan(), kind)))
    if piece is not None and kind == Kind.NVVM:
        cuda.applied(REPAIR, "Numba's libraries come from the chosen toolkit")
    return piece


def _load(cuda: Cuda, piece: Piece, error: type[Exception] = OSError) -> Any:
    try:
        return libraries.load(cuda.plan(), piece)
    except OSError as failure:
        raise Instead(error(str(failure))) from None


def _numbas_paths(cuda: Cuda, original: Original) -> Any:
    """What Numba finds, with any change of the program's; nothing where it fails."""
    if _is_frozen_with_pathfinder(cuda):
        return {}
    patches, module = Patches(), cuda.loaded(".cuda_paths")
    if hasattr(module, "_get_nvrtc_wheel") and not cuda.plan().is_stock(Kind.NVRTC):
        patches.set(module, "_get_nvrtc_wheel", lambda: None)  # it would load that one for good
    try:
        return original()
    except Exception:
        return {}
    finally:
        patches.undo()


def _is_frozen_with_pathfinder(cuda: Cuda) -> bool:
    """There, pathfinder's search would start the application again."""
    return bool(getattr(sys, "frozen", False)) and asks_pathfinder(cuda)


def _our_paths(cuda: Cuda) -> dict[str, _Entry]:
    ours = {}
    for key, kind in KINDS.items():
        piece = cuda.plan().pieces.get(kind)
        if piece is not None:
            path = piece.path if key == kind else os.path.dirname(piece.path)
            ours[key] = _Entry(f"numba_bootstrap ({piece.origin})", path)
            cuda.handed_out.add(path)
        elif why_not_sought(cuda.plan(), kind):
            ours[key] = _Entry()
    if cuda.host.get("NUMBA_CUDA_INCLUDE_PATH") and os.path.isdir(headers(cuda)):
        ours["include_dir"] = _Entry("CUDA_INCLUDE_PATH", headers(cuda))
    return ours


@REPAIR.wraps(".cuda_paths", "get_cuda_paths")
def _get_cuda_paths(cuda: Cuda, original: Original) -> Any:
    """Numba's own dictionary is changed in place, since programs change it in place too."""
    paths = _numbas_paths(cuda, original)
    note_programs_files(cuda, by_kind(cuda, paths))
    if _piece(cuda, Kind.NVVM, cuda.errors.NvvmSupportError) is None:
        return original()
    ours = _our_paths(cuda)
    if not paths:
        default = _Entry("CUDA_INCLUDE_PATH", headers(cuda))
        return defaultdict(_Entry, {"include_dir": default, **ours})
    for key in ours.keys() & {*paths, Kind.NVVM, Kind.LIBDEVICE}:  # those two must be there
        if paths[key].info != ours[key].info:
            cuda.patches.on_undo(partial(paths.update, {key: paths[key]}))
            paths[key] = ours[key]
    return paths


@REPAIR.wraps(".cudadrv.libs", "get_cudalib")
def _get_cudalib(cuda: Cuda, original: Original, lib: str) -> Any:
    with contextlib.suppress(Exception):  # the program may have put its own function there
        note_programs_files(cuda, by_kind(cuda, cuda.loaded(".cudadrv.libs").get_cuda_paths()))
        if lib in _LOADED and not (
            asks_pathfinder(cuda) or lies_in(original.file, cuda.target.folder)
        ):
            note_programs_files(cuda, {lib: original()})
    piece = _piece(cuda, lib) if lib in (*_LOADED, Kind.CUDADEVRT) else None
    if piece is None:
        return original()
    cuda.handed_out.add(piece.path)
    return piece.path


@REPAIR.wraps(".cudadrv.libs", "open_cudalib")
def _open_cudalib(cuda: Cuda, original: Original, lib: str) -> Any:
    if lib not in _LOADED:
        return original()
    try:
        with contextlib.suppress(Exception):  # likewise
            note_programs_files(cuda, {lib: cuda.loaded(".cudadrv.libs").get_cudalib(lib)})
            if not lies_in(original.file, cuda.target.folder):
                note_programs_files(cuda, {lib: original()._name})
        if lib == Kind.NVVM:
            cuda.planner.warn()
        piece = _piece(cuda, lib)
        return _load(cuda, piece) if piece else original()
    except KeyboardInterrupt:
        _forget_instance(cuda, lib)
        raise


def _forget_instance(cuda: Cuda, lib: str) -> None:
    """Numba stores its one instance before it opens the library, and would keep an empty one."""
    owner = getattr(sys.modules.get(cuda.module(f".cudadrv.{lib}")), lib.upper(), None)
    name = f"_{lib.upper()}__INSTANCE"
    if getattr(getattr(owner, name, None), "__dict__", None) == {}:
        setattr(owner, name, None)


@REPAIR.wraps("cuda.pathfinder", "load_nvidia_dynamic_lib", where=asks_pathfinder)
def _load_nvidia_dynamic_lib(cuda: Cuda, original: Original, libname: str) -> Any:
    pathfinder, kind = sys.modules["cuda.pathfinder"], str(libname).lower()
    not_found = pathfinder.DynamicLibNotFoundError
    if kind == Kind.NVJITLINK:
        cuda.planner.check_linker()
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
