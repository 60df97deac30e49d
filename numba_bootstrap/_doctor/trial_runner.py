"""Runs a small program on each target, stock and with the import, and says why it has failed."""

from __future__ import annotations

import contextlib
import time
from typing import Any, Iterable, Iterator, Mapping

from .. import _backends
from .._core import child, packages
from .._core.host import Host
from .._explain.cases import find_cases
from .._faults import BY_DOCTOR, BY_SEARCH, Finding, FixedBy, Install, Level
from .._faults.driver import CONTEXT_REFUSED
from .._faults.packages import DAMAGED_PACKAGE, IMPORT_FAILS, SETTING_UP, TIMED_OUT, TRIAL_FAILED
from .._install import damage, distributions
from .._install.installers import with_command
from .._report.trial import Step, Trial
from .._runtime.session import Session
from .._runtime.target import Target
from .probe import LAUNCH

_NEEDED = ("numba", "llvmlite", "numpy", "cuda-bindings", "cuda-core", "cuda-pathfinder")


class Trials(contextlib.ExitStack):
    """Runs the trials in child processes, which import their target while the driver is probed."""

    def __init__(
        self, host: Host, session: Session | None, targets: Iterable[Target], stock: bool
    ) -> None:
        super().__init__()
        self._host, self._session = host, session
        self._targets = {target.module: target for target in targets}
        self._children = {
            (module, with_import): self._start(module, with_import)
            for module in self._targets
            for with_import in ((True, False) if stock else (True,))
        }
        self.answers: list[dict[str, Any]] = []  # the last events of those with the import

    def _start(self, module: str, with_import: bool) -> child.Child:
        as_it_was = self._session.variables.as_they_were() if self._session else {}
        environ = {} if with_import else {**as_it_was, "NUMBA_BOOTSTRAP": "off"}
        return self.enter_context(child.Child(child.command("_doctor.probe", module), environ))

    def go(self, launch: bool) -> None:
        """Let them go on, to launch a kernel or only to compile it."""
        for process in self._children.values():
            process.go(LAUNCH if launch else "")

    def results(self, seconds: float) -> list[Trial]:
        """Wait for every child, and return their trials."""
        end = time.monotonic() + seconds
        answers = {key: _answer(process, end, seconds) for key, process in self._children.items()}
        for key in answers:
            # In exclusive mode, a GPU refuses one of ours for the sake of another.
            if CONTEXT_REFUSED.search(answers[key]["error"]):
                self.close()
                alone = self._start(*key)
                alone.go(LAUNCH)
                answers[key] = _answer(alone, time.monotonic() + seconds, seconds)
        ours = {module: answer for (module, with_import), answer in answers.items() if with_import}
        for (module, with_import), answer in list(answers.items()):
            if answer["step"] in _excused(ours[module]):
                answers[module, with_import] = {**answer, "step": Step.LAUNCH, "error": ""}
        self.answers = [answer for (_, with_import), answer in answers.items() if with_import]
        return [self._trial(*key, answer) for key, answer in answers.items()]

    def _trial(self, module: str, with_import: bool, answer: Mapping[str, Any]) -> Trial:
        target = self._targets[module]
        installed = distributions.installed(self._host) if answer["error"] else {}
        owners = (damage.owner(installed, file) for file in answer.get("files", ()))
        name = next(filter(None, owners), target.distribution)
        package = f"{name} {installed[name].version}" if name in installed else name
        step, error, risk = answer["step"], answer["error"], answer.get("risk", "")
        package, log = package if installed else "", answer.get("log", error)
        cases = find_cases([log]) if error and not with_import else []
        effects = [case.fault.effect for case in cases if case.fault.effect]
        effect = [*effects, Step.EFFECTS[step]][0] if error else ""
        return Trial(module, with_import, step, error, package, risk, target.name, log, effect)


def _answer(process: child.Child, end: float, seconds: float) -> dict[str, Any]:
    answer: dict[str, Any] = {"step": Step.IMPORT}
    try:
        while "error" not in answer:
            answer.update(process.next(max(end - time.monotonic(), 0)))
    except child.Hung:
        finding = TIMED_OUT.seen(f"Numba gave no answer within {seconds:g} s.")
        answer.update(error=finding.text, findings=[finding._asdict()])
    except child.Lost as reason:
        answer.update(error=str(reason))
    return answer


def _excused(ours: Mapping[str, Any]) -> tuple[str, ...]:
    """The optional steps that the trial with the import has not passed. The plan says why.

    It cannot explain a name that is missing, which comes of packages that do not go together.
    """
    if not ours["error"] or ours["error"].startswith(("AttributeError", "ImportError")):
        return ()
    return Step.OPTIONAL[
        Step.OPTIONAL.index(ours["step"]) if ours["step"] in Step.OPTIONAL else 0 :
    ]


def damaged(host: Host, failed: Iterable[Trial]) -> Iterator[Finding]:
    """Each package that these trials have used, and whose files are damaged."""
    installed = distributions.installed(host)
    suspects = []
    for trial in failed:
        target = _backends.find_target(host, trial.target)
        suspects += [trial.package.partition(" ")[0], target.distribution, *_NEEDED]
    for name in dict.fromkeys(name for name in suspects if name in installed):
        version, what = installed[name].version, damage.find_damage(installed[name])
        if what:
            by_conda = name in packages.in_conda(host.prefix)
            install = Install((f"{name}=={version}",), (f"{name}={version}",) if by_conda else ())
            text = f"The files of {name} {version} are damaged."
            yield with_command(host, DAMAGED_PACKAGE.seen(text, what, fix="", install=install))


def unexplained(trial: Trial) -> Finding:
    """The finding for a failed trial that nothing else accounts for."""
    full = trial.step == Step.CONTEXT and "OUT_OF_MEMORY" in trial.error
    if CONTEXT_REFUSED.search(trial.error) or full:
        return CONTEXT_REFUSED.seen(found=trial.failure)
    for case in find_cases([trial.log]):  # what `explain` knows
        is_known = case.fault not in (SETTING_UP, IMPORT_FAILS) and not case.is_repaired
        if case.is_setup and is_known and (case.told or case.fault.fix != BY_DOCTOR):
            text = " ".join(filter(None, [case.fault.cause, case.told]))
            advice = {"fix": BY_SEARCH} if case.fault.fixed_by == FixedBy.IMPORT else {}
            further = "" if advice else BY_SEARCH
            return case.fault.seen(
                text, trial.error, level=Level.FAULT, alternative=further, **advice
            )
    text = f"A small kernel fails to {trial.step}, in {trial.package}, for no cause that we know."
    return TRIAL_FAILED.seen(text, trial.error, fix=BY_SEARCH, alternative=TRIAL_FAILED.fix)
