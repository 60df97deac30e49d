"""What the two ROCm targets share: the variables at import, preloading, and the report."""

from __future__ import annotations

import os
from typing import Any, Iterable

from .._core.files import dotted
from .._core.findings import Finding
from .._core.host import Host
from .._runtime.session import Session
from . import discovery as rocm
from .plan import LABELS, Plan, choose


def decide(host: Host) -> tuple[rocm.Inventory, Plan]:
    """Discover, and plan."""
    found = rocm.discover(host)
    return found, choose(host, found)


def set_variables(session: Session, host: Host) -> None:
    """Set what the plan says. The ROCm targets read their variables as they are imported."""
    plan = decide(host)[1]
    for name, value in plan.variables.items():
        session.variables.set(name, value)
    session.record(finding for finding in plan.findings if finding.level == "warning")


def preload(found: rocm.Inventory, paths: Iterable[str]) -> list[Finding]:
    """Load libraries, and those that they need, without LD_LIBRARY_PATH. Gives what failed."""
    from .._cuda.libraries import load_with_needs

    failures = []
    for path in filter(os.path.isabs, paths):
        try:
            load_with_needs(path, found.library_folders)
        except OSError as error:
            text = f"{os.path.basename(path)} does not load: {error}"
            fix = "install what it names, from the ROCm or DTK release that it was built for"
            failures.append(Finding("warning", "missing-dependency", text, path, fix))
    return failures


def libraries(host: Host, plan: Plan, target: str) -> list[str]:
    """The libraries that a target is going to load."""
    kinds = ("hsa", "rocmlite") if target == "numba.roc" else ("hip", "comgr", "libclang")
    bundled = [host.locate("rocm/bindings/llvm/libLLVM.so")] if target == "numba.hip" else []
    return [plan.parts[kind].path for kind in kinds if kind in plan.parts] + bundled


def describe(host: Host) -> tuple[dict[str, Any], list[Finding]]:
    """The facts and findings of `status()`."""
    found, plan = decide(host)
    root = plan.root
    findings = [
        Finding("ok", "target", f"Target: {t}, in Numba {found.numba}") for t in found.targets
    ]
    if root:
        name = f"{'DTK' if root.dtk else 'ROCm'} {dotted(root.version)}"
        findings.append(Finding("ok", "toolkit", f"{name}: {root.path} ({root.origin})"))
    findings += [Finding("ok", "gpu", f"GPU: {gpu}") for gpu in dict.fromkeys(found.gpus)]
    findings += _device(host, found)
    findings += [Finding("ok", "library", f"{LABELS[k]}: {p.path}") for k, p in plan.parts.items()]
    others = [other for other in found.roots if other is not root and other.part("hsa")]
    findings += [Finding("note", "passed-over", f"{o.path} comes later in order") for o in others]

    def entry(path: str, version: tuple[int, ...], origin: str) -> dict[str, str]:
        return {"path": path, "version": dotted(version) if version else "", "origin": origin}

    origins = {part: other.origin for other in found.roots for part in other.parts}
    facts = {
        "backend": "dtk" if root and root.dtk else "rocm" if root or found.gpus else "none",
        "target": {"name": found.targets[0], "version": found.numba} if found.targets else None,
        "driver": None,
        "gpus": [{"name": gpu, "architecture": gpu} for gpu in found.gpus],
        "libraries": {
            k: entry(p.path, p.version, origins.get(p, "")) for k, p in plan.parts.items()
        },
        "passed_over": [
            {**entry(o.path, o.version, o.origin), "reason": "comes later in order"} for o in others
        ],
    }
    return facts, [*findings, *plan.findings]


def _device(host: Host, found: rocm.Inventory) -> list[Finding]:
    device = host.system("/dev/kfd")
    if not found.device:
        fix = "load the GPU's kernel driver; give a container /dev/kfd and /dev/dri"
        if found.gpus:
            return [Finding("fault", "kfd-missing", "A GPU is here, but /dev/kfd is not.", fix=fix)]
        return [
            Finding("note", "no-gpu", "No AMD or Hygon GPU is here: there is no /dev/kfd.", fix=fix)
        ]
    if not os.access(device, os.R_OK | os.W_OK):
        fix = "sudo usermod -aG render,video $USER, and log in again"
        return [Finding("fault", "kfd-permission", "You may not read and write /dev/kfd.", fix=fix)]
    return []
