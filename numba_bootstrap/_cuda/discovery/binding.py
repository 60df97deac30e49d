"""The rules of the variable that sends Numba to the driver through cuda-python, not ctypes.

On Windows this module is on the import path.
"""

from __future__ import annotations

import os
import sys

from ..._core.host import Host, boolean
from ..._core.listings import listdir
from ..._runtime.target import Target
from . import traits

VARIABLE = "NUMBA_CUDA_USE_NVIDIA_BINDING"


def is_refused(host: Host) -> bool:
    """Whether the user has turned the binding off."""
    return boolean(host.get(VARIABLE)) is False


def is_installed(host: Host, target: Target) -> bool:
    """Whether the target can import its binding without our help."""
    if target.has(traits.OLD_BINDING_NAME) is not False:
        return _has_module(host, "cuda", "cuda")
    lacks_core = target.has(traits.LINKS_BY_NVJITLINK) and not host.locate("cuda/core")
    return _has_module(host, "cuda/bindings", "driver") and not lacks_core


def is_used(host: Host, target: Target) -> bool:
    """Whether the target will reach the driver through cuda-python."""
    if not target.has(traits.HAS_CTYPES):
        return True
    if target.has(traits.PREFERS_BINDING):
        return not is_refused(host) and is_installed(host, target)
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
        for folder in folders
        for file in listdir(folder)
    )
