"""The CUDA plan: one toolkit that fits the driver, the GPU, Numba and torch."""

from __future__ import annotations

import os
from typing import Mapping

from ..._core import ranking
from ..._core.value import NamedTuple
from ..._core.versions import Version
from ..discovery.facts import ASSEMBLER, LTO_OFF, RELABELLING, Facts, nearness
from ..discovery.gpus import Gpu
from ..discovery.kinds import PIN, Kind, Origin
from ..discovery.releases import FIRST_NVJITLINK_FOR_NUMBA_CUDA, Release
from ..discovery.toolkit import Piece
from . import companions

# How well a libNVVM can serve, worst first.
_UNFIT, _RELABELLED, _DRIVERS_OWN, _ASSEMBLED, _FITS = range(5)


class Plan(NamedTuple):
    """The pieces to use, and what it takes for the driver to accept their output."""

    facts: Facts
    pieces: Mapping[str, Piece] = {}
    reason: str = ""  # why this libNVVM
    not_chosen: tuple[tuple[Piece, str], ...] = ()
    assembler: Piece | None = None  # an nvJitLink to use in place of the driver's linker
    ptx_limit: Version = ()  # the version to lower newer PTX to
    lto: bool = True

    @property
    def stock(self) -> Mapping[str, Piece]:
        """The pieces that Numba would take by itself, unless a pin rules them out."""
        return {} if self.facts.pin else self.facts.stock

    @property
    def is_complete(self) -> bool:
        """Whether it has every piece that the target needs in order to compile."""
        nvrtc = {Kind.NVRTC} if self.facts.target.needs_nvrtc else set()
        return {Kind.NVVM, Kind.LIBDEVICE, *nvrtc} <= self.pieces.keys()

    @property
    def nvjitlink(self) -> Version:
        """The version of the nvJitLink that Numba links with by itself, if it does."""
        return self.pieces[Kind.NVJITLINK].version if Kind.NVJITLINK in self.pieces else ()

    @property
    def is_workaround(self) -> bool:
        """Whether it rests on something that NVIDIA does not support."""
        borrowed = any(piece.origin in Origin.UNSUPPORTED for piece in self.pieces.values())
        return borrowed or bool(self.ptx_limit) or not self.lto

    def version(self, kind: str) -> Version:
        """A piece's version, if there is such a piece and both numbers are known."""
        version = self.pieces[kind].version if kind in self.pieces else ()
        return version if len(version) == 2 else ()

    def is_stock(self, kind: str) -> bool:
        """Whether this piece is the one that Numba would take by itself."""
        return kind in self.pieces and self.pieces[kind] == self.stock.get(kind)


def choose(facts: Facts) -> Plan:
    """Make the plan. Where nothing fits, it keeps the best misfit, which can still write PTX."""
    linker = _linker(facts)
    pieces = {Kind.NVJITLINK: linker} if linker else {}
    nvjitlink = linker.version if linker else ()
    stock = Plan(facts).stock
    runtime = Kind.NVRTC if facts.target.needs_nvrtc else Kind.CUDART
    whole = all(
        kind in stock and not stock[kind].defect for kind in (Kind.NVVM, Kind.LIBDEVICE, runtime)
    )
    kept = stock if whole else {}

    criteria = _criteria(facts, kept.get(Kind.NVVM), nvjitlink)
    by_file: dict[object, Piece] = {}
    ranked = ranking.ranked(facts.pieces(Kind.NVVM, with_defects=True), criteria)
    for piece in sorted(ranked, key=lambda piece: bool(piece.defect)):
        by_file.setdefault(piece.identity, piece)
    candidates = [
        piece
        for piece in by_file.values()
        if not piece.defect and not (facts.strict and piece.origin == Origin.DRIVER)
    ]
    not_chosen = [piece for piece in by_file.values() if piece not in candidates[:1]]
    objections = tuple((piece, _objection(facts, piece, nvjitlink)) for piece in not_chosen)
    if not candidates:
        return Plan(facts, pieces, "", objections)

    nvvm = candidates[0]
    reason = ranking.reason(nvvm, candidates[1:], criteria)
    pieces.update(companions.choose(facts, nvvm, kept if nvvm == kept.get(Kind.NVVM) else {}))
    plan = Plan(facts, pieces, reason, objections)
    return plan if facts.unfit(nvvm.version) else _fit_to_linker(facts, plan)


def depends_on_gpu(facts: Facts) -> bool:
    """Whether some GPU would lead to another toolkit, so that it is worth asking which is here."""
    kinds = (Kind.NVVM, Kind.NVRTC, Kind.NVJITLINK)
    releases: set[Release] = set()
    for kind in kinds:
        rivals = {facts.release(p.version) for p in facts.pieces(kind) if p.origin != Origin.DRIVER}
        if len({rival.capabilities for rival in rivals}) > 1:
            releases |= rivals
    # One GPU stands for all that every release treats alike.
    samples = {
        tuple((release.knows(gpu), gpu < release.oldest_gpu) for release in releases): gpu
        for gpu in frozenset().union(*(release.capabilities for release in releases))
    }
    blind = choose(facts).pieces if samples else {}
    for capability in samples.values():
        pieces = choose(
            facts._replace(driver=facts.driver._replace(gpus=(Gpu("", capability),)))
        ).pieces
        if any(pieces.get(kind) not in (None, blind.get(kind)) for kind in kinds):
            return True
    return False


