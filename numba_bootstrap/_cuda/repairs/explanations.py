"""Where the GPU cannot work, Numba's error names a symptom, often of the wrong thing.

Nothing is stopped in advance, in case the plan is wrong. Once Numba has failed, and the plan knows
why, the failure is raised again with the cause and the fix. None of this is on a launch's path.
"""

from __future__ import annotations

from importlib import import_module
from traceback import walk_stack
from typing import Any, NoReturn

from ..._core.errors import reworded
from ..._core.host import Host
from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original, caller
from ..._runtime.repair import Instead, Repair
from ..discovery import driver as discovery
from ..discovery import gpus, traits
from ..discovery.kinds import Kind
from ..loaded_target import Cuda, has, planned
from .driver_library import WRONG_DRIVER

UNEXPLAINED = Fault("explanations", fixed_by=FixedBy.IMPORT,
    cause="Numba's error names a symptom, and not its cause.",
    fix="adds the cause and the fix, and has `is_available()` return False in place of raising",
)  # fmt: skip

# Each can do without the others.
LOADING = Repair(UNEXPLAINED, where=planned())
COMPILING = Repair(UNEXPLAINED, is_routine=True)
TYPING = Repair(UNEXPLAINED)
IMPORTING = Repair(UNEXPLAINED)
AVAILABILITY = Repair(UNEXPLAINED, where=planned())
STARTING = Repair(UNEXPLAINED)


def _raise(cuda: Cuda, error: Exception, text: str, also: type[Exception] = Exception) -> NoReturn:
    explained: Any = reworded(error, text, also)
    explained.explained = True
    cuda.applied(COMPILING, "Numba's errors name their cause and its fix")
    raise Instead(explained)


def _needs_explaining(cuda: Cuda, error: Exception) -> bool:
    is_explained = hasattr(error, "explained") or isinstance(error, cuda.errors.CudaSupportError)
    return cuda.target.recognised and not is_explained


def _explain_by_plan(cuda: Cuda, error: Exception, while_loading: bool) -> None:
    """Raise the error with its cause, if the plan knows one."""
    from . import _causes

    cuda.blame(error)
    find = _causes.find_for_loading if while_loading else _causes.find_for_compiling
    if _needs_explaining(cuda, error) and (finding := find(cuda, error)):
        cuda.planner.look_again()
        _raise(cuda, error, str(finding), cuda.errors.NvvmSupportError)


@LOADING.wraps(".cuda_paths", "get_cuda_paths")
@LOADING.wraps(".cudadrv.nvvm", "NVVM.__new__|NVVM.__init__|LibDevice.__init__")
@LOADING.wraps(".cudadrv.nvrtc", "get_supported_ccs|_get_nvrtc_version", has(traits.ASKS_NVRTC))
def _explain_loading(cuda: Cuda, original: Original) -> Any:
    """These run nothing of the user's, so the plan's fault explains any error in them."""
    try:
        return original()
    except Exception as error:
        _explain_by_plan(cuda, error, while_loading=True)
        raise


@COMPILING.wraps(".cudadrv.driver", "Context.create_module_image")
@COMPILING.wraps(traits.COMPILES_KERNEL)
def _explain_compiling(cuda: Cuda, original: Original) -> Any:
    try:
        return original()
    except Exception as error:
        _explain_by_plan(cuda, error, while_loading=False)
        raise


@TYPING.wraps(traits.TYPES_KERNEL)
def _explain_drift(cuda: Cuda, original: Original) -> Any:
    """Some releases of numba-cuda import with a Numba that is too new, and fail only here."""
    try:
        return original()
    except Exception as error:
        # While it types the calling kernel, Numba would swallow a warning.
        if any(frame.f_code is _explain_drift.__code__ for frame, _ in walk_stack(caller())):
            raise
        cuda.blame(error)
        drifted = isinstance(error, (AttributeError, ImportError)) and cuda.target.too_new_numba
        if not (_needs_explaining(cuda, error) and drifted):
            raise
        from . import _causes

        finding = _causes.find_for_importing(cuda, error)
        if finding is None:
            raise
        _raise(cuda, error, str(finding))


@IMPORTING.if_failed
def _explain_import(cuda: Cuda, error: Exception) -> None:
    from . import _causes

    cuda.blame(error)
    finding = _causes.find_for_importing(cuda, error)
    if finding:
        _raise(cuda, error, str(finding), ImportError)


def _loads_stock(cuda: Cuda) -> bool:
    nvvm = cuda.plan().facts.stock.get(Kind.NVVM)
    return bool(nvvm and not nvvm.defect and WRONG_DRIVER.code not in cuda.session.repairs)


@AVAILABILITY.wraps(".device_init", "is_available")
def _is_available(cuda: Cuda, original: Original) -> Any:
    """Numba asks only whether the driver and libNVVM load, and its answer stands.

    But where they load only thanks to us, its "no" stands too, unless kernels can run.
    """
    try:
        available = original()
    except Exception:
        return False
    if not available or _loads_stock(cuda):
        return available
    try:
        if Kind.LIBDEVICE not in cuda.plan().pieces:
            cuda.loaded(".cudadrv.nvvm").LibDevice()
        if cuda.target.needs_nvrtc and Kind.NVRTC not in cuda.plan().pieces:
            import_module(cuda.module(".cudadrv.nvrtc")).get_supported_ccs()
    except (RuntimeError, OSError, cuda.errors.NvvmSupportError):
        return False

    from . import _causes

    return False if _causes.is_misfit(cuda) else available


@STARTING.wraps(".cudadrv.driver", "Driver.ensure_initialized")
def _explain_start(cuda: Cuda, original: Original, self: Any) -> Any:
    try:
        return original()
    except cuda.errors.CudaSupportError as error:
        if type(error.__context__).__name__ != "CudaAPIError":  # it may be the caller's own
            raise
        from ..plan import driver_advice

        cause = driver_advice.failed_init(gpus.machine(Host.current()), int(error.__context__.code))
        vars(self)["initialization_error"] += f"\n{cause}"
        _raise(cuda, error, f"Error at driver init: {self.initialization_error}")


@STARTING.wraps(".cudadrv.driver", "Driver._detect_fork", lambda cuda: not cuda.host.windows)
def _explain_fork(cuda: Cuda, original: Original) -> Any:
    try:
        return original()
    except cuda.errors.CudaDriverError as error:
        from ..._faults.driver import FORKED

        _raise(cuda, error, f"{error}\n  Fix:    {FORKED.fix}")


@STARTING.when_ready
def _explain_absence(cuda: Cuda) -> None:
    driver = cuda.loaded(".cudadrv.driver").driver
    message = vars(driver)["initialization_error"]
    if not message:
        return
    from ..._faults.driver import DRIVER_MISSING
    from ..plan import driver_advice

    if DRIVER_MISSING.search(message) and cuda.host.get(discovery.SETTING) != "0":
        cause = driver_advice.missing_driver(gpus.machine(cuda.host), cuda.driver)
        message = f"{message.strip().splitlines()[0]}\n{cause}"
        cuda.session.patches.set(driver, "initialization_error", message)
