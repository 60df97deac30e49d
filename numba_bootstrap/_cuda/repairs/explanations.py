"""Where the GPU cannot work, Numba's error names a symptom, often of the wrong thing.

Nothing is stopped in advance, in case the plan is wrong. Once Numba has failed, and the plan knows
why, the failure is raised again as Numba's own type, with the cause and the cure.
"""

from __future__ import annotations

import re
import sys
from types import ModuleType
from typing import Any

from ..._core.faults import LAST_RESORT
from ..._core.findings import Finding
from ..._core.host import Host
from ..._core.value import Original
from ..attachment import Cuda
from ..discovery import driver as discovery
from ..plan import driver_faults, faults

# Where a toolkit's fault comes to light. None of these is on the path of a launch.
_SITES = {
    "numba.cuda.cuda_paths": ("get_cuda_paths",),
    "numba.cuda.cudadrv.nvvm": ("NVVM.__new__", "NVVM.__init__", "LibDevice.__init__"),
    "numba.cuda.cudadrv.nvrtc": ("get_supported_ccs", "_get_nvrtc_version"),
    "numba.cuda.cudadrv.driver": ("Context.create_module_image",),
    "numba.cuda.codegen": ("CUDACodeLibrary.get_asm_str", "CUDACodeLibrary.get_cubin"),
}
# Failures that a last resort may be to blame for.
_LAST_RESORT_FAILED = r"(?i)unsupported.ptx|requires ptx|\.version|outdated|libnvidia-nvvm"


def apply(cuda: Cuda) -> None:
    """Explain failures of the toolkit and of the driver, and keep `is_available` from raising."""
    session = cuda.session

    def cause_of(error: Exception) -> Finding | None:
        decision = cuda.decision()
        if decision is None or decision.fault:
            return decision.fault if decision else None
        resorts = (finding for finding in decision.findings if finding.is_a(LAST_RESORT))
        return next(resorts, None) if re.search(_LAST_RESORT_FAILED, str(error)) else None

    def explain(original: Original, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(*args, **kwargs)
        except Exception as error:
            errors = _errors()
            known = isinstance(error, errors.CudaSupportError) or hasattr(error, "explained")
            cause = None if known else cause_of(error)
            if cause is None:
                raise
            explained = errors.NvvmSupportError(str(cause))
            explained.explained = True
            raise explained from error

    def is_available(original: Original) -> bool:
        try:
            if not original():
                return False
            sys.modules["numba.cuda.cudadrv.nvvm"].LibDevice()
        except Exception:
            return False
        decision = cuda.decision()
        fault = decision.fault if decision else None
        # What we took for missing, Numba has just found.
        return fault is None or fault.is_a(faults.LIBNVVM_MISSING, faults.LIBDEVICE_MISSING)

    def explain_import(module: ModuleType) -> None:
        error = sys.exc_info()[1]
        cause = session.guard(_too_old_for_numba, cuda, error) if error else None
        if cause:
            raise ImportError(str(cause)) from error

    session.hook.watch("numba.cuda", "finally", explain_import)
    for name, sites in _SITES.items():
        for site in sites:
            session.wrap(name, site, explain)
    session.wrap("numba.cuda.device_init", "is_available", is_available)
    _explain_driver(cuda)


def _too_old_for_numba(cuda: Cuda, error: BaseException) -> Finding | None:
    from ..._core.installers import spelled
    from ..plan.verdict import outgrown

    finding = outgrown(cuda.target, str(error))
    return spelled(cuda.host, finding) if finding else None


def _errors() -> Any:
    return sys.modules["numba.cuda.cudadrv.error"]


def _explain_driver(cuda: Cuda) -> None:
    def ensure_initialized(original: Original, self: Any) -> None:
        try:
            original(self)
        except _errors().CudaSupportError as error:
            code = int(getattr(error.__context__, "code", 0))
            if not code:
                raise
            cause = driver_faults.failed_init(discovery.machine(Host.current()), code)
            self.initialization_error += f"\n{cause}"
            message = f"Error at driver init: {self.initialization_error}"
            raise _errors().CudaSupportError(message) from error

    def detect_fork(original: Original, self: Any) -> None:
        try:
            original(self)
        except _errors().CudaDriverError as error:
            raise type(error)(f"{error}\n  Fix:    {driver_faults.FORKED.cure}") from error

    def explain_absence(module: ModuleType) -> None:
        message = vars(module.driver).get("initialization_error") or ""
        if driver_faults.DRIVER_MISSING.search(message) and cuda.host.get(discovery.SETTING) != "0":
            cause = driver_faults.missing_driver(discovery.machine(cuda.host), cuda.driver)
            message = f"{message.strip().splitlines()[0]}\n{cause}"
            cuda.session.patches.set(module.driver, "initialization_error", message)

    cuda.session.wrap("numba.cuda.cudadrv.driver", "Driver.ensure_initialized", ensure_initialized)
    cuda.session.wrap("numba.cuda.cudadrv.driver", "Driver._detect_fork", detect_fork)
    cuda.session.after("numba.cuda.cudadrv.driver", explain_absence)
