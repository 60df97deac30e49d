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
from ..._faults import Fault, FixedBy, Level
from ..._faults.driver import DRIVER_MISSING, FORKED
from ..._faults.toolkit import LIBNVVM_REFUSED, LIBNVVM_UNFIT, NVJITLINK_TOO_NEW, WORKAROUND
from ..._runtime.calls import Instead, Original, caller
from ..._runtime.repair import Repair
from ..discovery import driver as discovery
from ..discovery import gpus, traits
from ..discovery.kinds import Kind
from ..loaded_target import Cuda, has, is_mlir, planned
from .driver_library import WRONG_DRIVER

UNEXPLAINED = Fault("explanations", fixed_by=FixedBy.IMPORT,
    cause="Numba's error names a symptom, and not its cause.",
    fix="adds the cause and the fix, and has `is_available()` return False in place of raising",
)  # fmt: skip

# Each can do without the others.
LOADING = Repair(UNEXPLAINED, where=planned())
COMPILING = Repair(UNEXPLAINED, is_routine=True)
TYPING = Repair(UNEXPLAINED, where=lambda cuda: not is_mlir(cuda))
IMPORTING = Repair(UNEXPLAINED)
AVAILABILITY = Repair(UNEXPLAINED, where=planned())
STARTING = Repair(UNEXPLAINED)
REPAIRS = (LOADING, COMPILING, TYPING, IMPORTING, AVAILABILITY, STARTING)


def _raise(cuda: Cuda, error: Exception, text: str, also: type[Exception] = Exception) -> NoReturn:
    explained: Any = reworded(error, text, also)
    explained.explained = True
    cuda.applied(COMPILING, "Numba's errors name their cause and its fix")
    raise Instead(explained)


def _is_news(cuda: Cuda, error: Exception) -> bool:
    """Whether the plan may have more to say of this error. Repairs that are off hear of it too."""
    cuda.blame(error)
    old = hasattr(error, "explained") or isinstance(error, cuda.errors.CudaSupportError)
    return cuda.target.recognised and not old


@LOADING.wraps(".cuda_paths", "get_cuda_paths")
@LOADING.wraps(".cudadrv.nvvm", "NVVM.__new__|NVVM.__init__|LibDevice.__init__")
@LOADING.wraps(".cudadrv.nvrtc", "get_supported_ccs|_get_nvrtc_version", has(traits.ASKS_NVRTC))
def _explain_loading(cuda: Cuda, original: Original) -> Any:
    """These run nothing of the user's, so the plan's fault explains any error in them."""
    try:
        return original()
    except Exception as error:
        decision = cuda.informed() if _is_news(cuda, error) else None
        for finding in decision.findings if decision else ():
            if finding.level == Level.FAULT or finding.is_a(WORKAROUND):
                cuda.look_again()
                _raise(cuda, error, str(finding), cuda.errors.NvvmSupportError)
        raise


@COMPILING.wraps(".cudadrv.driver", "Context.create_module_image")
@COMPILING.wraps(".codegen", "*.get_asm_str|*.get_cubin", lambda cuda: not is_mlir(cuda))
@COMPILING.wraps("numba_cuda_mlir.mlir_compiler", "compile_mlir", is_mlir)
@COMPILING.wraps("numba_cuda_mlir.mlir_optimization", "optimize", is_mlir)
def _explain_compiling(cuda: Cuda, original: Original) -> Any:
    try:
        return original()
    except Exception as error:
        from . import _causes

        finding = _causes.of_compiling(cuda, error) if _is_news(cuda, error) else None
        if finding is None:
            raise
        cuda.look_again()
        _raise(cuda, error, str(finding), cuda.errors.NvvmSupportError)


@TYPING.wraps(".compiler", "compile_cuda")
def _explain_drift(cuda: Cuda, original: Original) -> Any:
    """Some releases of numba-cuda import with a Numba that is too new, and fail only here."""
    try:
        return original()
    except Exception as error:
        # While it types the calling kernel, Numba would swallow a warning.
        if any(frame.f_code is _explain_drift.__code__ for frame, _ in walk_stack(caller())):
            raise
        drifted = isinstance(error, (AttributeError, ImportError)) and cuda.target.too_new_numba
        if not (_is_news(cuda, error) and drifted):
            raise
        from . import _causes

        finding = _causes.of_importing(cuda, error)
        if finding is None:
            raise
        _raise(cuda, error, str(finding))


@IMPORTING.if_failed(".")
def _explain_import(cuda: Cuda, error: Exception) -> None:
    from . import _causes

    cuda.blame(error)
    finding = _causes.of_importing(cuda, error)
    if finding:
        _raise(cuda, error, str(finding), ImportError)


def _loads_stock(cuda: Cuda) -> bool:
    decision = cuda.decision()
    nvvm = decision.facts.inventory.stock.get(Kind.NVVM) if decision else None
    is_our_driver = WRONG_DRIVER.code in cuda.session.repairs
    return bool(nvvm and not nvvm.defect and not is_our_driver)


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

    decision = cuda.informed(with_nvml=False)
    fault = decision.fault if decision else None
    misfits = (LIBNVVM_UNFIT, LIBNVVM_REFUSED, NVJITLINK_TOO_NEW)
    return False if fault and fault.is_a(*misfits) else available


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
        _raise(cuda, error, f"{error}\n  Fix:    {FORKED.fix}")


@STARTING.when_ready
def _explain_absence(cuda: Cuda) -> None:
    driver = cuda.loaded(".cudadrv.driver").driver
    message = vars(driver)["initialization_error"]
    if not message:
        return
    from ..plan import driver_advice

    if DRIVER_MISSING.search(message) and cuda.host.get(discovery.SETTING) != "0":
        cause = driver_advice.missing_driver(gpus.machine(cuda.host), cuda.driver)
        message = f"{message.strip().splitlines()[0]}\n{cause}"
        cuda.session.patches.set(driver, "initialization_error", message)
