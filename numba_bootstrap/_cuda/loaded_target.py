"""A CUDA target in this process: it gathers the facts, and holds the plan for the repairs."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from types import FrameType, SimpleNamespace
from typing import Any, Callable

from .._core import files, loader, log
from .._core.binaries import Defect
from .._core.host import Host
from .._core.value import NamedTuple
from .._core.versions import Version
from .._faults import Fault, Finding, Level
from .._runtime.attachment import Attachment
from .._runtime.session import Session
from . import switches
from .discovery import driver, gpus, inventory, traits
from .discovery.kinds import Kind, Origin
from .discovery.target import Search, Target
from .discovery.toolkit import Piece, Scanner
from .plan.choice import Plan, choose, depends_on_gpu
from .plan.facts import MEANS, SEARCH, Facts


class Decision(NamedTuple):
    """The plan, and what it was made from."""

    host: Host
    facts: Facts
    plan: Plan

    @property
    def findings(self) -> list[Finding]:
        """What is wrong with the plan, the worst first."""
        from .._install.installers import with_command
        from .plan.verdict import judge

        judged = (with_command(self.host, finding) for finding in judge(self.facts, self.plan))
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


def gather(
    host: Host,
    target: Target,
    answer: gpus.Driver,
    session: Session | None = None,
    scanner: Scanner | None = None,
) -> Facts:
    """Discover the toolkits."""
    answer = gpus.as_declared(host, answer)
    found = inventory.discover(host, target, answer, scanner)
    facts = Facts(target, found, answer, gpus.machine(host))
    return facts._replace(strict=session.strict, off=session.off) if session else facts


def decide(host: Host, facts: Facts) -> Decision:
    """Plan from these facts."""
    plan = choose(facts)
    for piece in plan.pieces.values():
        log.debug("chose %s: %s", piece.name, piece.where)
    for piece, why in plan.not_chosen:
        log.debug("passed over %s: it %s", piece.where, why)
    return Decision(host, facts, plan)


def _circumstances(host: Host) -> object:
    """What an install or a new setting changes."""
    conda = os.path.join(host.prefix, "conda-meta")
    places = (*host.path, conda, *map(host.system, ("/usr/local", "/etc/ld.so.cache")))
    return host.environ, [(place, files.modified(place)) for place in places]


class Cuda(Attachment):
    """What CUDA's repairs are handed.

    The plan waits for Numba's first search for a library, which in most versions comes with the
    first compile. Until then the user may still set CUDA_HOME, as stock Numba allows.
    """

    def __init__(self, to: Attachment, target: Target) -> None:
        super().__init__(to.session, to.host, to.package, to.late, to.patches)
        self.target = target
        self.driver = driver.find(to.host, versioned_first=target.uses_bindings)
        self.unlisted: set[Version] = set()  # architectures that we have taken off Numba's list
        self.handed_out: set[str] = set()  # the paths that we have put in Numba's search
        self.pointed_at: dict[str, str] = {}  # by kind: the files that the program has given Numba
        self._decision: Decision | None = None
        self._warned_of: Decision | None = None
        self._scanner: Scanner | None = None  # what `check_settings` has read, for the first plan
        self._made_in: object = None  # the circumstances of the last attempt
        self._made_under: object = None  # and its rules

    @property
    def config(self) -> Any:
        """The target's settings; until it has read them, the switches from their variables."""
        return sys.modules.get(self.target.config) or SimpleNamespace(
            **{name[len("NUMBA_") :]: on for name, on in switches(self.host).items()}
        )

    @property
    def label(self) -> str:
        """As in "numba-cuda 0.30.4"."""
        return self.target.label

    @property
    def errors(self) -> Any:
        """The target's module of exceptions."""
        return import_module(self.module(".cudadrv.error"))

    @property
    def is_switched_off(self) -> bool:
        """Whether the user has turned the target off."""
        return bool(getattr(self.config, "DISABLE_CUDA", switches(self.host)["NUMBA_DISABLE_CUDA"]))

    def module(self, name: str) -> str:
        """The full name of a hook's module. "config" is the one with the target's settings."""
        return self.target.config if name == "config" else super().module(name)

    def owns(self, frame: FrameType) -> bool:
        """Whether this frame runs the target's own code."""
        return files.lies_in(frame.f_globals.get("__file__") or "", self.target.folder)

    def can_import(self, module: str) -> bool:
        """Whether a module is installed."""
        try:
            return find_spec(module) is not None
        except ValueError:
            return bool(module)  # imported already, without a spec
        except ImportError:
            return False

    def check_settings(self) -> None:
        """Record what is wrong with the variables that name the driver and the toolkit."""
        scanner = Scanner(self.host)
        findings = inventory.from_settings(self.host, scanner)[1]
        self._scanner = scanner
        self.session.record([*self.driver.findings, *findings])

    def settled_driver(self) -> driver.DriverFile:
        """The driver, once the loader has had its word. This loads it, as Numba is about to."""
        self.driver = driver.settled(self.host, self.driver, self.target.uses_bindings)
        return self.driver

    def decision(self) -> Decision | None:
        """The decision in force; None if a bug of ours prevented it, and Numba is on its own."""
        known = self._decision
        rules = (self.session.strict, self.session.off & MEANS, dict(self.pointed_at))
        if known is None or not known.complete or rules != self._made_under:
            # What is missing may have been installed since, as happens in a notebook.
            host = Host.current()
            now = (rules, _circumstances(host))
            if now != self._made_in:
                self._decision = self.session.guard(self._decide, host)
                self._made_in, self._made_under = now, rules
        return self._decision

    def plan_with(self, fault: Fault) -> Plan:
        """The plan that there would be with this fault's repair on. It binds nothing.

        Of the other incompatible repairs only the search stays off, since it decides the libraries.
        """
        facts = self._decision.facts if self._decision else self._facts(Host.current())
        off = self.session.disabled | (self.session.off & {SEARCH})
        return choose(facts._replace(off=off - {fault.code}))

    def notice_linker(self) -> None:
        """Numba is about to load nvJitLink. torch may have loaded its own since our plan."""
        known = self.decision()
        if known is None or not self.host.windows:
            return
        facts = known.facts._replace(inventory=self._holding(known.facts.inventory))
        if facts.inventory.stock != known.facts.inventory.stock:
            in_use = known.plan.pieces.get(Kind.NVVM)  # which may be loaded by now
            self._decision = Decision(known.host, facts, choose(facts._replace(loaded=in_use)))
            self._warn_of(self._decision)

    def _holding(self, found: inventory.Inventory) -> inventory.Inventory:
        names = [os.path.basename(p.path) for p in found.pieces if p.kind == Kind.NVJITLINK]
        held = (loader.loaded(self.host, name, name) for name in names if self.host.windows)
        return inventory.holding(found, next(filter(None, held), ""))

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
        return Decision(host, facts._replace(driver=gpus.as_declared(host, answer)), plan)

    def _ask_driver(self) -> gpus.Driver:
        if self.is_switched_off or gpus.is_all_declared(self.host):
            return gpus.Driver()
        return gpus.ask(self.settled_driver().path)

    def _facts(self, host: Host) -> Facts:
        scanner, self._scanner = self._scanner, None
        facts = gather(host, self.target, self._ask_driver(), self.session, scanner)
        loaded = self.loaded_nvvm()
        if loaded and not any(files.same_file(loaded, p.path) for p in facts.inventory.pieces):
            self.pointed_at[Kind.NVVM] = loaded
        found = inventory.pointed_at(host, facts.inventory, self.pointed_at)
        facts = facts._replace(inventory=self._holding(found))
        if loaded:
            held = Piece(Kind.NVVM, loaded, (), Origin.LOADER, "", identity=files.identity(loaded))
            facts = facts._replace(loaded=held)
        if facts.driver.path and not facts.driver.counted and depends_on_gpu(facts):
            facts = facts._replace(driver=gpus.completed(host, facts.driver))
        return facts

    def _decide(self, host: Host) -> Decision:
        facts = self._facts(host)
        decision = decide(host, facts)
        self.session.record(facts.inventory.findings)
        if any(piece.defect in Defect.DAMAGE for piece in facts.inventory.pieces):
            from .plan.verdict import damage

            self.session.record(damage(facts))
        if facts.loaded or SEARCH in facts.off:  # else the program may yet point Numba elsewhere
            self._warn_of(decision)
        return decision

    def warn(self) -> None:
        """The plan is about to be acted on: warn of any workaround in it."""
        decision = self.decision()
        if decision and decision is not self._warned_of:
            self.session.guard(self._warn_of, decision)

    def _warn_of(self, decision: Decision) -> None:
        self._warned_of = decision
        is_overruled = Kind.NVVM in self.pointed_at and not decision.plan.is_stock(Kind.NVVM)
        if decision.plan.is_workaround or decision.facts.loaded or is_overruled:
            # The install that would end an unsupported workaround depends on the GPU.
            findings = self._inform(decision).findings
            self.session.record(f for f in findings if f.level == Level.WARNING)

    @property
    def held_nvvm(self) -> Any:
        """The libNVVM that the target has opened, if it has."""
        nvvm = getattr(sys.modules.get(self.module(".cudadrv.nvvm")), "NVVM", None)
        return getattr(getattr(nvvm, "_NVVM__INSTANCE", None), "driver", None)

    def loaded_nvvm(self) -> str:
        """The libNVVM that the target loaded before our import, if it did."""
        held = self.held_nvvm
        if self._decision is not None:
            return self._decision.facts.loaded.path if self._decision.facts.loaded else ""
        if not self.late:
            return ""
        if held is not None and os.path.isabs(held._name):
            return str(held._name)
        if held is not None or self.target.search == Search.PATHFINDER:
            return loader.loaded(self.host, "libnvvm.so.4", "nvvm64_40_0.dll")
        return ""


def has(trait: traits.Trait) -> Callable[[Cuda], bool | None]:
    """The question whether the target has this trait."""
    return lambda cuda: cuda.target.release.has(trait)


def planned(*traits_needed: traits.Trait) -> Callable[[Cuda], bool | None]:
    """As `has`, for a repair that follows the plan. That needs a target that is recognised."""

    def question(cuda: Cuda) -> bool | None:
        if any(cuda.target.release.has(trait) is False for trait in traits_needed):
            return False
        return cuda.target.recognised or None

    return question


def is_mlir(cuda: Cuda) -> bool:
    """Whether the target is numba-cuda-mlir, which compiles and links in modules of its own."""
    return cuda.target.name == traits.MLIR
