"""Reads the answers of Numba's own search, to learn of a toolkit that the program has chosen."""

from __future__ import annotations

import os
import sys
from typing import Any, Mapping

from ..._core.files import expand, same_file
from ..discovery.kinds import Kind
from ..discovery.layouts import FILES
from ..loaded_target import Cuda

# Numba's keys. One that has a kind's own name stands for a file, and the others for a folder.
KINDS = {
    **{kind: kind for kind in (Kind.NVVM, Kind.NVRTC, Kind.LIBDEVICE)},
    "cudalib_dir": Kind.CUDART,
    "static_cudalib_dir": Kind.CUDADEVRT,
    "include_dir": Kind.HEADERS,
}


def asks_pathfinder(cuda: Cuda) -> bool:
    """These releases load libraries through cuda-python, which asks cuda.pathfinder."""
    return cuda.target.needs_nvrtc and cuda.target.uses_bindings


def note_programs_files(cuda: Cuda, paths: Mapping[str, Any]) -> None:
    """Take each file that Numba's search gives, and that we did not expect, as the program's.

    People patch or edit the search in many ways, so only its answer can tell.
    """
    plan, expected = cuda.plan(), {*cuda.handed_out, headers(cuda)}
    held = {Kind.NVVM: cuda.held_nvvm._name} if cuda.held_nvvm else {}  # which is there to stay
    for kind, path in {**paths, **held}.items():
        if not isinstance(path, (str, os.PathLike)) or path in expected:
            continue
        found = _files(cuda, kind, cuda.host.absolute(os.fspath(path)))
        # Where Numba asks pathfinder, it gets the plan's piece from us.
        ours = plan.pieces.get(kind) if asks_pathfinder(cuda) else None
        known = filter(None, (ours, plan.facts.stock.get(kind)))
        if found and not any(same_file(piece.path, file) for piece in known for file in found):
            cuda.planner.pointed_at[kind] = found[0]


def _files(cuda: Cuda, kind: str, path: str) -> list[str]:
    """This file, or those of this kind in this folder."""
    if not os.path.isdir(path):
        return [path] if os.path.isfile(path) else []
    names = FILES[kind].windows if cuda.host.windows else FILES[kind].linux
    return [file for name in names for file in expand(path, name)]


def by_kind(cuda: Cuda, paths: Any) -> dict[str, Any]:
    """Of Numba's dictionary, what counts. cuda-python loads its libraries without a look at it."""
    unused = [Kind.NVRTC, Kind.CUDART] if asks_pathfinder(cuda) else []
    nvvm = sys.modules.get(cuda.module(".cudadrv.nvvm"))
    unused += [Kind.NVVM] if unused and not hasattr(nvvm, "open_cudalib") else []
    used = {key: kind for key, kind in KINDS.items() if kind not in unused}
    return {kind: getattr(paths.get(key), "info", None) for key, kind in used.items()}


def headers(cuda: Cuda) -> str:
    """The folder of headers in Numba's settings. It has a default, so it shows no choice."""
    return str(getattr(cuda.config, "CUDA_INCLUDE_PATH", ""))
