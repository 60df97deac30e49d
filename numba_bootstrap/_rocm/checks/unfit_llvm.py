"""Where numba-hip has failed for want of an LLVM, names the one to install."""

from typing import Iterator

from ..._faults import Finding
from ..._faults.rocm import NO_FITTING_LLVM, ROCM_TOO_OLD
from ..._runtime.backend import Context
from .. import hip_plan
from ..repairs.hip_llvm import UNFIT_LLVM


def check(context: Context) -> Iterator[Finding]:
    """The plan knows only where there is none, and not where the one that is there does not fit."""
    plan = context.report.plan
    is_known = any(fault.is_a(NO_FITTING_LLVM, ROCM_TOO_OLD) for fault in plan.faults)
    if plan.root and not is_known and UNFIT_LLVM.search(context.error):
        yield hip_plan.no_fitting_llvm(plan.root)
