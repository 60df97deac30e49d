"""`compile_for`: compiles a kernel for a GPU that need not be here."""

from __future__ import annotations

import inspect
import os
import re
from typing import Any

from ..._core.errors import BootstrapError
from ..._core.files import lies_in
from ..._core.host import Host
from ..._core.versions import dotted
from ..._faults.driver import DRIVER_MISSING
from ..._faults.toolkit import LIBNVVM_UNFIT
from ..._report.compiled import Compiled
from ..._runtime import session as sessions
from ..._runtime.target import installed
from ..._runtime.watchlist import target_modules
from .. import switches
from ..discovery import declared, gpus, inventory
from ..discovery.kinds import PIN, Kind
from ..discovery.target import CudaTarget
from ..link import absent_gpu, cubin, offline
from ..link.no_cache import without_cache
from ..loaded_target import Cuda
from ..plan.choice import Plan, choose
from ..planner import first_fault


def compile_for(kernel: Any, args: Any, gpu: str) -> Compiled:
    """The public function of this name."""
    device, *others = declared.gpus(str(gpu))
    if others:
        raise ValueError(f"{gpu!r} names several GPUs: call compile_for once for each")
    host = Host.current()
    if switches(host)["NUMBA_ENABLE_CUDASIM"]:
        raise BootstrapError("Numba's simulator compiles nothing: unset NUMBA_ENABLE_CUDASIM.")
    return compile_on(_target_of(host, kernel, args), kernel, args, device)


def compile_on(target: CudaTarget, kernel: Any, args: Any, gpu: gpus.Gpu) -> Compiled:
    """Compile, link and assemble with this target, and with the toolkit of this process."""
    plan = _plan(target)
    _raise_unless_served(plan, gpu)
    # This process's nvJitLink may have dropped the GPU, where another that is here has not.
    can_link = bool(plan.nvjitlink) and plan.facts.release(plan.nvjitlink).knows(gpu.capability)
    max_registers = getattr(kernel, "targetoptions", {}).get("max_registers")
    with without_cache(plan), absent_gpu.driver_optional():
        try:
            ptx, code, files = absent_gpu.build(target, kernel, args, gpu.capability, can_link)
        except Exception as error:  # some linkers ask the driver for its version, and ours does not
            if not (can_link and DRIVER_MISSING.search(str(error))):
                raise
            ptx, code, files = absent_gpu.build(target, kernel, args, gpu.capability)
        code = code or offline.assemble(plan, ptx, files, gpu.capability, max_registers)
    if code is None:
        return Compiled(re.findall(r"(?m)^\.target +(sm_[0-9]+)", ptx)[0], ptx)
    name = re.findall(r"\.entry +([^\s(]+)", ptx)[0]
    needs = cubin.resources(code, name, gpu.capability)
    return Compiled("sm_{}{}".format(*gpu.capability), ptx, *needs, code)


def _target_of(host: Host, kernel: Any, args: Any) -> CudaTarget:
    """A kernel's own target. For a function: one that it or `args` names, else the first."""
    if hasattr(kernel, "py_func") and not hasattr(kernel, "configure"):
        raise TypeError(f"{kernel.__name__} is compiled for the CPU: pass a `cuda.jit` kernel")
    if not (hasattr(kernel, "py_func") or inspect.isfunction(kernel)):
        raise TypeError(f"{kernel!r} is neither a `cuda.jit` kernel nor a function")
    if any(type(kernel).__module__.startswith(module) for module in target_modules("rocm")):
        raise TypeError(f"{kernel.py_func.__name__} is for AMD's GPUs: name one, such as MI300X")
    used = [kernel]
    if inspect.isfunction(kernel):
        names = inspect.getclosurevars(kernel)
        used = [*names.nonlocals.values(), *names.globals.values()]
        used += args if isinstance(args, (tuple, list)) else [args]
    modules = [v.__name__ if inspect.ismodule(v) else type(v).__module__ for v in used]
    targets: list[CudaTarget] = list(installed(host, "cuda"))
    if not targets:
        raise BootstrapError("No CUDA target is installed. Install Numba.")
    packages = {module.partition(".")[0] for module in modules}
    return next(
        (t for t in reversed(targets) if t.module.partition(".")[0] in packages), targets[0]
    )


def _plan(target: CudaTarget) -> Plan:
    target.load()
    session = sessions.current()
    loaded = session.attached.get(target.module) if session else None
    if isinstance(loaded, Cuda):
        return loaded.plan()
    return choose(inventory.discover(Host.current(), target, gpus.Driver()))


def _raise_unless_served(plan: Plan, gpu: gpus.Gpu) -> None:
    """Numba would take the nearest architecture in silence, or fail without saying why."""
    facts = plan.facts._replace(driver=gpus.Driver(gpus=(gpu,), counted=True, declared=True))
    nvvm = plan.pieces.get(Kind.NVVM)
    if nvvm is None or not facts.dropped(nvvm.version):
        return
    other = choose(facts._replace(loaded=None))
    fault = first_fault(other)
    if fault is None:
        better = other.pieces[Kind.NVVM]
        text = f"{nvvm.name}, which this process uses, {facts.dropped(nvvm.version)[0]}."
        wheel = os.path.join(better.root, "cuda_nvcc")  # its parent may hold CUDA 13 as well
        root = wheel if lies_in(better.path, wheel) else better.root
        fix = f"set {PIN}={root}, which has CUDA {dotted(better.version)}"
        fault = LIBNVVM_UNFIT.seen(text, nvvm.where, fix=fix)
    raise BootstrapError(str(fault))
