"""On Windows, Numba is to reach the driver through cuda-python wherever it can.

NVIDIA's binding asks the driver for each function by version, so it cannot pick a symbol with
another signature, and a child process without our import inherits that protection.
This module is on the import path.
"""

from __future__ import annotations

import os

from ..._core.host import Host
from ..._runtime.session import Session

_BINDING = "NUMBA_CUDA_USE_NVIDIA_BINDING"


def apply(session: Session, host: Host) -> None:
    """Set the variable where it is unset, and where Numba can obey it without our help."""
    if _BINDING not in host.environ and _can_use_binding(host):
        session.variables.set(_BINDING, "1")


def _can_use_binding(host: Host) -> bool:
    folder = host.package("numba_cuda/numba/cuda") or host.package("numba/cuda")
    driver = os.path.join(folder, "cudadrv", "driver.py")
    if not folder or not os.path.isfile(driver):
        return False
    with open(driver, encoding="utf-8") as file:
        source = file.read()
    if "from cuda import cuda" in source:
        return _has_module(host, "cuda", "cuda")
    needs_core = "cuda.core" in source and not host.locate("cuda/core")
    return _has_module(host, "cuda/bindings", "driver") and not needs_core


def _has_module(host: Host, package: str, name: str) -> bool:
    folders = (os.path.join(entry, *package.split("/")) for entry in host.path)
    return any(
        file.startswith(name + ".") and file.endswith((".py", ".pyd"))
        for folder in filter(os.path.isdir, folders)
        for file in os.listdir(folder)
    )
