"""The changes that might cure a failure, the smallest and likeliest first."""

from __future__ import annotations

import re
from typing import Iterator, Mapping

from .._core.host import Host
from .._core.packages import in_conda
from .._core.versions import Version, dotted, numbers
from .._explain.cases import find_cases
from .._faults import Install
from .._install import damage, distributions, history, needs
from .._install.distributions import Package
from .._install.published import SERIES
from .._runtime.watchlist import TARGETS, find
from .outcome import Outcome

# These are made for each other, so a change of one may move the rest.
FAMILY = (*SERIES, "llvmlite", "cuda-python")
_TARGETS = {row.name: find(row.kind).distribution for row in TARGETS}
# A target that takes another's place can be done without.
_OPTIONAL = [_TARGETS[row.name] for row in TARGETS if row.redirector]
_NEVER = ("torch", "triton", "nvidia-", "pip", "numba-bootstrap", "numba_bootstrap")
_MOST_SUSPECTS = 4


def suspects(host: Host, installed: Mapping[str, Package], outcome: Outcome) -> list[str]:
    """The packages that `explain` blames, those that the error names, and those it came through."""
    blamed = [name for case in find_cases([outcome.log]) for name in case.packages]
    modules = re.findall(r"'([A-Za-z_][\w.]*)'", outcome.error)
    places = (m.replace(".", "/") + end for m in modules for end in (".py", "/__init__.py"))
    words = re.findall(r"[a-z][\w-]+", outcome.error.lower())
    frames = re.findall(r'File "(.+?)", line|(\S+\.py):[0-9]', outcome.log)[::-1]
    files = [*map(host.locate, places), *dict.fromkeys(map("".join, frames))]
    names = [*blamed, *(word for word in words if word in FAMILY)]
    names += [damage.owner(installed, file) for file in files if file]
    usable = (n for n in names if n in installed and not n.startswith(_NEVER))
    return list(dict.fromkeys(usable))[:_MOST_SUSPECTS] or [outcome.target]


def _series(name: str, version: Version) -> str:
    return f"{name}>={dotted(version)},<{version[0]}.{version[1] + 1}"


def _upgrade_in_series(name: str, installed: str) -> str:
    """Before version 1, the second number is the one that says what may break."""
    major, minor = (*numbers(installed), 0, 0)[:2]
    return f"{name}>{installed},<{major + 1 if major else f'0.{minor + 1}'}"


def _requirements(
    installed: Mapping[str, Package], outcome: Outcome, named: list[str]
) -> Iterator[list[str]]:
    versions = {name: package.version.partition("+")[0] for name, package in installed.items()}
    target = outcome.target
    if target not in installed:
        return
    then = history.contemporaries(target, versions)
    moved = {
        name: _series(name, series)
        for name, series in then.items()
        if series != numbers(versions[name])[:2]
        and (name == "numba" or name not in _TARGETS.values())
    }
    # What the target's own extras would have brought, for each major version of CUDA.
    for series in ("cu12", "cu13"):
        listed = [need for need, _ in needs.declared(installed, target, [series])]
        lacking = [n for n in listed if n.name in FAMILY and n.name not in installed]
        if lacking and "No module named" in outcome.log:
            yield [need.spec for need in lacking]
    for name in named:
        is_newer = name in moved and numbers(versions[name])[:2] > then[name]
        nearest = [
            [_upgrade_in_series(name, versions[name])],
            [moved[name]] if name in moved else [],
        ]
        yield from filter(None, nearest[::-1] if is_newer else nearest)
        if name not in FAMILY:  # to move it alone, however far, is less than to move Numba
            yield [f"{name}>{versions[name]}"]
    # A patch is the smallest change there is, so NVIDIA's are worth a try even unnamed.
    for name in ("cuda-bindings", "cuda-core"):
        if name in versions and name not in named:
            yield [_upgrade_in_series(name, versions[name])]
    yield list(moved.values())
    others = [name for name in named if name != target]
    yield from ([f"{name}>{versions[name]}"] for name in (target, *others))
    for name in (name for name in others if name not in moved):
        yield [f"{name}<{dotted(numbers(versions[name])[:2])}"]
    # Each package as new as it can be: no single step may lead there.
    newest = {name: history.series_of(name)[::-1] for name in (target, *then)}
    yield [
        f"{name}>={dotted(next(s.version for s in known if s.is_for_this_python))}"
        for name, known in newest.items()
        if name in (target, "numba", "cuda-core", "cuda-pathfinder")
        and any(series.is_for_this_python for series in known)
    ]


def for_failure(host: Host, outcome: Outcome) -> list[Install]:
    """All of them, for an environment in which this has happened."""
    installed, condas = distributions.installed(host), in_conda(host.prefix)
    named = suspects(host, installed, outcome)

    def as_install(specs: list[str], removes: bool = False) -> Install:
        names = [re.split("[<>=!~]", spec)[0] for spec in specs]
        known = [name for name in names if name in installed] or ["numba"]
        if all(name in condas for name in known):
            return Install(conda=tuple(specs), removes=removes)
        return Install(pip=tuple(specs), removes=removes)

    # conda rewrites paths in some files as it installs them.
    checkable = [name for name in named if name in installed and name not in condas]
    broken = (name for name in checkable if damage.find_damage(installed[name]))
    found = [as_install([f"{name}=={installed[name].version}"]) for name in broken]
    for specs in _requirements(installed, outcome, [name for name in named if name in installed]):
        if specs and not any(map(history.lacks_wheels, specs)):
            found.append(as_install(specs))
    if outcome.target in _OPTIONAL:
        found.append(as_install([outcome.target], removes=True))
    if outcome.target in installed:
        older = f"{outcome.target}<{dotted(numbers(installed[outcome.target].version)[:2])}"
        found += [] if history.lacks_wheels(older) else [as_install([older])]
    return list(dict.fromkeys(found))
