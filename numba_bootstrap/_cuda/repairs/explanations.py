"""Where the GPU cannot work, Numba's error names a symptom, often of the wrong thing.

Nothing is stopped in advance, in case the plan is wrong. Once Numba has failed, and the plan knows
why, the failure is raised again as Numba's own type, with the cause and the cure.
"""

from __future__ import annotations

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

from ..._core.faults import LAST_RESORT
from ..._core.findings import Finding, Level
from ..._core.host import Host
from ..._core.value import Original
from ..._core.versions import numbers
from ..attachment import Cuda
from ..discovery import driver as discovery
from ..discovery import gpus
from ..discovery.kinds import Kind
from ..plan import driver_faults, faults
from ..releases import NUMBA_TOO_NEW
from .library_search import NOT_FOUND
from .ptx_version import LTO_REFUSED, PTX_TOO_NEW
from .runtime_version import NO_RUNTIME

# Where a fault comes to light. None of these is on the path of a launch.
# These run nothing of the user's, so the plan's fault explains any error in them.
_LOADS = {
    "cuda_paths": ("get_cuda_paths",),
    "cudadrv.nvvm": ("NVVM.__new__", "NVVM.__init__", "LibDevice.__init__"),
    "cudadrv.nvrtc": ("get_supported_ccs", "_get_nvrtc_version"),
}
# Where the user's code is compiled and loaded, a fault explains only errors it is known by.
_KNOWN_BY = {
    faults.LIBNVVM_MISSING: (NOT_FOUND, NO_RUNTIME),
    faults.LIBDEVICE_MISSING: (NOT_FOUND,),
    faults.PARTIAL_TOOLKIT: (NOT_FOUND, faults.PARTIAL_TOOLKIT),
    faults.LIBNVVM_UNFIT: (faults.LIBNVVM_UNFIT, NO_RUNTIME, PTX_TOO_NEW, LTO_REFUSED),
    faults.LIBNVVM_REFUSED: (PTX_TOO_NEW, LTO_REFUSED),
    faults.NVJITLINK_TOO_NEW: (faults.NVJITLINK_TOO_NEW, faults.LIBNVVM_UNFIT),
    LAST_RESORT: (PTX_TOO_NEW, LTO_REFUSED),
}


def _explains(finding: Finding, error: Exception) -> bool:
    text = f"{type(error).__name__}: {error}"
    kinds = (kind for fault, kinds in _KNOWN_BY.items() if finding.is_a(fault) for kind in kinds)
    return finding.level != Level.NOTE and any(kind.search(text) for kind in kinds)


def apply(cuda: Cuda) -> None:
    """Explain failures of the toolkit and of the driver, and keep `is_available` from raising."""
    session = cuda.session

    def cause_of(error: Exception, loading: bool) -> Finding | None:
        decision = cuda.informed()
        findings = decision.findings if decision else []
        if loading:
            causes = (f for f in findings if f.level == Level.FAULT or f.is_a(LAST_RESORT))
        else:
            causes = (finding for finding in findings if _explains(finding, error))
        return next(causes, None)

    def explain(loading: bool, original: Original, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(*args, **kwargs)
        except Exception as error:
            if sys.is_finalizing() or hasattr(error, "explained"):
                raise
            errors = _errors(cuda)
            if isinstance(error, errors.CudaSupportError):
                raise
            cause = session.guard(cause_of, error, loading)
            if cause is None:
                raise
            cuda.look_again()
            explained = errors.NvvmSupportError(str(cause))
            explained.explained = True
            raise explained from error

    def is_available(original: Original) -> bool:
        try:
            if not original():
                return False
            sys.modules[cuda.module("cudadrv.nvvm")].LibDevice()
            if cuda.target.needs_nvrtc and Kind.NVRTC not in cuda.plan().pieces:
                import_module(cuda.module("cudadrv.nvrtc")).get_supported_ccs()
        except Exception:
            return False
        # Whatever we took for missing, Numba has just found.
        decision = cuda.informed(with_nvml=False)
        fault = decision.fault if decision else None
        misfits = (faults.LIBNVVM_UNFIT, faults.LIBNVVM_REFUSED, faults.NVJITLINK_TOO_NEW)
        return fault is None or not fault.is_a(*misfits)

    def explain_import(module: ModuleType) -> None:
        error = sys.exc_info()[1]
        cause = session.guard(_cause_of_import, cuda, error)
        if cause:
            raise ImportError(str(cause)) from error

    def explain_drift(original: Original, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(*args, **kwargs)
        except (AttributeError, ImportError) as error:
            cause = session.guard(_cause_of_import, cuda, error)
            if cause is None:
                raise
            raise type(error)(str(cause)) from error

    if () < NUMBA_TOO_NEW.get(numbers(cuda.target.version)[:2], ()) <= cuda.target.numba:
        cuda.wrap("compiler", "compile_cuda", explain_drift)  # some import, and fail only here
    session.hook.watch(cuda.target.package, "failed", explain_import)
    for name, functions in _LOADS.items():
        for function in functions:
            cuda.wrap(name, function, partial(explain, True))
    loads_kernels = (cuda.module("cudadrv.driver"), "Context.create_module_image")
    for name, function in (loads_kernels, *cuda.target.compilers):
        session.wrap(name, function, partial(explain, False))
    cuda.wrap("device_init", "is_available", is_available)
    _explain_driver(cuda)


def _cause_of_import(cuda: Cuda, error: BaseException) -> Finding | None:
    from ..._core import shadows
    from ..._core.installers import spelled
    from ..plan.verdict import outgrown

    # Unlike the host's path, this has the current directory.
    path = [cuda.host.absolute(entry) for entry in sys.path if isinstance(entry, str)]
    finding = next(shadows.find(path), None) or outgrown(cuda.target, str(error))
    return spelled(cuda.host, finding) if finding else None


def _errors(cuda: Cuda) -> Any:
    return sys.modules[cuda.module("cudadrv.error")]


def _explain_driver(cuda: Cuda) -> None:
    def ensure_initialized(original: Original, self: Any) -> None:
        try:
            original(self)
        except _errors(cuda).CudaSupportError as error:
            if type(error.__context__).__name__ != "CudaAPIError":  # it may be the caller's own
                raise
            code = int(error.__context__.code)
            cause = driver_faults.failed_init(gpus.machine(Host.current()), code)
            self.initialization_error += f"\n{cause}"
            message = f"Error at driver init: {self.initialization_error}"
            raise _errors(cuda).CudaSupportError(message) from error

    def detect_fork(original: Original, self: Any) -> None:
        try:
            original(self)
        except _errors(cuda).CudaDriverError as error:
            raise type(error)(f"{error}\n  Fix:    {driver_faults.FORKED.cure}") from error

    def explain_absence(module: ModuleType) -> None:
        message = vars(module.driver).get("initialization_error") or ""
        if driver_faults.DRIVER_MISSING.search(message) and cuda.host.get(discovery.SETTING) != "0":
            cause = driver_faults.missing_driver(gpus.machine(cuda.host), cuda.driver)
            message = f"{message.strip().splitlines()[0]}\n{cause}"
            cuda.session.patches.set(module.driver, "initialization_error", message)

    cuda.wrap("cudadrv.driver", "Driver.ensure_initialized", ensure_initialized)
    cuda.wrap("cudadrv.driver", "Driver._detect_fork", detect_fork)
    cuda.session.after(cuda.module("cudadrv.driver"), explain_absence)
