"""The adapter for `numba.cuda`, built-in or numba-cuda's: it holds the plan for the repairs."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from types import ModuleType

from .._core import loader
from .._core import log as _log
from .._core.findings import Finding
from .._core.host import Host
from .._core.value import NamedTuple
from .._runtime.session import Session
from .discovery import driver, target
from .discovery import inventory as cuda
from .discovery.toolkit import Scanner
from .plan.choice import Plan, choose
from .plan.facts import Facts

# The modules of `_repairs`, in the order in which they apply. The simulator needs the first three.
_IMPORT_REPAIRS = ("numpy_names", "binding_module", "runtime_version")
_REPAIRS = (
    *_IMPORT_REPAIRS,
    "driver_library",
    "driver_symbols",
    "library_search",
    "architectures",
    "ptx_version",
    "min_max",
    "explanations",
)


class Decision(NamedTuple):
    """The plan, and what it was made from."""

    facts: Facts
    plan: Plan

    @property
    def findings(self) -> list[Finding]:
        """What is wrong with the plan, the worst first."""
        from .plan.verdict import judge

        return [*judge(self.facts, self.plan), *self.facts.inventory.findings]

    @property
    def complete(self) -> bool:
        """Whether it has every piece that the target needs in order to compile."""
        needed = {"nvvm", "libdevice", "nvrtc" if self.facts.target.needs_nvrtc else "nvvm"}
        return needed <= self.plan.pieces.keys()

    @property
    def fault(self) -> Finding | None:
        """What stops kernels, if anything does."""
        return next((finding for finding in self.findings if finding.level == "fault"), None)


def decide(
    host: Host, found: target.Target, answer: driver.Driver, loaded: str = "", strict: bool = False
) -> Decision:
    """Discover the toolkits, and plan for this target and driver."""
    facts = Facts(host, found, cuda.discover(host, answer.path), answer, loaded, strict)
    plan = choose(facts)
    for piece in plan.pieces.values():
        _log.debug("chose %s: %s", piece.name, piece.where)
    for piece, why in plan.losers:
        _log.debug("passed over %s: it %s", piece.where, why)
    return Decision(facts, plan)


class Cuda:
    """What the repairs share.

    The plan waits for Numba's first search for a library, which in most versions comes with the
    first compile. Until then the user may still set CUDA_HOME, as stock Numba allows.
    """

    def __init__(self, session: Session, host: Host, found: target.Target, late: bool) -> None:
        self.session = session
        self.host = host
        self.target = found
        self.late = late
        self.driver = driver.find(host, versioned_first=found.uses_bindings)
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
        decision = decide(host, self.target, answer, self._loaded_nvvm(), self.session.strict)
        self.session.record(decision.facts.inventory.findings)
        if decision.plan.last_resort or decision.facts.loaded:
            self.session.record(f for f in decision.findings if f.level == "warning")
        return decision

    def _loaded_nvvm(self) -> str:
        nvvm = getattr(sys.modules.get("numba.cuda.cudadrv.nvvm"), "NVVM", None)
        held = getattr(getattr(nvvm, "_NVVM__INSTANCE", None), "driver", None)
        if self._decision is not None or not self.late:
            return ""
        if held is not None and os.path.isabs(held._name):
            return str(held._name)
        if held is not None or self.target.search == "pathfinder":
            return loader.loaded(self.host, "libnvvm.so.4", "nvvm64_40_0.dll")
        return ""


def unrecognised(found: target.Target) -> Finding:
    """The note for a target whose hooks are not where we know them."""
    text = f"{found.label} is not laid out as expected, so nothing in it is patched."
    fix = "use Numba 0.57 or later, or a newer numba-bootstrap"
    return Finding("note", "unknown-target", text, found.folder, fix)


def attach(session: Session, host: Host, module: ModuleType, late: bool) -> Cuda:
    """Put the repairs in place for the target that `module` is."""
    found = target.read(host, os.path.dirname(module.__file__ or ""))
    adapter = Cuda(session, host, found, late)
    _log.debug("target: %s", found)
    config = sys.modules["numba.core.config"]
    if not found.recognised:
        return adapter
    real = not config.ENABLE_CUDASIM
    if real and not config.DISABLE_CUDA:
        session.record([*adapter.driver.findings, *cuda.from_settings(host, Scanner(host))[1]])
    for name in _REPAIRS if real else _IMPORT_REPAIRS:
        session.guard(lambda n: import_module(f"..repairs.{n}", __name__).apply(adapter), name)
    if late and real and adapter._loaded_nvvm():
        adapter.decision()  # no search will come that would make us look, and warn
    return adapter
