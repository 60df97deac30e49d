"""The ROCm plan: one installation, tools that can read its bitcode, and the variables for them."""

from __future__ import annotations

import os
from typing import Callable, Iterator, Mapping

from .._core import files
from .._core.files import dotted
from .._core.findings import Finding, Install, invalid_setting
from .._core.host import Host
from .._core.installers import with_install
from .._core.value import NamedTuple
from . import discovery as rocm
from .discovery import Inventory, Part, Root

VARIABLES = {
    "hsa": "NUMBA_HSA_DRIVER",
    "llvm": "HSAILBIN",
    "bitcode": "NUMBA_ROCM_BC_PATH",
    "rocmlite": "ROCMLITE_LIBRARY_PATH",
    "libclang": "NUMBA_HIP_LIBCLANG_FILE",
}
LABELS = {
    "hsa": "HSA runtime",
    "llvm": "LLVM tools",
    "bitcode": "Device bitcode",
    "rocmlite": "librocmlite",
    "hip": "HIP runtime",
    "comgr": "comgr",
    "libclang": "libclang",
}
_NEEDS = {"numba.roc": ("hsa", "bitcode", "llvm"), "numba.hip": ("hip", "comgr", "libclang")}


class Plan(NamedTuple):
    """The installation and the parts to use, and the variables that say so."""

    root: Root | None
    parts: Mapping[str, Part]
    variables: Mapping[str, str]
    findings: tuple[Finding, ...]


def choose(host: Host, found: Inventory) -> Plan:
    """Make the plan. The user's valid values stay; the rest comes from one root where it can."""
    kinds = [kind for target in found.targets or ("numba.roc",) for kind in _NEEDS[target]]

    def rank(root: Root) -> tuple[bool, ...]:
        return (
            root.origin not in rocm.ROOT_SETTINGS,
            found.dtk_numba and not root.dtk,
            root.part(kinds[0]) is None,
        )

    roots = sorted(found.roots, key=rank)
    # A root with nothing but LLVM, as /usr often is, lends its tools and is no ROCm.
    root = next(
        (r for r in roots if any(p.kind not in ("llvm", "libclang") for p in r.parts)), None
    )
    roots.sort(key=lambda other: other is not root)
    options = [part for other in roots for part in other.parts]
    options += [Part("rocmlite", path) for path in found.rocmlite]
    if not found.dtk_numba:
        options = _stock(host, options) + options

    parts: dict[str, Part] = {}
    findings = []
    for kind in dict.fromkeys((*kinds, "rocmlite")):
        name = VARIABLES.get(kind, "")
        given = _given(host, kind) if host.get(name) else None
        known = [part for part in options if given and part[:2] == given[:2]]  # has a version
        part = next(iter(known), given) or _best(kind, options, parts)
        if part:
            parts[kind] = part
        if host.get(name) and not given:
            findings.append(invalid_setting(host, name, f"no {LABELS[kind]} is there"))
    for name in rocm.ROOT_SETTINGS[:2]:
        meant = [os.path.realpath(path) for path in host.get_paths(name)]
        if host.get(name) and not any(
            m.startswith(os.path.realpath(r.path)) for m in meant for r in roots
        ):
            findings.append(invalid_setting(host, name, "no ROCm is there"))
    variables = _variables(host, found, root, parts)
    return Plan(root, parts, variables, (*_faults(host, found, root, parts), *findings))


def _stock(host: Host, options: list[Part]) -> list[Part]:
    """The parts at `numba.roc`'s own default places, where those are enough for it to work."""
    places = (
        host.system("/opt/rocm/lib/libhsa-runtime64.so"),
        os.path.join(host.prefix, "bin"),
        host.system("/opt/rocm/opencl/lib/x86_64/bitcode"),
    )
    there = [part for part in options if any(files.same_file(part.path, p) for p in places)]
    return there if {"hsa", "llvm"} <= {part.kind for part in there} else []


