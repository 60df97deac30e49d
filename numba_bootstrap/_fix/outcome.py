"""What `doctor` makes of an environment, as far as a search needs it."""

from __future__ import annotations

import json
from itertools import chain
from typing import NamedTuple, Sequence

from .. import _backends
from .._core import child, stops
from .._core.host import Host
from .._doctor.examine import examine
from .._faults import Finding, Install, Level, driver, packages, rocm, toolkit
from .._report import Report
from .._report.trial import Step

_MARK = "numba-bootstrap-outcome "
# No change of Python's packages would make a trial pass beside one of these.
_BEYOND_A_SEARCH = (
    packages.TIMED_OUT, packages.HIDDEN_PACKAGE, driver.CONTEXT_REFUSED, driver.DRIVER_BROKEN,
    toolkit.LIBNVVM_MISSING, toolkit.LIBNVVM_UNFIT, toolkit.LIBDEVICE_MISSING,
    rocm.ROCM_TOO_OLD, rocm.BROKEN_COMGR, rocm.PART_MISSING, rocm.NO_TARGET,
)  # fmt: skip


class Outcome(NamedTuple):
    """`error` is empty if every target has passed its trial with the import."""

    error: str = ""
    log: str = ""
    step: int = len(Step.IN_ORDER)  # how far the first that failed has come
    target: str = ""  # its distribution
    wanted: Install = Install()  # the answer of the tables
    is_urgent: bool = False  # that answer is for something that is wrong, and not for a note
    working: Sequence[str] = ()  # each trial that has passed
    is_hopeless: bool = False
    backend: str = ""

    @property
    def passed(self) -> bool:
        return not (self.error or self.is_urgent)


def is_wrong(finding: Finding) -> bool:
    """Whether `fix` must not end in success while this is so."""
    return finding.level == Level.FAULT or finding.is_a(toolkit.WORKAROUND)


def label(target: str, with_import: bool) -> str:
    return f"{target} {'with' if with_import else 'without'} the import"


def of_report(report: Report) -> Outcome:
    host = Host.current()
    installs = [finding.install for finding in report.findings if finding.install]
    specs = (chain(*(i.pip for i in installs)), chain(*(i.conda for i in installs)))
    pip, conda = (tuple(dict.fromkeys(each)) for each in specs)
    stuck = [finding for finding in report.findings if is_wrong(finding) and not finding.install]
    outcome = Outcome(
        target=_backends.for_host(host).targets(host)[0].distribution,
        backend=_backends.chosen(host),
        wanted=Install(pip, conda),
        is_urgent=any(is_wrong(finding) and finding.install for finding in report.findings),
        working=[label(t.name, t.with_import) for t in report.trials if not t.error],
        is_hopeless=any(finding.is_a(*_BEYOND_A_SEARCH) for finding in stuck),
    )
    for trial in (trial for trial in report.trials if trial.with_import and trial.error):
        target = _backends.find_target(host, trial.target).distribution
        step = Step.IN_ORDER.index(trial.step)
        return outcome._replace(error=trial.error, log=trial.log, step=step, target=target)
    return outcome


def of_scratch(host: Host, seconds: float, stock: bool) -> Outcome:
    """Examine another environment, in a process of its own Python."""
    command = child.command("_fix.outcome", str(seconds), "stock" * stock, host=host)
    output = stops.run_quietly(command, host.environ)[1]
    if _MARK not in output:
        return Outcome(output.strip().rpartition("\n")[2] or "Python has crashed", output, 0)
    outcome = Outcome(*json.loads(output.rpartition(_MARK)[2].partition("\n")[0]))
    return outcome._replace(wanted=Install(tuple(outcome.wanted[0]), tuple(outcome.wanted[1])))


def main(seconds: str, stock: str) -> None:
    print(_MARK + json.dumps(of_report(examine(float(seconds), bool(stock)))), flush=True)
