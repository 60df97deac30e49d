"""What the CUDA plan means for the user: faults, last resorts and gaps, each with its cure."""

from __future__ import annotations

import re
from typing import Iterator

from ..._core.files import dotted, same_file
from ..._core.findings import Finding, Install, too_late
from ..._core.host import Host
from ..._core.installers import with_install
from ..discovery.inventory import PIN
from ..discovery.target import Target
from . import remedy
from .choice import Plan, choose
from .driver_faults import update_driver
from .facts import Facts


def judge(facts: Facts, plan: Plan) -> list[Finding]:
    """Everything that is wrong with the plan, the worst first."""
    findings = [*_compiler(facts, plan), *_companions(facts, plan)]
    if facts.loaded:
        best = choose(facts._replace(loaded="")).pieces.get("nvvm")
        if best is not None and not same_file(best.path, facts.loaded):
            findings.append(too_late(f"libNVVM was loaded from {facts.loaded}"))
    return sorted(findings, key=lambda finding: ("fault", "warning", "note").index(finding.level))


def _compiler(facts: Facts, plan: Plan) -> Iterator[Finding]:
    def cured(finding: Finding) -> Finding:
        install = remedy.toolkit(facts, plan.nvjitlink)
        if install is None and not facts.inventory.pinned:
            finding = finding._replace(fix=update_driver(facts.host, "a newer CUDA"))
        return with_install(facts.host, finding, install)

    nvvm, libdevice = plan.pieces.get("nvvm"), plan.pieces.get("libdevice")
    repin = f"point {PIN} at a toolkit that fits, or unset it" if facts.inventory.pinned else ""
    if nvvm is None or libdevice is None:
        lacking = "libNVVM, the compiler that Numba uses," if nvvm is None else "libdevice.10.bc"
        where = f"in {PIN}={facts.host.get(PIN)}" if repin else "in any known place"
        seen = "; ".join(f"{piece.path}, which {why}" for piece, why in plan.losers if not nvvm)
        code = "libnvvm-missing" if nvvm is None else "libdevice-missing"
        yield cured(Finding("fault", code, f"{lacking} is not {where}.", seen, repin))
        return

    unfit = facts.unfit(nvvm.version)
    refused = facts.refusal(nvvm.version, plan.nvjitlink)
    newer_driver = repin or (
        "" if plan.nvjitlink else update_driver(facts.host, f"CUDA {dotted(nvvm.version)}")
    )
    if unfit:
        yield cured(Finding("fault", "libnvvm-unfit", f"{nvvm.name} {unfit}.", nvvm.where, repin))
    elif facts.driver.cuda and plan.nvjitlink[:1] > facts.driver.cuda[:1]:
        linker = plan.pieces["nvjitlink"]
        text = f"{linker.name} writes code that {facts.driver_name} cannot load."
        fix = update_driver(facts.host, f"CUDA {linker.version[0]}")
        yield cured(Finding("fault", "nvjitlink-too-new", text, linker.where, fix))
    elif nvvm.origin == "driver":
        cause = (
            "".join(f"{p.name} {why}. " for p, why in plan.losers[:1])
            or "No libNVVM is installed. "
        )
        text = f"{cause}Using the driver's own, which NVIDIA does not support."
        yield cured(Finding("warning", "last-resort", text, nvvm.where))
    elif refused and (plan.ptx_limit or not plan.lto):
        steps = [] if plan.lto else ["LTO is off"]
        steps += [f"its PTX is relabelled as {dotted(plan.ptx_limit)}"] if plan.ptx_limit else []
        text = f"{nvvm.name} {refused}. So {' and '.join(steps)}, which NVIDIA does not support."
        yield cured(Finding("warning", "last-resort", text, nvvm.where, newer_driver))
    elif refused and not plan.assembler:
        text = f"{nvvm.name} {refused}."
        yield cured(Finding("fault", "libnvvm-refused", text, nvvm.where, newer_driver))
    elif libdevice.origin == "triton":
        text = "No libdevice is installed. Using triton's, which NVIDIA does not support."
        yield cured(Finding("warning", "last-resort", text, libdevice.where))


def _companions(facts: Facts, plan: Plan) -> Iterator[Finding]:
    if "nvvm" not in plan.pieces or facts.unfit(plan.pieces["nvvm"].version):
        return
    nvvm = plan.pieces["nvvm"]

    def install(kind: str) -> Install | None:
        # libNVVM's own release, unless it is itself about to be replaced.
        sound = nvvm.origin != "driver" and not facts.refusal(nvvm.version, plan.nvjitlink)
        version = nvvm.version if sound else remedy.release(facts, plan.nvjitlink)
        bindings = facts.target.bindings[:1] if facts.target.needs_nvrtc else ()
        if kind == "nvrtc" and bindings not in ((), version[:1]):
            version = remedy.release(facts, plan.nvjitlink)
        usable = version >= (11, 7) and not facts.inventory.pinned
        return remedy.pieces(facts, version, [kind]) if usable else None

    needed = facts.target.needs_nvrtc
    cost = (
        "this target cannot compile without it" if needed else "CUDA C++ and 16-bit maths need it"
    )
    gaps = (
        ("nvrtc", "nvrtc", f"NVRTC is missing: {cost}.", needed),
        ("builtins", "nvrtc", "NVRTC's builtins are missing: it cannot compile CUDA C++.", False),
        ("cudadevrt", "cudart", "libcudadevrt.a is missing: grid-wide barriers need it.", False),
    )
    for kind, package, text, fatal in gaps:
        if kind not in plan.pieces and (kind != "builtins" or "nvrtc" in plan.pieces):
            # An install cannot bring what an installed wheel lacks, as CUDA 11's lacks cudadevrt.
            holder = plan.pieces.get(package)
            cure = None if holder and holder.origin in ("pip", "torch") else install(package)
            fix = "install the whole of this CUDA toolkit"
            finding = Finding("fault" if fatal else "note", "partial-toolkit", text, fix=fix)
            yield with_install(facts.host, finding, cure)

    used = [
        plan.pieces[kind]
        for kind in ("nvvm", "libdevice", "cudart", "nvrtc")
        if kind in plan.pieces
    ]
    if len({piece.root for piece in used}) > 1 and nvvm.origin != "driver":
        parts = ", ".join(f"{piece.name} ({piece.origin})" for piece in used)
        yield Finding(
            "note", "mixed-toolkit", f"The pieces come from more than one place: {parts}."
        )


def outgrown(host: Host, target: Target, error: str) -> Finding | None:
    """The fault, if this error of numba-cuda's import is over a name that Numba has since moved."""
    moved = re.search(
        r"module 'numba\S* has no attribute .*|cannot import name \S+ from 'numba\S*", error
    )
    if target.name != "numba-cuda" or not moved:
        return None
    text = f"{target.label} does not import with Numba {dotted(target.numba)}."
    finding = Finding("fault", "version-skew", text, moved[0], "install a Numba of the same age")
    return with_install(host, finding, Install((f"numba-cuda>{target.version}",)))
