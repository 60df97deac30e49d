"""ROCm's and DTK's side of `_runtime/backend.py`, for `status()` and the commands."""

from __future__ import annotations

from typing import Callable, Iterator

from .._core.host import Host
from .._core.versions import dotted
from .._faults import Finding, Level
from .._faults.driver import NO_GPU
from .._faults.rocm import KFD_MISSING, KFD_PERMISSION, ROCM_IN_WSL
from .._install.installers import with_command
from .._report import LIBRARY, PASSED_OVER, Library, Report
from .._runtime.backend import DriverProbe, Exports
from .._runtime.session import Session
from .._runtime.target import installed
from .._runtime.watchlist import Row
from . import DEVICE, can_open_device
from .discovery import Facts
from .plan import LABELS
from .planner import make_plan, warnings
from .target import Kind, RocmTarget

_LOST = "comes later in order"


def describe(session: Session | None, host: Host, probed: DriverProbe | None) -> Report:
    plan = make_plan(host)
    found, root = plan.facts, plan.root
    backend = "rocm" if root or found.gpus else "none"
    lines = [("target", f"Target: {t.name}, in Numba {found.numba}") for t in found.targets]
    if root:
        backend, name = ("dtk", "DTK") if root.dtk else ("rocm", "ROCm")
        lines.append(("toolkit", f"{name} {dotted(root.version)}: {root.path} ({root.origin})"))
    lines += [("gpu", f"GPU: {gpu}") for gpu in found.gpus]
    lines += [(LIBRARY, f"{LABELS[kind]}: {part.path}") for kind, part in plan.parts.items()]
    others = [other for other in found.roots if other is not root and other.part(Kind.HSA)]
    origins = {part: other.origin for other in found.roots for part in other.parts}
    return Report(
        noted=(
            *(Finding(Level.OK, code, text) for code, text in lines),
            *(Finding(Level.NOTE, PASSED_OVER, f"{other.path} {_LOST}") for other in others),
            *_device(host, found),
            *(with_command(host, fault) for fault in plan.faults),
            *warnings(host, plan),
        ),
        backend=backend,
        target={"name": found.targets[0].name, "version": found.numba} if found.targets else None,
        gpus=tuple((gpu, gpu) for gpu in found.gpus),
        libraries={
            kind: Library(kind, LABELS[kind], part.path, part.version, origins.get(part, ""))
            for kind, part in plan.parts.items()
        },
        passed_over=tuple((Library("", "", o.path, o.version, o.origin), _LOST) for o in others),
        plan=plan,
    )


def _device(host: Host, found: Facts) -> Iterator[Finding]:
    if found.device and not host.has(DEVICE):
        yield ROCM_IN_WSL.seen()
    elif found.device:
        if not can_open_device(host):
            yield KFD_PERMISSION.seen()
    elif found.gpus:
        yield KFD_MISSING.seen()
    else:
        text = "No AMD or Hygon GPU is here: there is no /dev/kfd."
        yield NO_GPU.seen(text, fix=KFD_MISSING.fix)


def exports(session: Session | None, host: Host, build: bool) -> Exports:
    plan = make_plan(host)
    found, variables = plan.facts, dict(plan.variables)
    if build and plan.root:
        variables.update(ROCM_PATH=plan.root.path, ROCM_HOME=plan.root.path)
    if build and found.gpus:
        variables["PYTORCH_ROCM_ARCH"] = ";".join(sorted(set(found.gpus)))
    faults = [str(with_command(host, fault)) for fault in plan.faults if fault.level == Level.FAULT]
    return Exports(variables, faults)


def targets(host: Host) -> list[RocmTarget]:
    """The installed targets. With none, Numba itself stands in, and has no folder."""
    return list(installed(host, "rocm")) or [RocmTarget(Row("numba", "numba", ""), host, "")]


def probe_driver(host: Host) -> None:
    """The kernel's files tell all that we ask."""


def trial(
    host: Host, target: RocmTarget, may_launch: Callable[[], bool]
) -> Iterator[str | Finding]:
    from .commands.trial_program import steps

    return steps(host, target)