def _criteria(
    facts: Facts, stock_choice: Piece | None, nvjitlink: Version
) -> ranking.Criteria[Piece]:
    """The order among libNVVMs."""
    whole = {piece.root for piece in facts.pieces(Kind.LIBDEVICE)}
    target, torch = facts.target, facts.torch
    series = torch or (target.bindings if target.uses_bindings else ())
    known_driver = bool(facts.release(facts.driver.cuda).ptx) or not facts.driver.cuda
    loaded = facts.loaded.identity if facts.loaded else None
    return {
        "it is already loaded": lambda p: p.identity == loaded,
        "it serves more of the GPUs": lambda p: facts.served(p.version),
        "no other fits as well": lambda p: _standing(facts, p, nvjitlink),
        "it is first in Numba's own order": lambda p: p == stock_choice,
        "you have named it": lambda p: p.origin in Origin.NAMED,
        "a copy made by hand goes stale": lambda p: os.path.basename(p.path) != "nvvm.dll",
        "it has its libdevice": lambda p: p.root in whole,
        "it is known to suit the driver": lambda p: known_driver or p.version <= facts.driver.cuda,
        "it knows the GPU": lambda p: facts.knows_gpus(p.version),
        "it matches torch or cuda-python": lambda p: p.version[:1] == series[:1],
        "it is nearest to this environment": nearness,
        "it is torch's own release": lambda p: p.version == torch,
        "it is the newest that fits": lambda p: p.version,
    }


def _standing(facts: Facts, nvvm: Piece, nvjitlink: Version) -> int:
    if facts.unfit(nvvm.version):
        return _UNFIT
    if nvvm.origin == Origin.DRIVER:
        return _DRIVERS_OWN
    if not facts.refusal(nvvm.version, nvjitlink):
        return _FITS
    return _ASSEMBLED if not nvjitlink and _assembler(facts, nvvm) else _RELABELLED


def _objection(facts: Facts, other: Piece, nvjitlink: Version) -> str:
    return (
        other.defect
        or facts.unfit(other.version)
        or facts.refusal(other.version, nvjitlink)
        or next(iter(facts.dropped(other.version)), "")
        or (
            "is an unsupported workaround"
            if other.origin == Origin.DRIVER
            else "comes later in order"
        )
    )


def _linker(facts: Facts) -> Piece | None:
    """The nvJitLink that the target links with. With too old a one, it uses the driver's linker."""
    stock_choice, driver = facts.stock.get(Kind.NVJITLINK), facts.driver.cuda
    # Wheels on PYTHONPATH are out of stock's sight. Where it has no compiler, their linker serves.
    wheels = [p for p in facts.pieces(Kind.NVJITLINK) if p.origin == Origin.PIP]
    is_ours_to_choose = wheels and Kind.NVVM not in facts.stock
    if not facts.target.uses_nvjitlink or not (stock_choice or is_ours_to_choose):
        return None
    nvvm = facts.stock.get(Kind.NVVM) or next(iter(facts.pieces(Kind.NVVM)), None)
    criteria: ranking.Criteria[Piece] = {
        "the driver loads its code": lambda p: not driver or p.version[:1] <= driver[:1],
        "it serves more of the GPUs": lambda p: facts.served(p.version),
        # Only Windows can hold a second library of the same name, beside torch's.
        "it reads libNVVM's output": lambda p: (
            facts.machine.windows
            and nvvm is not None
            and not facts.refusal(nvvm.version, p.version)
        ),
        "it is first in Numba's own order": lambda p: p == stock_choice,
    }
    linker = ranking.best(facts.pieces(Kind.NVJITLINK), criteria)
    if linker is None:
        return None
    recent = linker.version >= FIRST_NVJITLINK_FOR_NUMBA_CUDA[: len(linker.version)]
    return linker if recent else None


def _assembler(facts: Facts, nvvm: Piece) -> Piece | None:
    """An nvJitLink that reads this libNVVM's PTX and writes code that the driver loads."""
    able = [
        piece
        for piece in facts.pieces(Kind.NVJITLINK)
        if piece.version[:1] == facts.driver.cuda[:1] and piece.version >= nvvm.version
    ]
    if facts.target.needs_nvrtc or ASSEMBLER in facts.off:
        return None
    # The newest is never older than torch's, which must not find an older one loaded.
    return max(able, key=lambda p: p.version, default=None)


def _fit_to_linker(facts: Facts, plan: Plan) -> Plan:
    """Add what it takes for the linker to accept the output of libNVVM and of NVRTC."""
    nvvm, nvrtc = plan.pieces[Kind.NVVM], plan.pieces.get(Kind.NVRTC)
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
    lto = not (plan.nvjitlink and (refused or nvvm.origin == Origin.DRIVER))
    ptx_limit = facts.release(limit).ptx if lower and RELABELLING not in facts.off else ()
    return plan._replace(ptx_limit=ptx_limit, lto=lto or LTO_OFF in facts.off)


def why_not_sought(plan: Plan, kind: str) -> str:
    """Where the plan lacks a piece: why Numba's own search must not supply it, if it must not."""
    if plan.facts.pin and kind not in (Kind.NVJITLINK, Kind.HEADERS):
        return f"the toolkit that {PIN} names has no {kind}"
    stock_choice = plan.stock.get(kind)
    return (
        f"{stock_choice.path} {stock_choice.defect}" if stock_choice and stock_choice.defect else ""
    )


def refused_cudadevrt(plan: Plan) -> Piece | None:
    """The plan's cudadevrt, if it is newer than the linker."""
    facts, piece = plan.facts, plan.pieces.get(Kind.CUDADEVRT)
    linker = plan.assembler.version if plan.assembler else plan.nvjitlink or facts.driver.cuda
    is_newer = piece and linker and piece.version[: len(linker)] > linker
    return piece if is_newer and not facts.target.own_linker else None
