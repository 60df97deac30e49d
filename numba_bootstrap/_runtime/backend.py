"""What every backend offers, and what it is handed. Only type checkers and commands load this."""

from __future__ import annotations

from typing import Any, Callable, Iterable, Iterator, Mapping, NamedTuple, Protocol, Sequence

from .._core.host import Host
from .._faults import Finding
from .._install.distributions import Package
from .._report import Report
from .session import Session
from .target import Target


class DriverProbe(NamedTuple):
    """What the driver has told a child process, and how that child failed, if it did."""

    answers: Mapping[str, Any] = {}
    failure: str = ""
    hung: bool = False


class Context(NamedTuple):
    """What every check is given. `error` has those that the targets gave in child processes."""

    host: Host
    packages: Mapping[str, Package]
    report: Report
    error: str = ""
    imports: Sequence[str] = ()  # the modules that they imported or looked for

    def version(self, name: str) -> str:
        """A distribution's version; empty where it is not installed."""
        return self.packages[name].version if name in self.packages else ""


Check = Callable[[Context], Iterable[Finding]]


class Exports(NamedTuple):
    """The variables for a program that cannot take the import, and what they cannot do."""

    variables: Mapping[str, str]
    faults: Sequence[str] = ()
    notes: Sequence[str] = ()


class Backend(Protocol):
    """A maker's GPUs. Each `backend.py` implements this."""

    def describe(self, session: Session | None, host: Host, probed: DriverProbe | None) -> Report:
        """What is installed and chosen. With `probed`, this process does not load the driver."""

    def exports(self, session: Session | None, host: Host, build: bool) -> Exports:
        """The variables that lead other programs to the same choice."""

    def probe_driver(self, host: Host) -> Iterator[dict[str, Any]] | None:
        """The driver's answers, each before a riskier question; None where there is no driver.

        Only a child process iterates over them. With "can_launch", the trial launches its kernel.
        """

    def targets(self, host: Host) -> Sequence[Target]:
        """The installed targets, the main one first. With none, one that has no folder."""

    def trial(
        self, host: Host, target: Any, may_launch: Callable[[], bool]
    ) -> Iterator[str | Finding]:
        """In a child process: each step of a small program, before it is taken; and findings."""
