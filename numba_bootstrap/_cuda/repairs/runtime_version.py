"""`No supported GPU compute capabilities found`; or `Failure finding "libcudart.so"` at import.

Numba needs cudart only to ask its version. But cudart may be missing, or silent without a driver.
"""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any, Callable

from ..._core.files import read_text
from ..attachment import Cuda

Original = Callable[..., Any]


def apply(cuda: Cuda) -> None:
    """Where cudart gives no version, supply the one that discovery found."""
    session, config = cuda.session, sys.modules["numba.core.config"]
    asking: list[ModuleType] = []

    def supplied() -> Any:
        session.mended("runtime-version", "the toolkit's version is supplied in place of cudart's")
        return cuda.plan().version("cudart") or cuda.plan().version("nvvm") or (0, 0)

    def get_version(original: Original, runtime: Any) -> Any:
        try:
            version = original(runtime)
        except Exception:
            if config.DISABLE_CUDA or not cuda.plan().version("nvvm"):
                raise
            return supplied()
        return version if version[0] else supplied()

    def get_local_version(original: Original) -> Any:
        try:
            return original()
        except (RuntimeError, OSError):
            if not asking:
                raise  # other callers get the truth
            major, minor = supplied()
            return 0, 1000 * major + 10 * minor

    def patch_bindings(module: ModuleType) -> None:
        session.patches.wrap(module, "getLocalRuntimeVersion", get_local_version)

    # Recent numba-cuda asks as it is imported, even for the simulator.
    if "getLocalRuntimeVersion" in read_text(cuda.target.folder, "debuginfo.py") and not cuda.late:
        session.after("cuda.bindings.runtime", patch_bindings)
        session.before("numba.cuda.debuginfo", asking.append)
        session.hook.watch("numba.cuda.debuginfo", "finally", lambda module: asking.clear())
    if not cuda.target.needs_nvrtc and not config.ENABLE_CUDASIM:  # those ask no cudart
        session.after(
            "numba.cuda.cudadrv.runtime",
            lambda module: session.patches.wrap(module.Runtime, "get_version", get_version),
        )
