"""`CUDA_ERROR_STUB_LIBRARY`; or `CUDA_ERROR_NO_DEVICE` in WSL while `nvidia-smi` works.

The first libcuda on the loader's path is a toolkit's stub, or a native driver that hides WSL's;
or NUMBA_CUDA_DRIVER is stale. https://github.com/numba/numba/issues/8985 and /9032
"""

from __future__ import annotations

import ctypes
import sys
from types import ModuleType
from typing import Any, Callable

from ..._core import loader
from ..._core.files import same_file
from ..._core.findings import too_late
from ..._runtime.patches import Patches
from ..attachment import Cuda
from ..discovery import driver

_MODULE = "numba.cuda.cudadrv.driver"


def apply(cuda: Cuda) -> None:
    """Have Numba, and everything after it, load the real driver by its absolute path."""
    session, path = cuda.session, cuda.driver.path
    config = sys.modules["numba.core.config"]
    if config.DISABLE_CUDA or cuda.host.get(driver.SETTING) == "0":
        return
    if config.CUDA_DRIVER not in ("", cuda.host.environ.get(driver.SETTING)):
        return  # assigned in code, or in .numba_config.yaml
    lent = Patches()

    def before(module: ModuleType) -> None:
        # The module opens the driver while it executes, before it can be patched.
        lent.set(config, "CUDA_DRIVER", path)
        if path:
            _load(path)  # cuda-python, cudart and torch ask by name, and get the one loaded first

    def locate(original: Callable[[], Any]) -> Any:
        return ctypes.CDLL, [path]

    def after(module: ModuleType) -> None:
        if not path:
            return
        if hasattr(module, "locate_driver_and_loader"):
            session.patches.wrap(module, "locate_driver_and_loader", locate)
        state, library = vars(module.driver), _load(path)
        first = loader.loaded(cuda.host, "libcuda.so.1", "nvcuda.dll")
        held = state.get("lib")
        if library is None:
            return
        if any(same_file(first, bad) for bad, _ in cuda.driver.passed_over):
            session.record([too_late(f"The wrong driver, {first}, was loaded")])
        elif cuda.driver.passed_over:
            wrong, why = cuda.driver.passed_over[0]
            session.mended("driver-library", f"{path} is loaded, since {wrong} {why}")
        if state["pid"] is None and (held is None or held._handle != library._handle):
            # Left in place by `uninstall`: contexts will belong to this library.
            state.update(lib=library, is_initialized=False, initialization_error=None)
            for name in [name for name in state if name.startswith("cu")]:
                del state[name]

    session.before(_MODULE, before)
    session.hook.watch(_MODULE, "finally", lambda module: lent.undo())
    session.after(_MODULE, after)


def _load(path: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(path)
    except OSError:
        return None  # Numba meets the same error, and reports it
