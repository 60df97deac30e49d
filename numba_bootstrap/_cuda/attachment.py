"""A CUDA target in this process: it gathers the facts, and holds the plan for the repairs."""

from __future__ import annotations

import os
import sys
from types import SimpleNamespace
from typing import Any

from .._core import files, loader, log
from .._core.binaries import Defect
from .._core.faults import switches
from .._core.findings import Finding, Level
from .._core.host import Host
from .._core.value import NamedTuple, Original
from .._runtime.session import Attachment
from .discovery import declared, driver, gpus, inventory
from .discovery.kinds import Kind, Origin
from .discovery.target import Search, Target
from .discovery.toolkit import Piece
from .plan.choice import Plan, choose, hangs_on_gpu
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


def gather(host: Host, target: Target, answer: gpus.Driver, strict: bool = False) -> Facts:
    """Discover the toolkits."""
    answer = declared.over(host, answer)
    found = inventory.discover(host, target, answer)
    return Facts(target, found, answer, gpus.machine(host), strict=strict)


def decide(host: Host, facts: Facts) -> Decision:
    """Plan from these facts."""
    plan = choose(facts)
    for piece in plan.pieces.values():
        log.debug("chose %s: %s", piece.name, piece.where)
    for piece, why in plan.losers:
        log.debug("passed over %s: it %s", piece.where, why)
    return Decision(host, facts, plan)


def _circumstances(host: Host) -> object:
    """What an install or a new setting changes."""
    conda = os.path.join(host.prefix, "conda-meta")
    places = (*Host.current().path, conda, *map(host.system, ("/usr/local", "/etc/ld.so.cache")))
    return dict(os.environ), [(place, files.modified(place)) for place in places]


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
        self._made_in: object = None  # the circumstances of the last attempt

    @property
    def config(self) -> Any:
        """The target's settings; until it has read them, the switches from their variables."""
        return sys.modules.get(self.target.config) or SimpleNamespace(
            **{name[len("NUMBA_") :]: on for name, on in switches(self.host).items()}
        )

    def module(self, name: str) -> str:
        """The full name of one of the target's modules."""
        return f"{self.target.package}.{name}"

    def wrap(self, module: str, attribute: str, wrapper: Original) -> None:
        """As the session's `wrap`, in one of the target's modules."""
        self.session.wrap(self.module(module), attribute, wrapper)

    def decision(self) -> Decision | None:
        """The decision in force; None if a bug of ours prevented it, and Numba is on its own."""
        known = self._decision
        if known is None or not known.complete or known.facts.strict != self.session.strict:
            # What is missing may have been installed since, as happens in a notebook.
            now = (self.session.strict, _circumstances(self.host))
            if now != self._made_in:
                self._decision, self._made_in = self.session.guard(self._decide), now
        return self._decision

    def look_again(self) -> None:
        """After a failure, have an incomplete plan made anew at the next attempt."""
        self._made_in = None

    def plan(self) -> Plan:
        """The plan in force. An empty one leaves everything to Numba."""
        decision = self.decision()
        return decision.plan if decision else Plan({})

    def informed(self, with_nvml: bool = True) -> Decision | None:
        """The decision in force, with the GPUs among its facts, for a verdict on it."""
        decision = self.decision()
        return self.session.guard(self._inform, decision, with_nvml) if decision else None

    def _inform(self, decision: Decision, with_nvml: bool = True) -> Decision:
        host, facts, plan = decision
        answer = self._ask_driver()
        if with_nvml:
            answer = gpus.completed(host, answer)
        return Decision(host, facts._replace(driver=declared.over(host, answer)), plan)

    def _ask_driver(self) -> gpus.Driver:
        if self.config.DISABLE_CUDA or declared.is_whole(self.host):
            return gpus.Driver()
        self.driver = driver.settled(self.host, self.driver, self.target.uses_bindings)
        return gpus.ask(self.driver.path)

    def _decide(self) -> Decision:
        host, loaded = Host.current(), self.loaded_nvvm()
        facts = gather(host, self.target, self._ask_driver(), self.session.strict)
        if loaded:
            held = Piece(Kind.NVVM, loaded, (), Origin.LOADER, "", identity=files.identity(loaded))
            facts = facts._replace(loaded=held)
        if facts.driver.path and not facts.driver.counted and hangs_on_gpu(facts):
            facts = facts._replace(driver=gpus.completed(host, facts.driver))
        decision = decide(host, facts)
        self.session.record(facts.inventory.findings)
        if any(piece.defect in Defect.DAMAGE for piece in facts.inventory.pieces):
            from .plan.verdict import damage

            self.session.record(damage(facts))
        if decision.plan.last_resort or loaded:
            # The install that would end a last resort depends on the GPU.
            findings = self._inform(decision).findings
            self.session.record(f for f in findings if f.level == Level.WARNING)
        return decision

    def loaded_nvvm(self) -> str:
        """The libNVVM that the target loaded before our import, if it did."""
        nvvm = getattr(sys.modules.get(self.module("cudadrv.nvvm")), "NVVM", None)
        held = getattr(getattr(nvvm, "_NVVM__INSTANCE", None), "driver", None)
        if self._decision is not None or not self.late:
            return ""
        if held is not None and os.path.isabs(held._name):
            return str(held._name)
        if held is not None or self.target.search == Search.PATHFINDER:
            return loader.loaded(self.host, "libnvvm.so.4", "nvvm64_40_0.dll")
        return ""
