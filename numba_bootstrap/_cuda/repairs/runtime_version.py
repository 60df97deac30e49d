"""Supplies the version of cudart, which is all that Numba wants of it."""

from __future__ import annotations

from types import ModuleType
from typing import Any

from ..._core.files import read_text
from ..._core.findings import Fault, Mender
from ..._core.value import Original
from ..attachment import Cuda
from ..discovery.kinds import Kind

NO_RUNTIME = Fault("runtime-version", mender=Mender.IMPORT,
    cause="cudart is missing, or is silent without a driver.",
    cure="supplies the toolkit's version",
    errors=("No supported GPU compute capabilities found", 'Failure finding "libcudart.so',
            "libcudart.so: cannot open shared object file"))  # fmt: skip


def apply(cuda: Cuda) -> None:
    """Where cudart gives no version, supply the one that discovery found."""
    session = cuda.session
    asking: list[ModuleType] = []

    def supplied() -> Any:
        session.mended(NO_RUNTIME, "the toolkit's version is supplied in place of cudart's")
        return cuda.plan().version(Kind.CUDART) or cuda.plan().version(Kind.NVVM) or (0, 0)

    def get_version(original: Original, runtime: Any) -> Any:
        try:
            version = original(runtime)
        except Exception:
            if cuda.config.DISABLE_CUDA or not cuda.plan().version(Kind.NVVM):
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

    # Recent numba-cuda asks as it is imported, even for the simulator.
    if "getLocalRuntimeVersion" in read_text(cuda.target.folder, "debuginfo.py") and not cuda.late:
        session.wrap("cuda.bindings.runtime", "getLocalRuntimeVersion", get_local_version)
        session.before(cuda.module("debuginfo"), asking.append)
        session.hook.watch(cuda.module("debuginfo"), "finally", lambda module: asking.clear())
    if not cuda.target.needs_nvrtc and not cuda.config.ENABLE_CUDASIM:  # those ask no cudart
        cuda.wrap("cudadrv.runtime", "Runtime.get_version", get_version)
