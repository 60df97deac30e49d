"""What the table of published series tells: which were current together, and on which Pythons."""

from __future__ import annotations

import sys
from typing import Mapping, NamedTuple

from .._core.versions import Version, numbers
from .published import SERIES
from .requirements import parsed

_LAST_PATCH = 99


class Series(NamedTuple):
    """The releases whose first two numbers are `version`. Days are as in "2025-09-18"."""

    version: Version
    first_day: str
    last_day: str
    pythons: range

    @property
    def is_for_this_python(self) -> bool:
        return sys.version_info[1] in self.pythons


def series_of(name: str) -> list[Series]:
    """The oldest first; none for a package that the table lacks."""
    rows = map(str.split, SERIES[name].split(",")) if name in SERIES else ()
    return [
        Series(numbers(version), first, last, range(int(oldest), int(newest) + 1))
        for version, first, last, oldest, newest in rows
    ]


def lacks_wheels(spec: str) -> bool:
    """Whether no release that this requirement allows can be installed on this Python.

    The last series in the table may get more releases, so nothing is held against it.
    """
    requirement = parsed(spec)
    known = series_of(requirement.name) if requirement else []
    if not (requirement and known):
        return False
    major, minor = known[-1].version
    possible = [series.version for series in known if series.is_for_this_python]
    possible += [(major, minor), (major, minor + 1), (major + 1, 0)]
    exact = [bound.version for bound in requirement.specifier if "*" not in bound.version]
    versions = [f"{a}.{b}.{patch}" for a, b in possible for patch in (0, _LAST_PATCH)]
    versions += [v for v in exact if numbers(v)[:2] in possible or numbers(v) > (major, minor)]
    return not any(requirement.specifier.contains(version, True) for version in versions)


def contemporaries(target: str, versions: Mapping[str, str]) -> dict[str, Version]:
    """For each other installed package of the table, its series when this target's was current.

    If that has no wheel for this Python, it is the first later one that has.
    """
    own, listed = numbers(versions.get(target, ""))[:2], series_of(target)
    place = next((i for i, series in enumerate(listed) if series.version == own), None)
    if place is None:
        return {}
    day = min([listed[place].last_day, *(later.first_day for later in listed[place + 1 :])])
    found = {}
    for name in (name for name in SERIES if name in versions and name != target):
        known = series_of(name)
        if name == "cuda-bindings":  # it has a line for each major version of CUDA
            known = [s for s in known if s.version[:1] == numbers(versions[name])[:1]]
        then = max((s.version for s in known if s.first_day <= day), default=())
        usable = [s.version for s in known if s.is_for_this_python and s.version >= then]
        found.update({name: usable[0]} if usable else {})
    return found
