"""Tries candidates one by one, each in a fresh scratch environment, until one passes."""

from __future__ import annotations

import errno
import os
import re
import shutil
import tempfile
from typing import Callable, NamedTuple, Sequence

from .._core import stops
from .._core.host import Host
from .._faults import Install
from .._install import distributions, needs
from .._install.requirements import all_met, parsed
from . import candidates, outcome
from .candidates import FAMILY
from .outcome import Outcome
from .scratch import Record, Scratch

MOST_TRIES = 24
_ROUNDS_OF_TABLES = 3  # one fault may hide another
_FULL = re.compile("(?i)No space left on device|not enough space on the disk|Disk quota exceeded")
_CANNOT_RESOLVE = re.compile(
    "No solution found|No matching distribution|ResolutionImpossible|Could not solve|"
    "UnsatisfiableError|PackagesNotFoundError|does not exist"
)


class Step(NamedTuple):
    """A change to try. The tables' own are made just as they are printed."""

    install: Install
    is_from_tables: bool = False


class Try(NamedTuple):
    """What has come of some steps. It has passed if there is no `failure`."""

    steps: Sequence[Step]
    failure: str
    outcome: Outcome | None = None
    added: Sequence[Record] = ()
    replaced: Sequence[Record] = ()
    new_files: Sequence[str] = ()  # as they would be named in the user's environment
    further: Sequence[Install] = ()  # the candidates for the failure that is left

    @property
    def installs(self) -> list[Install]:
        """What has the same result in the user's environment."""
        if len(self.steps) == 1 and self.steps[0].is_from_tables:
            return [self.steps[0].install]
        before = {(r.name, r.version) for r in self.replaced}
        groups: dict[tuple[int, bool], list[str]] = {}
        for record in self.replaced:
            if all(record.name != other.name for other in self.added):
                groups.setdefault((0, record.is_condas), []).append(record.name)
        for name, version, _, is_condas in self.added:
            kind = 2 if (name, version) in before else 1  # a reinstall takes a command of its own
            groups.setdefault((kind, is_condas), []).append(f"{name}=={version}")
        return [
            Install(**{"conda" if is_condas else "pip": tuple(sorted(specs))}, removes=kind == 0)
            for (kind, is_condas), specs in sorted(groups.items())
        ]


