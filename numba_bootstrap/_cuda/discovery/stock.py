"""What Numba would take by itself, so that a set-up that works keeps its libraries."""

from __future__ import annotations

import os

from ..._core.files import same_file
from ..plan.facts import Facts
from .inventory import HOMES
from .layouts import KINDS
from .toolkit import Piece


def picks(facts: Facts) -> dict[str, Piece]:
    """Stock Numba's piece of each kind."""
    found = {}
    for kind in KINDS:
        usable = [p for p in facts.inventory.pieces if p.kind == kind and not p.defect]
        for place in _order(facts, kind) if usable else ():
            there = _found_in(facts, place, usable)
            if there:
                # Of two series of wheels, cuda.pathfinder takes the newer and Numba the older.
                newest = place == "pip" and _by_pathfinder(facts, kind)
                found[kind] = max(there, key=lambda p: p.version[:1]) if newest else there[0]
                break
    return found


def is_whole(facts: Facts, found: dict[str, Piece]) -> bool:
    """Whether those pieces are all that the target needs."""
    runtime = "nvrtc" if facts.target.needs_nvrtc else "cudart"
    return all(kind in found for kind in ("nvvm", "libdevice", runtime))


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


def _found_in(facts: Facts, place: str, pieces: list[Piece]) -> list[Piece]:
    """Those of the pieces, all of one kind, that a look at this place would find."""
    host = facts.host
    if place.endswith("conda"):
        prefixes = [host.prefix] if place == "conda" else host.get_paths("CONDA_PREFIX")
        roots = [root for prefix in prefixes for root in (prefix, os.path.join(prefix, "Library"))]
        # Numba takes an environment for a toolkit only where it has the compiler.
        compiler = any(p.kind == "nvvm" and p.root in roots for p in facts.inventory.pieces)
        there = [p for p in pieces if p.origin == "conda" and p.root in roots]
        return there if compiler or place != "conda" else []
    if place == "default":
        default = host.system("/usr/local/cuda")
        return [p for p in pieces if p.origin == "system" and same_file(p.root, default)]
    if place == "debian":
        return [p for p in pieces if p.kind == "libdevice" and p.root == host.system("/usr")]
    if place == "loader" and host.windows:  # ctypes does not search PATH
        pieces = [p for p in pieces if _by_pathfinder(facts, p.kind)]
    return [p for p in pieces if p.origin == place]
