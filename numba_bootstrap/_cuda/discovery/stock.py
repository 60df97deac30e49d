"""What Numba would take by itself, so that a set-up that works keeps its libraries."""

from __future__ import annotations

import os
from typing import Iterator, Sequence

from ..._core.binaries import Defect
from ..._core.files import lies_in, same_file
from ..._core.host import Host
from .kinds import HOMES, Kind, Origin
from .layouts import FILES
from .target import CudaTarget
from .toolkit import Piece

_LOADED_BY_PATHFINDER = (Kind.NVVM, Kind.NVRTC, Kind.CUDART, Kind.NVJITLINK, Kind.HEADERS)


def picks(host: Host, target: CudaTarget, pieces: Sequence[Piece]) -> dict[str, Piece]:
    """Stock Numba's piece of each kind."""
    found = {}
    for kind in FILES:
        usable = [piece for piece in pieces if piece.kind == kind and _would_take(piece)]
        if kind == Kind.NVJITLINK or (target.uses_pathfinder and kind in _LOADED_BY_PATHFINDER):
            places = _as_pathfinder(host, usable, pieces)
        else:
            places = _as_numba(host, target, usable, pieces)
        there = next(filter(None, places), None) if usable else None
        if there:
            found[kind] = there[0]
    return found


def _would_take(piece: Piece) -> bool:
    """A search by name takes a damaged file too. Only the loader skips another processor's."""
    if piece.defect == Defect.FOREIGN:
        return piece.origin != Origin.LOADER
    return not piece.defect or piece.defect in Defect.DAMAGE


def _as_pathfinder(
    host: Host, usable: list[Piece], pieces: Sequence[Piece]
) -> Iterator[list[Piece]]:
    """What each place holds, in the order of cuda.pathfinder's search."""
    wheels = [p for p in _of(usable, Origin.PIP) if any(lies_in(p.root, s) for s in host.sites)]
    yield sorted(wheels, key=lambda piece: piece.version[:1], reverse=True)
    yield _in_conda(usable, host.get_paths("CONDA_PREFIX"))
    yield _of(usable, Origin.LOADER)
    for name in HOMES[::-1]:
        yield _in_home(host, usable, name)
    # Last, it looks beside the cudart that the loader gives.
    roots = [p.root for p in pieces if p.kind == Kind.CUDART and p.origin == Origin.LOADER][:1]
    yield [p for p in _of(usable, Origin.SYSTEM) if any(same_file(p.root, r) for r in roots)]


def _as_numba(
    host: Host, target: CudaTarget, usable: list[Piece], pieces: Sequence[Piece]
) -> Iterator[list[Piece]]:
    """What each place holds, in the order of Numba's search."""
    # Numba takes an environment for a toolkit only where it has the compiler.
    if _in_conda([piece for piece in pieces if piece.kind == Kind.NVVM], [host.prefix]):
        yield _in_conda(usable, [host.prefix])
    if target.searches_wheels:
        yield _of(usable, Origin.PIP)
    home = next((name for name in HOMES if name in host.environ), None)
    if home:
        yield _in_home(host, usable, home)
    else:
        default = host.system("/usr/local/cuda")
        yield [piece for piece in _of(usable, Origin.SYSTEM) if same_file(piece.root, default)]
    if not host.windows:  # there, ctypes does not search PATH
        by_loader = _of(usable, Origin.LOADER)  # which it asks for the name without a version
        yield [p for p in by_loader if os.path.exists(p.path.rpartition(".so")[0] + ".so")]
    yield [p for p in usable if p.kind == Kind.LIBDEVICE and p.root == host.system("/usr")]


def _of(pieces: list[Piece], origin: str) -> list[Piece]:
    return [piece for piece in pieces if piece.origin == origin]


def _in_home(host: Host, pieces: list[Piece], name: str) -> list[Piece]:
    """Numba takes the variable as it stands: with its quotes, and without looking above it."""
    home = host.absolute(host.environ[name]) if host.environ.get(name) else ""
    return [piece for piece in _of(pieces, name) if lies_in(piece.path, home)]


def _in_conda(pieces: list[Piece], prefixes: list[str]) -> list[Piece]:
    roots = [root for prefix in prefixes for root in (prefix, os.path.join(prefix, "Library"))]
    return [piece for piece in _of(pieces, Origin.CONDA) if piece.root in roots]