class Search:
    """`start` is what the user's environment does, and `check` runs their command in a scratch one.

    `tell` is handed the steps of each try as it begins, and again with its failure.
    """

    def __init__(
        self,
        host: Host,
        start: Outcome,
        seconds: float,
        check: Callable[[Host], str] | None,
        tell: Callable[[Sequence[Step], str | None], None],
    ) -> None:
        self._host, self._start, self._seconds = host, start, seconds
        self._check, self._tell = check, tell
        self._needs = needs.that_are_met(distributions.installed(host))
        self._seen: set[frozenset[tuple[str, str]]] = {frozenset()}
        self.count = 0

    def run(self) -> Try | None:
        """The smallest change that passes. A full disk raises `OSError`."""
        start = self._start
        queue = [] if start.wanted.is_empty else [[Step(start.wanted, True)]]
        if start.error and not start.is_hopeless:
            queue += [[Step(install)] for install in candidates.for_failure(self._host, start)]
        reached = {(start.step, _gist(start.error))}
        while queue and self.count < MOST_TRIES:
            done = self._try(queue.pop(0))
            if not done.failure:
                return self._shrunk(done)
            left = done.outcome
            if left and left.step >= start.step and (left.step, _gist(left.error)) not in reached:
                reached.add((left.step, _gist(left.error)))
                further = [[*done.steps, Step(install)] for install in done.further]
                # One fault may have hidden another. Else the change may just have broken more.
                is_nearer = left.step > start.step or done.steps[0].is_from_tables
                queue = further + queue if is_nearer else [*queue[:2], *further[:3], *queue[2:]]
        return None

    def _shrunk(self, done: Try) -> Try:
        """Leave out each requirement that the rest can do without."""
        for spec in [s for step in done.steps if not step.is_from_tables for s in _specs(step)]:
            rest = [_without(step, spec) for step in done.steps if not step.is_from_tables]
            rest = [step for step in rest if not step.install.is_empty]
            if rest and done.steps[0].is_from_tables:
                rest.insert(0, done.steps[0])
            smaller = self._try(rest) if rest else done
            done = (
                smaller if not smaller.failure and len(smaller.added) <= len(done.added) else done
            )
        return done

    def _try(self, steps: Sequence[Step]) -> Try:
        self._tell(steps, None)
        folder = ""
        try:
            with stops.held():
                folder = os.path.realpath(tempfile.mkdtemp(prefix="numba-bootstrap-"))
            done = self._try_in(Scratch(self._host, folder), list(steps))
        finally:
            with stops.held():
                shutil.rmtree(folder, ignore_errors=True)
        self._tell(done.steps, done.failure)
        return done

    def _try_in(self, scratch: Scratch, steps: list[Step]) -> Try:
        for step in steps:
            if failure := self._install(scratch, step):
                return Try(steps, failure)
        while True:
            added = scratch.added()
            state = frozenset(
                [(r.name, r.version) for r in added] + [(r.name, "") for r in scratch.replaced]
            )
            if state in self._seen:
                return Try(steps, "that has been tried, or changes nothing")
            self._seen.add(state)
            files = [scratch.in_users(file) for record in added for file in record.files]
            done = self._judge(scratch, Try(steps, "", None, added, scratch.replaced, files))
            more = Step(done.outcome.wanted if done.outcome else Install(), True)
            rounds = sum(step.is_from_tables for step in steps)
            is_beside_the_point = done.failure and done.outcome and not done.outcome.is_urgent
            if (
                more.install.is_empty
                or more in steps
                or is_beside_the_point
                or rounds == _ROUNDS_OF_TABLES
            ):
                return done
            self._tell([*steps, more], None)
            if self._install(scratch, more):
                return done
            steps = [*steps, more]

    def _install(self, scratch: Scratch, step: Step) -> str:
        install, constraints = step.install, None
        if not (step.is_from_tables or install.removes):
            install, constraints = self._with_family(scratch, install)
        output = scratch.install(install, constraints)
        if _FULL.search(output):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if _CANNOT_RESOLVE.search(output):
            return "no such releases go with this Python and the other packages"
        return output and f"the installer fails: {_last_line(output)}"

    def _with_family(self, scratch: Scratch, install: Install) -> tuple[Install, list[str]]:
        """An installer heeds only the needs of what it is asked for, and these constraints."""
        named = {r.name for r in map(parsed, install.pip) if r}
        with scratch.completed() as host:
            versions = distributions.versions(host)
        if not install.pip or all_met(install.pip, versions):
            return install, []
        free = {*named, *FAMILY}
        constraints = [n.spec for n in self._needs if n.asker not in free and n.bounds]
        others = [name for name in FAMILY if name in versions and name not in named]
        # The user has chosen their target, so it moves only as a candidate of its own.
        held = [f"{n}=={versions[n]}" if n == self._start.target else n for n in others]
        return install._replace(pip=(*install.pip, *held)), constraints

    def _judge(self, scratch: Scratch, done: Try) -> Try:
        with scratch.completed() as host:
            versions = distributions.versions(host)
            for need in self._needs:
                is_bystander = need.asker not in {*FAMILY, *(r.name for r in scratch.replaced)}
                if is_bystander and not all_met([need.spec], versions):
                    return done._replace(failure=f"{need.asker} needs {need.spec}")
            self.count += 1
            stock = any(trial.endswith(outcome.label("", False)) for trial in self._start.working)
            left = outcome.of_scratch(host, self._seconds, stock)
            if left.backend not in ("", self._start.backend):  # as if the target had never been
                return done._replace(failure=f"it takes {self._start.target} away")
            if self._check and not left.is_urgent:
                left = with_check(left, self._check(host))
            gone = {r.name for r in scratch.replaced} - set(versions)
            lost = [
                t for t in self._start.working if t not in left.working and t.split()[0] not in gone
            ]
            if _FULL.search(left.log):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            if left.passed:
                return done._replace(
                    failure=lost[0] + " no longer works" if lost else "", outcome=left
                )
            further = [] if left.is_hopeless else candidates.for_failure(host, left)
        failure = _first_line(left.error) or "`doctor` still finds a fault"
        return done._replace(failure=failure, outcome=left, further=further)


def with_check(tried: Outcome, output: str) -> Outcome:
    """The outcome, with the user's command in the place of our trial."""
    return tried._replace(error=_last_line(output), log=output, is_hopeless=False)


def _specs(step: Step) -> tuple[str, ...]:
    return step.install.pip + step.install.conda


def _without(step: Step, spec: str) -> Step:
    pip, conda = (tuple(s for s in specs if s != spec) for specs in step.install[:2])
    return Step(step.install._replace(pip=pip, conda=conda))


def _gist(error: str) -> str:
    """An error less its paths, which differ from one scratch environment to the next."""
    return re.sub(r"\S*[/\\]\S*", "", _first_line(error))


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0]


def _last_line(output: str) -> str:
    """The last that names an error, or else the very last."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"(?i)(error|exception)\b.*:", line[:120])]
    return (errors or lines or [""])[-1]
