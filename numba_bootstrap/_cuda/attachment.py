"""A CUDA target in this process: it gathers the facts, and holds the plan for the repairs."""

from __future__ import annotations

import os
import sys

from .._core import files, loader, log
from .._core.findings import Finding, Level
from .._core.host import Host
from .._core.value import NamedTuple
from .._runtime.session import Attachment
from .discovery import driver, inventory, stock
from .discovery.kinds import Kind, Origin
from .discovery.target import Search, Target
from .discovery.toolkit import Piece
from .plan.choice import Plan, choose
from .plan.facts import Facts


class Decision(NamedTuple):
    """The plan, and what it was made from."""

    host: Host
    facts: Facts
    plan: Plan

    @property
    def findings(self) -> list[Finding]:
        """What is wrong with the plan, the worst first."""
        from .._core.installers import spelled
        from .plan.verdict import judge

        judged = (spelled(self.host, finding) for finding in judge(self.facts, self.plan))
        return [*judged, *self.facts.inventory.findings]

    @property
    def complete(self) -> bool:
        """Whether it has every piece that the target needs in order to compile."""
        if self.facts.target.needs_nvrtc and Kind.NVRTC not in self.plan.pieces:
            return False
        return Kind.NVVM in self.plan.pieces and Kind.LIBDEVICE in self.plan.pieces

    @property
    def fault(self) -> Finding | None:
        """What stops kernels, if anything does."""
        return next((finding for finding in self.findings if finding.level == Level.FAULT), None)


def decide(
    host: Host, target: Target, answer: driver.Driver, loaded: str = "", strict: bool = False
) -> Decision:
    """Discover the toolkits, and plan for this target and driver."""
    found = inventory.discover(host, answer.path)
    held = None
    if loaded:
        held = Piece(Kind.NVVM, loaded, (), Origin.LOADER, "", identity=files.identity(loaded))
    picks = stock.picks(host, target, found.pieces)
    facts = Facts(target, found, picks, answer, driver.machine(host), held, strict)
    plan = choose(facts)
    for piece in plan.pieces.values():
        log.debug("chose %s: %s", piece.name, piece.where)
    for piece, why in plan.losers:
        log.debug("passed over %s: it %s", piece.where, why)
    return Decision(host, facts, plan)


class Cuda(Attachment):
    """What CUDA's repairs are handed.

    The plan waits for Numba's first search for a library, which in most versions comes with the
    first compile. Until then the user may still set CUDA_HOME, as stock Numba allows.
    """

    def __init__(self, to: Attachment, target: Target) -> None:
        super().__init__(to.session, to.host, to.late)
        self.target = target
        self.driver = driver.find(to.host, versioned_first=target.uses_bindings)
        self._decision: Decision | None = None

    def decision(self) -> Decision | None:
        """The decision in force; None if a bug of ours prevented it, and Numba is on its own."""
        known = self._decision
        # What is missing may have been installed since, as happens in a notebook.
        if known is None or not known.complete or known.facts.strict != self.session.strict:
            self._decision = self.session.guard(self._decide)
        return self._decision

    def plan(self) -> Plan:
        """The plan in force. An empty one leaves everything to Numba."""
        decision = self.decision()
        return decision.plan if decision else Plan({})

    def _decide(self) -> Decision:
        host = Host.current()
        answer = driver.ask(host, self.driver.path)
        decision = decide(host, self.target, answer, self.loaded_nvvm(), self.session.strict)
        self.session.record(decision.facts.inventory.findings)
        if decision.plan.last_resort or decision.facts.loaded:
            self.session.record(f for f in decision.findings if f.level == Level.WARNING)
        return decision

    def loaded_nvvm(self) -> str:
        """The libNVVM that the target loaded before our import, if it did."""
        nvvm = getattr(sys.modules.get("numba.cuda.cudadrv.nvvm"), "NVVM", None)
        held = getattr(getattr(nvvm, "_NVVM__INSTANCE", None), "driver", None)
        if self._decision is not None or not self.late:
            return ""
        if held is not None and os.path.isabs(held._name):
            return str(held._name)
        if held is not None or self.target.search == Search.PATHFINDER:
            return loader.loaded(self.host, "libnvvm.so.4", "nvvm64_40_0.dll")
        return ""
