"""What the installed packages declare that they need of each other."""

from __future__ import annotations

import re
from typing import Iterable, Iterator, Mapping, NamedTuple

from .._core.files import read_text
from .distributions import Package
from .requirements import all_met, parsed


class Need(NamedTuple):
    """`asker` needs the package `name`, within `bounds`."""

    asker: str
    name: str
    bounds: str

    @property
    def spec(self) -> str:
        return self.name + self.bounds


def declared(
    installed: Mapping[str, Package], name: str, extras: Iterable[str] = ("",)
) -> Iterator[tuple[Need, set[str]]]:
    """One package's needs on this platform, each with the extras that it asks for."""
    head = read_text(installed[name].metadata, "METADATA").replace("\r", "").partition("\n\n")[0]
    for requirement in filter(None, map(parsed, re.findall(r"(?m)^Requires-Dist: (.*)", head))):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in extras):
            yield Need(name, requirement.name, str(requirement.specifier)), requirement.extras


def that_are_met(installed: Mapping[str, Package]) -> set[Need]:
    """All that hold now. What a package gets through another's extra counts as its own need."""
    needs = set()
    for name in installed:
        for need, extras in declared(installed, name):
            needs.add(need)
            if extras and need.name in installed:
                further = declared(installed, need.name, extras)
                needs.update(other._replace(asker=name) for other, _ in further)
    versions = {name: package.version for name, package in installed.items()}
    return {need for need in needs if all_met([need.spec], versions)}
