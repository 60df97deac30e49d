"""`env`: the variables, for programs that cannot take the import."""

from __future__ import annotations

import argparse
import os
import sys

from .. import _backends as _backend
from .._core.files import ancestors, dotted
from .._core.host import Host
from .._runtime import session as _session
from . import AddParser
from .shells import SHELLS


def register(add_parser: AddParser) -> None:
    """Add the command."""
    parser = add_parser("env", help="print variables for programs that cannot take the import")
    default = "powershell" if sys.platform == "win32" else "bash"
    parser.add_argument("--shell", choices=SHELLS, default=default, help=f"(default: {default})")
    parser.add_argument("--build", action="store_true", help="add what compiling CUDA C++ needs")
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> int:
    """Print assignments on stdout, and anything else on stderr, so that `eval` is safe."""
    host, session = Host.current(), _session.current()
    variables = dict(session.variables.values) if session else {}
    faults = (_rocm if _backend.wants_rocm(host) else _cuda)(host, options.build, variables)
    end = "\r\n" if options.shell == "cmd" else "\n"
    for name, value in variables.items():
        try:
            sys.stdout.buffer.write(os.fsencode(SHELLS[options.shell](name, value) + end))
        except ValueError as error:
            faults.append(str(error))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


def _cuda(host: Host, build: bool, variables: dict[str, str]) -> list[str]:
    from .._cuda.discovery import inventory as cuda
    from .._doctor.status import cuda_decision

    decision, driver = cuda_decision(_session.current(), host)
    faults = [str(decision.fault)] if decision.fault else []
    if driver.path and (driver.passed_over or driver.findings):
        variables["NUMBA_CUDA_DRIVER"] = driver.path
    nvvm = decision.plan.pieces.get("nvvm")
    above = ancestors(nvvm.path, 4)[1:] if nvvm else []
    home = next(
        (root for root in above if os.path.isdir(os.path.join(root, "nvvm", "libdevice"))), ""
    )
    if (
        nvvm
        and (nvvm.origin in ("pip", "driver") or not home)
        and not decision.plan.is_stock("nvvm")
    ):
        advice = "use `numba-bootstrap run` or `enable`"
        print(f"No variable leads Numba to all of this toolkit: {advice}.", file=sys.stderr)
    if build:
        compilers, torch = (
            cuda.compilers(host, decision.facts.inventory),
            decision.facts.inventory.torch,
        )
        fitting = [root for root in compilers if not torch or compilers[root][:1] == torch[:1]]
        if fitting:
            home = home if home in fitting else fitting[0]
        else:
            wanted = f" of CUDA {torch[0]}, as torch needs," if torch else ""
            faults.append(
                f"No nvcc{wanted} is installed. Install NVIDIA's toolkit, or conda's cuda-nvcc."
            )
        capabilities = sorted({gpu.capability for gpu in decision.facts.driver.gpus})
        if capabilities:
            variables["TORCH_CUDA_ARCH_LIST"] = ";".join(map(dotted, capabilities))
        else:
            print("No GPU is here, so TORCH_CUDA_ARCH_LIST is left to you.", file=sys.stderr)
    if home:
        variables.update(dict.fromkeys(cuda.HOMES[: 2 if host.windows else 1], home))
    return faults


def _rocm(host: Host, build: bool, variables: dict[str, str]) -> list[str]:
    from .._rocm.backend import decide

    found, plan = decide(host)
    variables.update(plan.variables)
    if build and plan.root:
        variables.update(ROCM_PATH=plan.root.path, ROCM_HOME=plan.root.path)
    if build and found.gpus:
        variables["PYTORCH_ROCM_ARCH"] = ";".join(sorted(set(found.gpus)))
    return [str(finding) for finding in plan.findings if finding.level == "fault"]
