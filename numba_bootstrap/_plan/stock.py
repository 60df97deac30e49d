"""What Numba would take by itself, so that a set-up that works keeps its libraries."""

from __future__ import annotations

import os

from .._discovery.cuda import HOMES
from .._discovery.layouts import KINDS
from .._discovery.toolkit import Piece
from .facts import Facts


def picks(facts: Facts) -> dict[str, Piece]:
    """Stock Numba's piece of each kind."""
    found = {}
    for kind in KINDS:
        usable = [p for p in facts.inventory.pieces if p.kind == kind and not p.defect]
        for place in _order(facts, kind):
            there = [piece for piece in usable if _is_in(facts, place, piece)]
            if there:
                # Of two series of wheels, cuda.pathfinder takes the newer and Numba the older.
                newest = place == "pip" and _by_pathfinder(facts, kind)
                found[kind] = max(there, key=lambda p: p.version[:1]) if newest else there[0]
                break
    return found


def _by_pathfinder(facts: Facts, kind: str) -> bool:
    if facts.target.search == "pathfinder":
        return kind in ("nvvm", "nvrtc", "cudart", "nvjitlink", "headers")
    return kind == "nvjitlink"


def _order(facts: Facts, kind: str) -> list[str]:
    homes = [name for name in HOMES if name in facts.host.environ]
    if _by_pathfinder(facts, kind):
        return ["pip", "active conda", "loader", *homes[::-1], "system"]
    wheels = [] if facts.target.search == "classic" else ["pip"]
    return ["conda", *wheels, homes[0] if homes else "default", "loader", "debian"]


def _is_in(facts: Facts, place: str, piece: Piece) -> bool:
    host = facts.host
    if place.endswith("conda"):
        prefixes = [host.prefix] if place == "conda" else host.get_paths("CONDA_PREFIX")
        roots = [root for prefix in prefixes for root in (prefix, os.path.join(prefix, "Library"))]
        # Numba takes an environment for a toolkit only where it has the compiler.
        counts = place != "conda" or any(
            p.kind == "nvvm" and p.root in roots for p in facts.inventory.pieces
        )
        return counts and piece.origin == "conda" and piece.root in roots
    if place == "default":
        return piece.root == host.system("/usr/local/cuda") or (
            piece.origin == "system"
            and os.path.realpath(piece.root) == os.path.realpath(host.system("/usr/local/cuda"))
        )
    if place == "debian":
        return piece.kind == "libdevice" and piece.root == host.system("/usr")
    if place == "loader":
        return piece.origin == place and not (
            host.windows and not _by_pathfinder(facts, piece.kind)
        )
    return piece.origin == place
