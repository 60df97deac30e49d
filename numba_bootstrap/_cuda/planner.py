"""Makes the plan for a loaded target, and makes it again when the circumstances change."""

from __future__ import annotations

import os
from typing import Callable

from .._core import files, loader, log
from .._core.binaries import Defect
from .._core.host import Host
from .._faults import Fault, Finding, Level
from .._runtime.session import Session
from .discovery import gpus, inventory
from .discovery.facts import PLAN_REPAIRS, SEARCH, Facts
from .discovery.kinds import Kind, Origin
from .discovery.target import CudaTarget
from .discovery.toolkit import Piece, Scanner
from .plan.choice import Plan, choose, depends_on_gpu


def make_plan(facts: Facts) -> Plan:
    plan = choose(facts)
    for piece in plan.pieces.values():
        log.debug("chose %s: %s", piece.name, piece.where)
    for piece, why in plan.not_chosen:
        log.debug("passed over %s: it %s", piece.where, why)
    return plan


def under_rules(session: Session | None, facts: Facts) -> Facts:
    """Add strict mode, and the repairs that are off."""
    return facts._replace(strict=session.strict, off=session.off) if session else facts


def findings(plan: Plan) -> list[Finding]:
    """What is wrong with a plan, the worst first, each with its command."""
    from .._install.installers import with_command
    from .plan.verdict import judge

    return [*(with_command(plan.facts.host, f) for f in judge(plan)), *plan.facts.findings]


def first_fault(plan: Plan) -> Finding | None:
    """What stops kernels, if anything does."""
    return next((finding for finding in findings(plan) if finding.level == Level.FAULT), None)


def _circumstances(host: Host) -> object:
    """What an install or a new setting changes."""
    conda = os.path.join(host.prefix, "conda-meta")
    places = (*host.path, conda, *map(host.system, ("/usr/local", "/etc/ld.so.cache")))
    return host.environ, [(place, files.modified(place)) for place in places]


class Planner:
    """Holds the plan in force. `early_nvvm` gives the libNVVM that was loaded before our import.

    The plan waits for Numba's first search for a library, which in most versions comes with the
    first compile. Until then the user may still set CUDA_HOME, as stock Numba allows.
    """

    def __init__(
        self,
        session: Session,
        host: Host,
        target: CudaTarget,
        ask_driver: Callable[[], gpus.Driver],
        early_nvvm: Callable[[], str],
    ) -> None:
        self._session, self._host, self._target = session, host, target
        self._ask_driver, self._early_nvvm = ask_driver, early_nvvm
        self.pointed_at: dict[str, str] = {}  # by kind: the files that the program has given Numba
        self._plan: Plan | None = None  # also where a bug of ours has prevented it
        self._warned_of: Plan | None = None
        self._scanner: Scanner | None = None  # what `check_settings` has read, for the first plan
        self._made_in: object = None  # the circumstances of the last attempt
        self._made_under: object = None  # and its rules

    def check_settings(self) -> list[Finding]:
        """What is wrong with the variables that name the toolkit."""
        scanner = Scanner(self._host)
        wrong = inventory.from_settings(self._host, scanner)[1]
        self._scanner = scanner
        return wrong

    def plan(self) -> Plan:
        """The plan in force. After a bug of ours it is empty, which leaves everything to Numba."""
        rules = (self._session.strict, self._session.off & PLAN_REPAIRS, dict(self.pointed_at))
        if self._plan is None or not self._plan.is_complete or rules != self._made_under:
            # What is missing may have been installed since, as happens in a notebook.
            host = Host.current()
            now = (rules, _circumstances(host))
            if now != self._made_in:
                self._plan = self._session.guard(self._make, host)
                self._made_in, self._made_under = now, rules
        return self._plan or Plan(Facts(self._host, self._target))

    def plan_with(self, fault: Fault) -> Plan:
        """The plan that there would be with this fault's repair on. It binds nothing.

        Of the other incompatible repairs only the search stays off, since it decides the libraries.
        """
        facts = self._plan.facts if self._plan else self._gather(Host.current())
        off = self._session.disabled | (self._session.off & {SEARCH})
        return choose(facts._replace(off=off - {fault.code}))

    def with_gpus(self, ask_nvml: bool = True) -> Plan | None:
        """The plan in force, if there is one, with the GPUs among its facts, to judge it by."""
        plan = self.plan()
        return self._session.guard(self._add_gpus, plan, ask_nvml) if self._plan else None

    def look_again(self) -> None:
        """After a failure, have an incomplete plan made anew at the next attempt."""
        self._made_in = None

    def check_linker(self) -> None:
        """Numba is about to load nvJitLink. On Windows, torch may have loaded its own meanwhile."""
        known = self.plan()
        facts = self._with_loaded_linker(known.facts)
        if facts.stock != known.facts.stock:
            in_use = known.pieces.get(Kind.NVVM)  # which may be loaded by now
            self._plan = choose(facts._replace(loaded=in_use))._replace(facts=facts)
            self._warn_of(self._plan)

    def warn(self) -> None:
        """The plan is about to be acted on: warn of any workaround in it."""
        plan = self.plan()
        if self._plan and plan is not self._warned_of:
            self._session.guard(self._warn_of, plan)

    def _warn_of(self, plan: Plan) -> None:
        self._warned_of = plan
        is_overruled = Kind.NVVM in self.pointed_at and not plan.is_stock(Kind.NVVM)
        if plan.is_workaround or plan.facts.loaded or is_overruled:
            # The install that would end an unsupported workaround depends on the GPU.
            found = findings(self._add_gpus(plan))
            self._session.record(finding for finding in found if finding.level == Level.WARNING)

    def _add_gpus(self, plan: Plan, ask_nvml: bool = True) -> Plan:
        host, answer = plan.facts.host, self._ask_driver()
        answer = gpus.as_declared(host, gpus.completed(host, answer) if ask_nvml else answer)
        return plan._replace(facts=plan.facts._replace(driver=answer))

    def _with_loaded_linker(self, facts: Facts) -> Facts:
        if not self._host.windows:
            return facts
        names = [os.path.basename(p.path) for p in facts.found if p.kind == Kind.NVJITLINK]
        held = (loader.loaded(self._host, name, name) for name in names)
        return inventory.with_loaded_linker(facts, next(filter(None, held), ""))

    def _gather(self, host: Host) -> Facts:
        scanner, self._scanner = self._scanner, None
        facts = inventory.discover(host, self._target, self._ask_driver(), scanner)
        loaded = self._plan.facts.loaded if self._plan else None
        if not self._plan and (path := self._early_nvvm()):
            loaded = Piece(Kind.NVVM, path, (), Origin.LOADER, "", identity=files.identity(path))
        if loaded and not any(files.same_file(loaded.path, p.path) for p in facts.found):
            self.pointed_at[Kind.NVVM] = loaded.path
        facts = self._with_loaded_linker(inventory.with_programs_files(facts, self.pointed_at))
        facts = under_rules(self._session, facts._replace(loaded=loaded))
        if facts.driver.path and not facts.driver.counted and depends_on_gpu(facts):
            facts = facts._replace(driver=gpus.completed(host, facts.driver))
        return facts

    def _make(self, host: Host) -> Plan:
        facts = self._gather(host)
        plan = make_plan(facts)
        self._session.record(facts.findings)
        if any(piece.defect in Defect.DAMAGE for piece in facts.found):
            from .plan.verdict import damage

            self._session.record(damage(facts))
        if facts.loaded or SEARCH in facts.off:  # else the program may yet point Numba elsewhere
            self._warn_of(plan)
        return plan
