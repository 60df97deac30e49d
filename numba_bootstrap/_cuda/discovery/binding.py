"""The rules of the variable that sends Numba to the driver through cuda-python, not ctypes.

On Windows this module is on the import path.
"""

from __future__ import annotations

import os
import sys

from ..._core.host import Host

VARIABLE = "NUMBA_CUDA_USE_NVIDIA_BINDING"


def _source(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), encoding="utf-8") as file:
            return file.read()
    except (OSError, ValueError):
        return ""


def is_refused(host: Host) -> bool:
    """Whether the user has turned the binding off."""
    return host.get(VARIABLE).lower() in ("0", "false")


def is_default(folder: str) -> bool:
    """Whether the target in this folder turns the binding on unless it is refused."""
    return "_nvidia_binding_enabled_in_env" in _source(folder, "__init__.py")


def has_old_name(folder: str) -> bool:
    """Whether the target imports the binding as `cuda.cuda`, which cuda-python 13 has dropped."""
    return "from cuda import cuda" in _source(folder, "cudadrv/driver.py")


def is_installed(host: Host, folder: str) -> bool:
    """Whether the target can import its binding without our help."""
    if has_old_name(folder):
        return _has_module(host, "cuda", "cuda")
    lacks_core = "cuda.core" in _source(folder, "cudadrv/driver.py") and not host.locate(
        "cuda/core"
    )
    return _has_module(host, "cuda/bindings", "driver") and not lacks_core


def is_used(host: Host, folder: str) -> bool:
    """Whether the target will reach the driver through cuda-python."""
    if "USE_NV_BINDING" not in _source(folder, "cudadrv/driver.py"):
        return True  # it has no other way
    if is_default(folder):
        return not is_refused(host) and is_installed(host, folder)
    return host.get(VARIABLE) == "1"


def follow(config: object, value: str | None) -> None:
    """Keep `numba.config` in step. Once the target has loaded, its binding is fixed."""
    name = "CUDA_USE_NVIDIA_BINDING"
    if hasattr(config, name) and "numba.cuda.cudadrv.driver" not in sys.modules:
        setattr(config, name, int(value == "1"))


def _has_module(host: Host, package: str, name: str) -> bool:
    folders = (os.path.join(entry, *package.split("/")) for entry in host.path)
    return any(
        file.startswith(name + ".") and file.endswith((".py", ".pyd", ".so"))
        for folder in filter(os.path.isdir, folders)
        for file in os.listdir(folder)
    )