def _given(host: Host, kind: str) -> Part | None:
    """The part that the user's variable names, if it is one."""
    name = VARIABLES[kind]
    paths = host.get_paths(name)
    if kind == "hsa" and host.get(name) == "0":
        return Part(kind, "0")  # Numba's way to switch the target off
    if kind == "rocmlite":
        paths = rocm.rocmlite_in(host, paths)
    checks: dict[str, Callable[[str], bool]] = {
        "bitcode": rocm.has_bitcode,
        "llvm": lambda path: any(os.path.isfile(os.path.join(path, tool)) for tool in rocm.TOOLS),
    }
    path = next(filter(checks.get(kind, lambda path: not files.defect(host, path)), paths), "")
    return (
        Part(kind, path, rocm.bitcode_version(path) if kind == "bitcode" else ()) if path else None
    )


def _best(kind: str, options: list[Part], chosen: Mapping[str, Part]) -> Part | None:
    """The first of a kind; of LLVMs, the nearest to the bitcode that can read it."""
    parts = [part for part in options if part.kind == kind]
    needed = chosen["bitcode"].version if kind == "llvm" and "bitcode" in chosen else ()
    if needed and parts and parts[0].version not in ((), needed):
        parts.sort(key=lambda part: (part.version < needed, part.version))
    return parts[0] if parts else None


def _variables(
    host: Host, found: Inventory, root: Root | None, parts: Mapping[str, Part]
) -> dict[str, str]:
    variables = {}
    for kind, part in parts.items():
        name = VARIABLES.get(kind)
        path = os.path.dirname(part.path) if kind == "rocmlite" else part.path
        wanted = found.targets or kind == "rocmlite"
        if name and wanted and not files.same_file(path, host.environ.get(name, "")):
            variables[name] = path
    if host.get("NUMBA_HIP_LIBCLANG_PATH"):
        variables.pop(VARIABLES["libclang"], None)  # it would override the user's folder
    if "numba.hip" in found.targets and root:
        # Its modules disagree on which of the two wins.
        for name in rocm.ROOT_SETTINGS[:2]:
            if not files.same_file(root.path, host.environ.get(name, "")):
                variables[name] = root.path
    if found.dtk_numba and host.environ.get("NUMBA_CAPTURED_ERRORS") not in (
        "old_style",
        "new_style",
    ):
        variables["NUMBA_CAPTURED_ERRORS"] = "new_style"
    return variables


def _faults(
    host: Host, found: Inventory, root: Root | None, parts: Mapping[str, Part]
) -> Iterator[Finding]:
    if not found.targets:
        text = f"Numba {found.numba} has no ROCm target."
        if root and root.dtk:
            yield Finding("fault", "no-rocm-target", text, fix="install Hygon's Numba for this DTK")
        else:
            other = "install numba==0.53.1, the last with numba.roc, on Python 3.8 or 3.9"
            finding = Finding("fault", "no-rocm-target", text, fix=other)
            yield with_install(host, finding, Install(pip=("numba-hip",)))
    for target in found.targets:
        lacking = [kind for kind in _NEEDS[target] if kind not in parts]
        if lacking:
            text = f"{target} lacks: {', '.join(LABELS[kind] for kind in lacking)}."
            fix = "install ROCm or DTK, or set ROCM_PATH to where it is"
            conda = {
                "hsa": ("rocr-runtime",),
                "bitcode": ("rocm-device-libs",),
                "llvm": ("llvm-tools", "lld"),
            }
            install = Install(conda=tuple(name for kind in lacking for name in conda.get(kind, ())))
            level = (
                "note" if lacking == ["hsa"] and not found.device else "fault"
            )  # it still compiles
            yield with_install(host, Finding(level, "rocm-missing", text, fix=fix), install)
    llvm, bitcode = parts.get("llvm"), parts.get("bitcode")
    if llvm and bitcode and () < llvm.version < bitcode.version and "rocmlite" not in parts:
        text = (
            f"LLVM {dotted(llvm.version)} cannot read bitcode from LLVM {dotted(bitcode.version)}."
        )
        fix = f"install LLVM and lld {dotted(bitcode.version)}"
        yield Finding("fault", "llvm-too-old", text, llvm.path, fix)
