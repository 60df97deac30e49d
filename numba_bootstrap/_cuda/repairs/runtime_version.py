"""Supplies the version of cudart, which is all that Numba wants of it."""

from __future__ import annotations

from typing import Any

from ..._core.versions import Version
from ..._faults import BY_FIX, BY_IMPORT, Fault, FixedBy
from ..._runtime.calls import Original, caller
from ..._runtime.repair import Repair
from ..discovery import traits
from ..discovery.kinds import Kind
from ..link import libraries
from ..loaded_target import Cuda, has, planned

NO_RUNTIME = Fault("runtime-version", fixed_by=FixedBy.IMPORT,
    cause="cudart is missing, or is silent without a driver.",
    fix="supplies the toolkit's version",
    causes=(
        ("cudart is not where Numba looks, or is silent without a driver",
         "`numba-bootstrap doctor` says that it needs the import", BY_IMPORT),
        ("No toolkit is installed, or only one that is too old for this Numba",
         "`numba-bootstrap doctor` finds a fault", BY_FIX),
    ),
    errors=("No supported GPU compute capabilities found", 'Failure finding "libcudart.so',
            "libcudart.so: cannot open shared object file", 'Failure finding "known cudart',
            "Could not find module 'cudart"))  # fmt: skip


def _is_silent(cuda: Cuda) -> bool:
    plan = cuda.plan_with(NO_RUNTIME)
    needs_driver = plan.version(Kind.CUDART)[:1] == ((13,) if cuda.host.windows else (11,))
    silent = Kind.CUDART not in plan.pieces or (needs_driver and not cuda.driver.path)
    return silent and Kind.NVVM in plan.pieces


def _import_would_fail(cuda: Cuda) -> bool:
    cudart = cuda.plan_with(NO_RUNTIME).pieces.get(Kind.CUDART)
    missing = cudart is None or libraries.is_old_cudart(cudart)
    return missing and bool(cuda.target.bindings) and not cuda.late


def _asks_at_compile(cuda: Cuda) -> bool | None:
    return not cuda.is_simulated and planned(traits.ASKS_CUDART)(cuda)


AT_COMPILE = Repair(NO_RUNTIME, where=_asks_at_compile, needed=_is_silent)
AT_IMPORT = Repair(NO_RUNTIME, where=has(traits.ASKS_CUDART_AT_IMPORT), needed=_import_would_fail)


def _supplied(cuda: Cuda, repair: Repair) -> Version:
    cuda.applied(repair, "the toolkit's version is supplied in place of cudart's")
    return cuda.plan().version(Kind.CUDART) or cuda.plan().version(Kind.NVVM) or (0, 0)


@AT_COMPILE.wraps(".cudadrv.runtime", "Runtime.get_version")
def _get_version(cuda: Cuda, original: Original) -> Any:
    try:
        version = original()
    except Exception:
        if cuda.is_switched_off or not cuda.plan().version(Kind.NVVM):
            raise
        return _supplied(cuda, AT_COMPILE)
    return version if version[0] else _supplied(cuda, AT_COMPILE)


@AT_IMPORT.wraps("cuda.bindings.runtime", "getLocalRuntimeVersion", during=".")
def _get_local_version(cuda: Cuda, original: Original) -> Any:
    try:
        return original()
    except (RuntimeError, OSError):
        if not cuda.owns(caller()):
            raise  # other callers get the truth
    major, minor = _supplied(cuda, AT_IMPORT)
    return 0, 1000 * major + 10 * minor
