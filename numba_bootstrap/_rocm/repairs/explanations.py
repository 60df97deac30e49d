"""Where numba-hip fails to import and the plan knows why, the error gives the cause and the fix."""

from ..._core.errors import reworded
from ..._faults import Level
from ..._runtime.repair import Instead, Repair
from ..loaded_target import Rocm

REPAIR = Repair("explanations", is_routine=True)  # CUDA's repair of that name declares the fault


@REPAIR.if_failed
def _explain(rocm: Rocm, error: Exception) -> None:
    from ..._install.installers import with_command

    rocm.blame(error)
    for fault in (fault for fault in rocm.plan.faults if fault.level == Level.FAULT):
        rocm.applied(REPAIR, "Numba's errors name their cause and its fix")
        raise Instead(reworded(error, str(with_command(rocm.host, fault)), ImportError))
