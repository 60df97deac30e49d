"""The rest of the toolkit, once its libNVVM is chosen."""

from __future__ import annotations

import os
from typing import Mapping

from ..._core.files import Version
from ..discovery.toolkit import Piece
from .facts import ORIGINS, Facts, newest_first


def choose(facts: Facts, nvvm: Piece, stock: Mapping[str, Piece]) -> dict[str, Piece]:
    """Each piece: stock Numba's, where its toolkit is the one in use; else from beside libNVVM."""
    chosen = {"nvvm": nvvm}
    for kind in ("libdevice", "cudart", "nvrtc", "builtins", "headers", "cudadevrt", "cublas"):
        anchor = chosen.get("nvrtc", nvvm) if kind in ("builtins", "headers") else nvvm
        options = [piece for piece in facts.pieces(kind) if _allowed(facts, piece, anchor)]
        best = stock[kind] if stock.get(kind) in options else _best(facts, options, anchor)
        if best is not None:
            chosen[kind] = best
    return chosen


def _allowed(facts: Facts, piece: Piece, anchor: Piece) -> bool:
    if piece.kind == "builtins":
        return os.path.dirname(piece.path) == os.path.dirname(anchor.path)
    if piece.kind == "nvrtc":
        return not facts.unfit(piece.version)
    return not (facts.strict and piece.origin == "triton")


def _series(facts: Facts, kind: str, anchor: Piece) -> Version:
    """The major version that a piece should have."""
    target = facts.target
    if kind == "nvrtc" and target.needs_nvrtc and target.uses_bindings and target.bindings:
        return target.bindings[:1]
    torch = facts.inventory.torch
    return torch[:1] if torch and anchor.origin == "driver" else anchor.version[:1]


def _best(facts: Facts, options: list[Piece], anchor: Piece) -> Piece | None:
    if not options:
        return None
    kind, torch = options[0].kind, facts.inventory.torch or ()
    series = _series(facts, kind, anchor)
    if kind in ("cudart", "cudadevrt") and series:  # none is better than another series'
        options = [piece for piece in options if piece.version[:1] in (series, ())]

    def rank(piece: Piece) -> tuple[object, ...]:
        # torch would bind to our library, which has the same name as its own.
        shared = kind in ("cudart", "nvrtc", "cublas") and piece.version[:1] == torch[:1]
        return (
            not (kind == "libdevice" and piece.origin == "NUMBAPRO_LIBDEVICE"),
            piece.origin == "triton",
            piece.version[:1] != series,
            shared and piece.version < torch,
            piece.root != anchor.root,
            bool(facts.refusal(piece.version)),
            ORIGINS.index(piece.origin),
            newest_first(piece),
        )

    return min(options, key=rank, default=None)
