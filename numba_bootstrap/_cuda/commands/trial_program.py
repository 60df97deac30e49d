"""The small program that `doctor` runs, stock and with the import. It uses what commonly breaks."""

from __future__ import annotations

import ctypes
import math
import os
from importlib import import_module
from typing import Any, Callable, Iterator

from ..._core.host import Host
from ..._faults import Finding
from ..._faults.driver import INITIALISED_EARLY
from ..._report.trial import Step
from .. import switches
from ..discovery import gpus, inventory
from ..discovery.kinds import Kind
from ..discovery.target import CudaTarget
from ..discovery.toolkit import Scanner
from ..link import absent_gpu


def _with_common_uses(cuda: Any) -> Callable[[Any], None]:
    def kernel(x: Any) -> None:
        def ratio(a: float, b: float) -> float:
            return (complex(a, b) / complex(b, a)).real

        cuda.atomic.add(x, 0, max(math.copysign(x[0], x[1]), ratio(x[0], x[1])))

    return kernel


def _with_barrier(cuda: Any) -> Callable[[Any], None]:
    def kernel(x: Any) -> None:
        cuda.cg.this_grid().sync()

    return kernel


def steps(
    host: Host, target: CudaTarget, may_launch: Callable[[], bool]
) -> Iterator[str | Finding]:
    """Gives each step's name before it takes it, and what it notices on the way."""
    yield Step.IMPORT
    # A program that imports torch has these loaded. torch itself would take seconds.
    for piece in inventory.torch_libraries(host, Scanner(host)):
        if (
            piece.kind in (Kind.CUDART, Kind.BUILTINS, Kind.NVRTC, Kind.NVJITLINK)
            and not piece.defect
        ):
            ctypes.CDLL(piece.path)
    cuda, module = target.load(), target.module
    if any(switches(host).values()):
        return
    if not host.windows and _has_started(module):
        yield INITIALISED_EARLY.seen()
    values = import_module("numpy").ones(2)
    if not may_launch():
        yield Step.COMPILE
        declared = gpus.as_declared(host, gpus.Driver()).gpus
        for capability in {gpu.capability for gpu in declared} or {(7, 5)}:
            absent_gpu.build(target, _with_common_uses(cuda), [values], capability)
        return
    yield Step.CONTEXT
    with cuda.gpus[cuda.current_context().device.id]:
        array = cuda.to_device(values)
        yield Step.BUILD
        kernel = cuda.jit(_with_common_uses(cuda)).specialize(array)
        yield Step.LAUNCH
        kernel[1, 1](array)
        cuda.synchronize()
        yield Step.CPP
        capability = cuda.current_context().device.compute_capability
        import_module(f"{module}.cudadrv.nvrtc").compile("", "trial.cu", capability)
        yield Step.BARRIERS
        library = import_module(f"{module}.cudadrv.libs").get_cudalib("cudadevrt", static=True)
        if not os.path.exists(library):  # linking it would only cost time
            cuda.jit(_with_barrier(cuda)).specialize(array)


def _has_started(module: str) -> bool:
    """Whether something has started the driver already."""
    try:
        library = vars(import_module(f"{module}.cudadrv.driver").driver)["lib"]
        return bool(library["cuDeviceGetCount"](ctypes.byref(ctypes.c_int())) == 0)
    except (ImportError, AttributeError, KeyError):
        return False
