"""The CUDA plan: one toolkit that fits the driver, the GPU, Numba and torch."""

from __future__ import annotations

import os
from typing import Mapping

from ..._core.files import Version, identity, same_file
from ..._core.value import NamedTuple
from ..discovery import stock
from ..discovery.inventory import SETTINGS
from ..discovery.toolkit import Piece
from . import companions
from .facts import ORIGINS, Facts, knows_gpu, newest_first, ptx

# How well a libNVVM can serve, best first.
_FITS, _ASSEMBLED, _DRIVERS_OWN, _RELABELLED, _UNFIT = range(5)


class Plan(NamedTuple):
    """The pieces to use, and what it takes for the driver to accept their output."""

    pieces: Mapping[str, Piece]
    reason: str = ""  # why this libNVVM
    losers: tuple[tuple[Piece, str], ...] = ()
    stock: Mapping[str, Piece] = {}
    assembler: Piece | None = None  # an nvJitLink to use in place of the driver's linker
    ptx_limit: Version = ()  # the version to lower newer PTX to
    lto: bool = True

    @property
    def nvjitlink(self) -> Version:
        """The version of the nvJitLink that Numba links with by itself, if it does."""
        return self.pieces["nvjitlink"].version if "nvjitlink" in self.pieces else ()

    @property
    def last_resort(self) -> bool:
        """Whether it rests on something that NVIDIA does not support."""
        origins = {piece.origin for piece in self.pieces.values()}
        return bool(self.ptx_limit or not self.lto or origins & {"driver", "triton"})

    def version(self, kind: str) -> Version:
        """A piece's version, if there is such a piece and both numbers are known."""
        version = self.pieces[kind].version if kind in self.pieces else ()
        return version if len(version) == 2 else ()

    def is_stock(self, kind: str) -> bool:
        """Whether this piece is the one that Numba would take by itself."""
        return kind in self.pieces and self.pieces[kind] == self.stock.get(kind)


def choose(facts: Facts) -> Plan:
    """Make the plan. Where nothing fits, it keeps the best misfit, which can still write PTX."""
    own = stock.picks(facts)
    linker = _linker(facts, own)
    nvjitlink = linker.version if linker else ()
    if facts.inventory.pinned:
        own = {}
    kept = own if stock.is_whole(facts, own) else {}
    ranked = _ranked(facts, kept.get("nvvm"))
    objections = {
        p: p.defect or facts.unfit(p.version) or facts.refusal(p.version, nvjitlink) for p in ranked
    }
    candidates = [p for p in ranked if not p.defect]
    candidates = [p for p in candidates if same_file(p.path, facts.loaded)] or candidates
    if facts.strict:
        candidates = [p for p in candidates if p.origin != "driver"]

    def standing(piece: Piece) -> int:
        if facts.unfit(piece.version):
            return _UNFIT
        if piece.origin == "driver":
            return _DRIVERS_OWN
        if not objections[piece]:
            return _FITS
        return _ASSEMBLED if not linker and _assembler(facts, piece) else _RELABELLED

    pieces = {"nvjitlink": linker} if linker else {}
    nvvm = min(candidates, key=standing, default=None)
    reason = "" if nvvm is None else _reason(facts, kept.get("nvvm"), nvvm)
    losers = tuple(
        (
            p,
            objections[p]
            or ("is a last resort" if p.origin == "driver" else "comes later in order"),
        )
        for p in ranked
        if p != nvvm
    )
    if nvvm is None:
        return Plan(pieces, reason, losers, own)
    pieces.update(companions.choose(facts, nvvm, kept if nvvm == kept.get("nvvm") else {}))
    plan = Plan(pieces, reason, losers, own)
    return _fit_to_linker(facts, plan) if standing(nvvm) != _UNFIT else plan


def _ranked(facts: Facts, stocks: Piece | None) -> list[Piece]:
    """Each libNVVM once, in the order of preference."""
    whole = {piece.root for piece in facts.pieces("libdevice")}
    series = facts.inventory.torch or (facts.target.uses_bindings and facts.target.bindings) or ()

    def rank(nvvm: Piece) -> tuple[object, ...]:
        return (
            nvvm != stocks,
            nvvm.origin not in SETTINGS,
            os.path.basename(nvvm.path) == "nvvm.dll",  # a copy goes stale
            nvvm.root not in whole,
            not all(knows_gpu(nvvm.version, gpu.capability) for gpu in facts.driver.gpus),
            nvvm.version[:1] != series[:1],
            ORIGINS.index(nvvm.origin),
            nvvm.version != facts.inventory.torch,
            newest_first(nvvm),
        )

    unique: dict[object, Piece] = {}
    for piece in sorted(facts.pieces("nvvm", with_defects=True), key=rank):
        unique.setdefault(identity(piece.path), piece)
    return list(unique.values())


def _reason(facts: Facts, stocks: Piece | None, nvvm: Piece) -> str:
    if nvvm == stocks:
        return "it is first in Numba's own order"
    if nvvm.origin in SETTINGS:
        return f"{nvvm.origin} names it"
    if nvvm.origin == "driver":
        return "no toolkit's libNVVM fits"
    if nvvm.version[:1] == (facts.inventory.torch or (0,))[:1]:
        return "it matches torch"
    if nvvm.origin in ("pip", "conda"):
        return "it belongs to this environment"
    return "it is the system's newest that fits"


def _linker(facts: Facts, own: Mapping[str, Piece]) -> Piece | None:
    """The nvJitLink that the target links with. Below 12.3 it uses the driver's linker."""
    if not facts.target.uses_nvjitlink or "nvjitlink" not in own:
        return None
    driver = facts.driver.cuda

    def unusable(piece: Piece) -> bool:
        return bool(facts.unfit(piece.version)) or (bool(driver) and piece.version[:1] > driver[:1])

    linker = min([own["nvjitlink"], *facts.pieces("nvjitlink")], key=unusable)
    return linker if linker.version >= (12, 3)[: len(linker.version)] else None


def _assembler(facts: Facts, nvvm: Piece) -> Piece | None:
    """An nvJitLink that reads this libNVVM's PTX and writes code that the driver loads."""
    able = [
        piece
        for piece in facts.pieces("nvjitlink")
        if piece.version[:1] == facts.driver.cuda[:1] and piece.version >= nvvm.version
    ]
    # The newest is never older than torch's, which must not find an older one loaded.
    return None if facts.target.needs_nvrtc else min(able, key=newest_first, default=None)


def _fit_to_linker(facts: Facts, plan: Plan) -> Plan:
    """Add what it takes for the linker to accept the output of libNVVM and of NVRTC."""
    nvvm, nvrtc = plan.pieces["nvvm"], plan.pieces.get("nvrtc")
    refused = facts.refusal(nvvm.version, plan.nvjitlink)
    assembler = _assembler(facts, nvvm) if refused and not plan.nvjitlink else None
    if assembler:
        return plan._replace(assembler=assembler)
    if facts.strict:
        return plan
    limit = plan.nvjitlink if len(plan.nvjitlink) > 1 else facts.driver.cuda
    writers = [piece.version for piece in (nvvm, nvrtc) if piece]
    lower = any(version > limit and facts.refusal(version, plan.nvjitlink) for version in writers)
    # The driver's libNVVM comes from another branch than nvJitLink, which refuses its LTO-IR.
    lto = not (plan.nvjitlink and (refused or nvvm.origin == "driver"))
    return plan._replace(ptx_limit=ptx(limit) if lower else (), lto=lto)
