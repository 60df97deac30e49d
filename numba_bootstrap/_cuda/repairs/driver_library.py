"""Loads the real driver. https://github.com/numba/numba/issues/8985 and /9032"""

from __future__ import annotations

import ctypes
from types import ModuleType
from typing import Any

from ..._core import loader
from ..._core.faults import too_late
from ..._core.files import same_file
from ..._core.findings import Fault, Mender
from ..._core.value import Original
from ..._runtime.patches import Patches
from ..attachment import Cuda
from ..discovery import driver

WRONG_DRIVER = Fault("driver-library", mender=Mender.IMPORT,
    cause="A toolkit's stub is first on the loader's path, or in WSL a native driver hides "
    "Windows'.",
    cure="loads the real driver",
    errors=("CUDA_ERROR_STUB_LIBRARY", "CudaAPIError: [34]",
            'Function "cuInit" not found'))  # fmt: skip


def apply(cuda: Cuda) -> None:
    """Have Numba, and everything after it, load the real driver by its absolute path."""
    session = cuda.session
    module_name = cuda.module("cudadrv.driver")
    if cuda.config.DISABLE_CUDA or cuda.host.get(driver.SETTING) == "0":
        return
    if getattr(cuda.config, "CUDA_DRIVER", "") not in ("", cuda.host.environ.get(driver.SETTING)):
        return  # assigned in code, or in .numba_config.yaml
    lent = Patches()

    def settled() -> str:
        cuda.driver = driver.settled(cuda.host, cuda.driver, cuda.target.uses_bindings)
        return cuda.driver.path

    def before(module: ModuleType) -> None:
        # The module opens the driver while it executes, before it can be patched.
        path = settled()
        lent.set(cuda.config, "CUDA_DRIVER", path)
        if path:
            _load(path)  # cuda-python, cudart and torch ask by name, and get the one loaded first

    def locate(original: Original) -> Any:
        return (ctypes.CDLL, [cuda.driver.path]) if cuda.driver.path else original()

    def after(module: ModuleType) -> None:
        path = settled()
        state, library = vars(module.driver), _load(path) if path else None
        first = loader.loaded(cuda.host, "libcuda.so.1", "nvcuda.dll")
        held = state.get("lib")
        if library is None:
            return
        if any(same_file(first, bad) for bad, _ in cuda.driver.passed_over):
            session.record([too_late(f"The wrong driver, {first}, was loaded")])
        elif cuda.driver.passed_over:
            wrong, why = cuda.driver.passed_over[0]
            session.mended(WRONG_DRIVER, f"{path} is loaded, since {wrong} {why}")
        if state["pid"] is None and (held is None or held._handle != library._handle):
            # Left in place by `uninstall`: contexts will belong to this library.
            state.update(lib=library, is_initialized=False, initialization_error=None)
            for name in [name for name in state if name.startswith("cu")]:
                del state[name]

    session.before(module_name, before)
    session.hook.watch(module_name, "finally", lambda module: lent.undo())
    session.wrap(module_name, "locate_driver_and_loader", locate)
    session.after(module_name, after)


def _load(path: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(path)
    except OSError:
        return None  # Numba meets the same error, and reports it
