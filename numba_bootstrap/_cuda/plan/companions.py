"""The rest of the toolkit, once its libNVVM is chosen."""

from __future__ import annotations

import os
from typing import Mapping

from ..._core import ranking
from ..._core.versions import Version
from ..discovery.facts import Facts, nearness
from ..discovery.kinds import NUMBAPRO_LIBDEVICE, Kind, Origin
from ..discovery.toolkit import Piece

_GO_WITH_NVRTC = (Kind.BUILTINS, Kind.HEADERS)
_KINDS = (Kind.LIBDEVICE, Kind.CUDART, Kind.NVRTC, *_GO_WITH_NVRTC, Kind.CUDADEVRT, Kind.CUBLAS)
# torch would bind to our library, which has the same name as its own.
_SHARED_WITH_TORCH = (Kind.CUDART, Kind.NVRTC, Kind.CUBLAS)


def choose(facts: Facts, nvvm: Piece, stock: Mapping[str, Piece]) -> dict[str, Piece]:
    """Each piece: stock Numba's, where its toolkit is the one in use; else from beside libNVVM."""
    chosen = {Kind.NVVM: nvvm}
    for kind in _KINDS:
        anchor = chosen.get(Kind.NVRTC, nvvm) if kind in _GO_WITH_NVRTC else nvvm
        options = [piece for piece in facts.pieces(kind) if _allowed(facts, piece, anchor)]
        if kind == Kind.NVRTC:
            options = [piece for piece in options if _compiles(facts, piece)] or options
        best = stock[kind] if stock.get(kind) in options else _best(facts, kind, options, anchor)
        if best is not None:
            chosen[kind] = best
    return chosen


def _compiles(facts: Facts, nvrtc: Piece) -> bool:
    """Whether this NVRTC suits the target, and will find the second library that it needs."""
    has_builtins = any(_serves(builtins, nvrtc) for builtins in facts.pieces(Kind.BUILTINS))
    return has_builtins and not facts.is_too_old(nvrtc)


def _serves(builtins: Piece, nvrtc: Piece) -> bool:
    by_name = builtins.origin == Origin.LOADER and builtins.version == nvrtc.version
    return by_name or os.path.dirname(builtins.path) == os.path.dirname(nvrtc.path)


def _allowed(facts: Facts, piece: Piece, anchor: Piece) -> bool:
    if piece.kind == Kind.BUILTINS:
        return _serves(piece, anchor)
    if piece.kind == Kind.NVRTC:
        return not facts.unfit(piece.version)
    return not (facts.strict and piece.origin == Origin.TRITON)


def _series(facts: Facts, kind: str, anchor: Piece) -> Version:
    """The major version that a piece should have."""
    target = facts.target
    if kind == Kind.NVRTC and target.needs_nvrtc and target.uses_bindings and target.bindings:
        return target.bindings[:1]
    torch = facts.torch
    return torch[:1] if torch and anchor.origin == Origin.DRIVER else anchor.version[:1]


def _best(facts: Facts, kind: str, options: list[Piece], anchor: Piece) -> Piece | None:
    series = _series(facts, kind, anchor)
    torch = facts.torch if kind in _SHARED_WITH_TORCH else ()
    if kind in (Kind.CUDART, Kind.CUDADEVRT) and series:  # none is better than another series'
        options = [piece for piece in options if piece.version[:1] in (series, ())]
    criteria: ranking.Criteria[Piece] = {
        "its own variable names it": lambda p: (
            kind == Kind.LIBDEVICE and p.origin == NUMBAPRO_LIBDEVICE
        ),
        "it is no unsupported workaround": lambda p: p.origin != Origin.TRITON,
        "it serves more of the GPUs": lambda p: kind == Kind.NVRTC and facts.served(p.version),
        "it is of the right series": lambda p: p.version[:1] == series,
        "torch can bind to it": lambda p: p.version[:1] != torch[:1] or p.version >= torch,
        "it lies beside libNVVM": lambda p: p.root == anchor.root,
        "the driver accepts its output": lambda p: not facts.refusal(p.version),
        "it is nearest to this environment": nearness,
        "it is the newest": lambda p: p.version,
    }
    return ranking.best(options, criteria)
