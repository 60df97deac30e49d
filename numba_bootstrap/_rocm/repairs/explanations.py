"""Where numba-hip cannot work and we know why, its error gives the cause and the fix."""

from typing import Any

from ..._core.errors import BootstrapError, reworded
from ..._faults import Level
from ..._faults.rocm import BROKEN_COMGR, UNKNOWN_GPU
from ..._runtime.calls import Original
from ..._runtime.repair import Instead, Repair
from ..loaded_target import Rocm

# CUDA's repair of that name declares the fault.
REPAIR, COMPILING = (Repair("explanations", is_routine=True) for _ in range(2))


@REPAIR.if_failed
def _explain(rocm: Rocm, error: Exception) -> None:
    from ..._install.installers import with_command

    rocm.blame(error)
    for fault in (fault for fault in rocm.plan.faults if fault.level == Level.FAULT):
        rocm.applied(REPAIR, "Numba's errors name their cause and its fix")
        raise Instead(reworded(error, str(with_command(rocm.host, fault)), ImportError))


@COMPILING.wraps("rocm.comgr.comgr", "compile_hip_to_bc")
def _explain_compiling(rocm: Rocm, original: Original, isa_name: str, action_kind: str) -> Any:
    """Left to itself, comgr would end the process, or give only a number."""
    if "WITH_DEVICE_LIBS" in action_kind and rocm.comgr.has_foreign_option:
        raise Instead(RuntimeError(str(BROKEN_COMGR.seen())))
    try:
        return original()
    except RuntimeError as error:
        gpu = isa_name.rpartition("--")[2].partition(":")[0]
        if gpu in rocm.loaded(".amdgcn").ISA_INFOS:
            raise
        finding = UNKNOWN_GPU.seen(f"This ROCm cannot compile for {gpu}.")
        raise Instead(reworded(error, str(finding), BootstrapError)) from error
