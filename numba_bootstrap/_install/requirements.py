"""Requirements, as pip or conda writes them, against the versions that are installed."""

from __future__ import annotations

import re
from typing import Iterator, Mapping, Sequence

from .._core.standard import standard_modules

with standard_modules():
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.specifiers import Specifier
    from packaging.utils import canonicalize_name
    from packaging.version import InvalidVersion, Version


def parsed(spec: str) -> Requirement | None:
    """A requirement with its name normalised; None for a word that is none."""
    as_pips = re.sub(r"^([\w.-]+)=([0-9.]*[0-9])(?:\.\*)?$", r"\1==\2.*", spec)  # conda's "a=1"
    try:
        requirement = Requirement(as_pips)
    except InvalidRequirement:
        return None
    requirement.name = canonicalize_name(requirement.name)
    return requirement


def _installed(spec: str, versions: Mapping[str, str]) -> tuple[Requirement, Version] | None:
    """None for a word that is no requirement, or for a package that has no version to go by."""
    requirement = parsed(spec)
    try:
        return (requirement, Version(versions.get(requirement.name, ""))) if requirement else None
    except InvalidVersion:
        return None


def all_met(specs: Sequence[str], versions: Mapping[str, str]) -> bool:
    """Whether each of these is installed in a version that it allows."""
    found = (_installed(spec, versions) for spec in specs)
    return all(each and each[0].specifier.contains(each[1], prereleases=True) for each in found)


def _is_above(version: Version, bound: Specifier) -> bool:
    if bound.operator in ("!=", ">", ">=") or bound.contains(str(version), prereleases=True):
        return False
    return bound.operator == "<" or version > Version(bound.version.rstrip(".*"))


def downgraded(specs: Sequence[str], versions: Mapping[str, str]) -> Iterator[str]:
    """The names of the installed packages that are too new for these."""
    for requirement, version in filter(None, (_installed(spec, versions) for spec in specs)):
        if any(_is_above(version, bound) for bound in requirement.specifier):
            yield requirement.name


def numpy_bound(error: str) -> str:
    """The requirement that Numba's complaint amounts to."""
    limit = re.search(r"needs ?NumPy ?([0-9]+)\.([0-9]+) ?or ?(less|greater)", error)
    if limit is None:
        return ""
    major, minor, side = limit.groups()
    return f"numpy<{major}.{int(minor) + 1}" if side == "less" else f"numpy>={major}.{minor}"
