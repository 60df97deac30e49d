"""The backend for ROCm and Hygon's DTK."""

from __future__ import annotations

import os
from importlib import import_module
from typing import Any, Callable, Iterator, Sequence

from .._core.host import Host
from .._core.versions import dotted
from .._faults import Finding, Level
from .._faults.driver import NO_GPU
from .._faults.rocm import KFD_MISSING, KFD_PERMISSION, ROCM_IN_WSL
from .._install.installers import with_command
from .._report import LIBRARY, PASSED_OVER, Description, Library
from .._report.trial import Step
from .._runtime.attachment import Attachment
from .._runtime.backend import Check, DriverProbe, Exports
from .._runtime.repair import Repair
from .._runtime.session import Session
from . import DEVICE, HIP, ROC, installed_targets
from .checks import hip_versions
from .discovery import Inventory, Kind
from .loaded_target import Rocm, decide, warnings
from .plan import LABELS
from .targets import hip, roc

_TARGETS = {ROC: roc, HIP: hip}
_LOST = "comes later in order"


def all_repairs() -> Sequence[Repair]:
    """Only numba.roc needs any."""
    return roc.REPAIRS


def checks() -> Sequence[Check]:
    """What only `doctor` looks at."""
    return (hip_versions.check,)


def attach(to: Attachment, module: Any) -> Rocm:
    """Put the repairs in place for the target that this module is."""
    rocm = Rocm(to)
    _TARGETS[module.__name__].attach(rocm)
    return rocm


def describe(session: Session | None, host: Host, probed: DriverProbe | None) -> Description:
    """What is installed and chosen."""
    found, plan = decide(host)
    root = plan.root
    backend = "rocm" if root or found.gpus else "none"
    lines = [("target", f"Target: {target}, in Numba {found.numba}") for target in found.targets]
    if root:
        backend, name = ("dtk", "DTK") if root.dtk else ("rocm", "ROCm")
        lines.append(("toolkit", f"{name} {dotted(root.version)}: {root.path} ({root.origin})"))
    lines += [("gpu", f"GPU: {gpu}") for gpu in found.gpus]
    lines += [(LIBRARY, f"{LABELS[kind]}: {part.path}") for kind, part in plan.parts.items()]
    others = [other for other in found.roots if other is not root and other.part(Kind.HSA)]
    origins = {part: other.origin for other in found.roots for part in other.parts}
    return Description(
        findings=(
            *(Finding(Level.OK, code, text) for code, text in lines),
            *(Finding(Level.NOTE, PASSED_OVER, f"{other.path} {_LOST}") for other in others),
            *_device(host, found),
            *(with_command(host, fault) for fault in plan.faults),
            *warnings(host, plan),
        ),
        backend=backend,
        target={"name": found.targets[0], "version": found.numba} if found.targets else None,
        gpus=tuple((gpu, gpu) for gpu in found.gpus),
        libraries={
            kind: Library(kind, LABELS[kind], part.path, part.version, origins.get(part, ""))
            for kind, part in plan.parts.items()
        },
        passed_over=tuple((Library("", "", o.path, o.version, o.origin), _LOST) for o in others),
        decision=(found, plan),
    )


def _device(host: Host, found: Inventory) -> Iterator[Finding]:
    if found.device and not host.has(DEVICE):
        yield ROCM_IN_WSL.seen()
    elif found.device:
        if not os.access(host.system(DEVICE), os.R_OK | os.W_OK):
            yield KFD_PERMISSION.seen()
    elif found.gpus:
        yield KFD_MISSING.seen()
    else:
        text = "No AMD or Hygon GPU is here: there is no /dev/kfd."
        yield NO_GPU.seen(text, fix=KFD_MISSING.fix)


def exports(session: Session | None, host: Host, build: bool) -> Exports:
    """The variables that lead other programs to the same choice."""
    found, plan = decide(host)
    variables = dict(plan.variables)
    if build and plan.root:
        variables.update(ROCM_PATH=plan.root.path, ROCM_HOME=plan.root.path)
    if build and found.gpus:
        variables["PYTORCH_ROCM_ARCH"] = ";".join(sorted(set(found.gpus)))
    faults = [str(with_command(host, fault)) for fault in plan.faults if fault.level == Level.FAULT]
    return Exports(variables, faults)


def has_driver(host: Host) -> bool:
    """None to probe: the kernel's files tell all that we ask."""
    return False


def probe_driver(host: Host) -> Iterator[dict[str, Any]]:
    """Nothing."""
    return iter(())


def targets(host: Host) -> list[str]:
    """The modules of the installed targets; with none, Numba itself."""
    return installed_targets(host) or ["numba"]


def can_launch(host: Host, probed: DriverProbe) -> bool:
    """No launch on ROCm has been tested on hardware, so no verdict rests on one."""
    return False


def trial(host: Host, module: str, may_launch: Callable[[], bool]) -> Iterator[str | Finding]:
    """Import the target, which starts its runtime. Kernels are left to the self-test."""
    yield Step.IMPORT
    import_module(module)
