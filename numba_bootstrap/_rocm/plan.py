"""The ROCm plan: one installation, tools that can read its bitcode, and the variables for them."""

from __future__ import annotations

import os
from typing import Iterator, Mapping

from .._core import ranking
from .._core.value import NamedTuple
from .._core.versions import dotted
from .._faults import Finding, Install, Level
from .._faults.rocm import LLVM_TOO_OLD, PART_MISSING
from . import ROOT_SETTINGS, hip_plan
from .discovery import VARIABLES, Facts, Part, Root
from .target import USES_HIP_BINDINGS, Kind, RocmTarget

LABELS = {
    Kind.HSA: "HSA runtime",
    Kind.LLVM: "LLVM tools",
    Kind.BITCODE: "Device bitcode",
    Kind.ROCMLITE: "librocmlite",
    Kind.HIP: "HIP runtime",
    Kind.COMGR: "comgr",
    Kind.LIBCLANG: "libclang",
}
_CONDA = {
    Kind.HSA: ("rocr-runtime",),
    Kind.BITCODE: ("rocm-device-libs",),
    Kind.LLVM: ("llvm-tools", "lld"),
    Kind.HIP: ("hip-runtime-amd",),
    Kind.COMGR: ("rocm-comgr",),
    Kind.LIBCLANG: ("libclang13", "clang"),
}
_NO_LIBCLANG = "install libclang and clang's headers: AMD's rocm-llvm-dev, or Debian's libclang-dev"


class Plan(NamedTuple):
    """The installation and the parts to use, and the variables that say so."""

    facts: Facts
    root: Root | None
    parts: Mapping[str, Part]
    variables: Mapping[str, str]
    faults: tuple[Finding, ...]
    ignored: Mapping[str, str]  # the user's variables that cannot work, and why


def choose(facts: Facts) -> Plan:
    """Make the plan. The user's valid values stay; the rest comes from one root where it can."""
    kinds = [kind for target in facts.targets for kind in target.needs] or RocmTarget.needs
    criteria: ranking.Criteria[Root] = {
        "your variable names it": lambda root: root.origin in ROOT_SETTINGS,
        "it is a DTK, as this Numba is": lambda root: facts.dtk_numba and root.dtk,
        "it has the runtime": lambda root: root.part(kinds[0]) is not None,
    }
    roots = ranking.ranked(facts.roots, criteria)
    # A root with nothing but LLVM, as /usr often is, gives its tools and is no ROCm.
    tools = (Kind.LLVM, Kind.LIBCLANG, Kind.LIBLLVM)
    root = next((r for r in roots if any(part.kind not in tools for part in r.parts)), None)
    roots.sort(key=lambda other: other is not root)
    options = [] if facts.dtk_numba else list(facts.stock)
    options += [part for other in roots for part in other.parts]
    options += [Part(Kind.ROCMLITE, path) for path in facts.rocmlite]

    parts: dict[str, Part] = {}
    ignored = dict.fromkeys(facts.stale, "no ROCm is there")
    for kind in dict.fromkeys((*kinds, Kind.ROCMLITE)):
        given = facts.given.get(kind)
        known = [part for part in options if given and part[:2] == given[:2]]  # has a version
        part = next(iter(known), given) or _best(kind, options, parts)
        if part:
            parts[kind] = part
        if kind in facts.given and not given:
            ignored[VARIABLES[kind]] = f"no {LABELS[kind]} is there"
    faults = tuple(_faults(facts, root, parts))
    return Plan(facts, root, parts, _variables(facts, root, parts), faults, ignored)


def _best(kind: str, options: list[Part], chosen: Mapping[str, Part]) -> Part | None:
    """The first of a kind; of LLVMs, the nearest to the bitcode that can read it."""
    parts = [part for part in options if part.kind == kind]
    needed = chosen[Kind.BITCODE].version if kind == Kind.LLVM and Kind.BITCODE in chosen else ()
    if needed and parts and parts[0].version not in ((), needed):
        parts.sort(key=lambda part: (part.version < needed, part.version))
    return parts[0] if parts else None


def _variables(facts: Facts, root: Root | None, parts: Mapping[str, Part]) -> dict[str, str]:
    variables = {}
    for kind, part in parts.items():
        if kind == Kind.ROCMLITE:
            variables[VARIABLES[kind]] = os.path.dirname(part.path)
        elif kind in VARIABLES and facts.targets:
            variables[VARIABLES[kind]] = part.path
    if root and any(target.has(USES_HIP_BINDINGS) for target in facts.targets):
        # Its modules disagree on which of the two wins.
        variables.update(dict.fromkeys(ROOT_SETTINGS[:2], root.path))
    return variables


def _faults(facts: Facts, root: Root | None, parts: Mapping[str, Part]) -> Iterator[Finding]:
    if not facts.targets:
        yield hip_plan.offer(facts, root)
    elif root and any(target.has(USES_HIP_BINDINGS) for target in facts.targets):
        yield from hip_plan.findings(facts, root)
    for target in facts.targets:
        lacking = [kind for kind in target.needs if kind not in parts]
        if lacking:
            text = f"{target.name} lacks: {', '.join(LABELS[kind] for kind in lacking)}."
            install = Install(conda=tuple(n for kind in lacking for n in _CONDA.get(kind, ())))
            still_compiles = lacking == [Kind.HSA] and not facts.device
            level = Level.NOTE if still_compiles else Level.FAULT
            fix = _NO_LIBCLANG if lacking == [Kind.LIBCLANG] else PART_MISSING.fix
            yield PART_MISSING.seen(text, level=level, fix=fix, install=install)
    llvm, bitcode = parts.get(Kind.LLVM), parts.get(Kind.BITCODE)
    if llvm and bitcode and () < llvm.version < bitcode.version and Kind.ROCMLITE not in parts:
        needed = dotted(bitcode.version)
        text = f"LLVM {dotted(llvm.version)} cannot read bitcode from LLVM {needed}."
        yield LLVM_TOO_OLD.seen(text, llvm.path, fix=f"install LLVM and lld {needed}")
