"""A CUDA plan as variables, for programs that cannot take the import."""

import os

from ..._core.files import ancestors
from ..._core.versions import dotted
from ..._runtime.backend import Exports
from ..discovery import driver, inventory
from ..discovery.kinds import HOMES, Kind, Origin
from ..plan.choice import Plan
from ..planner import first_fault


def to_variables(plan: Plan, file: driver.DriverFile, build: bool) -> Exports:
    """With `build`, the toolkit is one that has nvcc, and suits torch."""
    host, facts = plan.facts.host, plan.facts
    variables, notes = {}, []
    faults = [str(fault)] if (fault := first_fault(plan)) else []
    if file.path and (file.passed_over or file.findings):
        variables[driver.SETTING] = file.path
    nvvm = plan.pieces.get(Kind.NVVM)
    above = ancestors(nvvm.path, 4)[1:] if nvvm else []
    home = next((root for root in above if os.path.isdir(f"{root}/nvvm/libdevice")), "")
    out_of_reach = nvvm and (nvvm.origin in (Origin.PIP, Origin.DRIVER) or not home)
    if out_of_reach and not plan.is_stock(Kind.NVVM) and not build:
        advice = "use `numba-bootstrap run` or `enable`"
        faults.append(f"No variable leads Numba to all of this toolkit: {advice}.")
    if build:
        compilers, torch = inventory.compilers(facts), facts.torch
        fitting = [root for root in compilers if not torch or compilers[root][:1] == torch[:1]]
        if fitting:
            home = home if home in fitting else fitting[0]
        else:
            wanted = f" of CUDA {torch[0]}, as torch needs," if torch else ""
            fix = "Install NVIDIA's toolkit, or conda's cuda-nvcc."
            faults.append(f"No nvcc{wanted} is installed. {fix}")
        capabilities = sorted({gpu.capability for gpu in facts.driver.gpus})
        if capabilities:
            variables["TORCH_CUDA_ARCH_LIST"] = ";".join(map(dotted, capabilities))
        else:
            notes.append("No GPU is here, so TORCH_CUDA_ARCH_LIST is left to you.")
    if home:
        variables.update(dict.fromkeys(HOMES if host.windows else HOMES[:1], home))
    return Exports(variables, faults, notes)
