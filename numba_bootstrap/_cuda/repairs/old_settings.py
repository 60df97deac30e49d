"""Sets aside Numba's settings that cannot work here. https://github.com/numba/numba/issues/8977

A setting may come from a variable, or from an assignment to `numba.config` at any time. So each is
looked at as the target loads, and again where the target reads it.
"""

from __future__ import annotations

import os
from importlib.util import find_spec
from typing import Any

from ..._core.faults import INVALID_SETTING
from ..._core.files import read_text
from ..._core.findings import Fault, Mender
from ..._core.value import Original
from ..attachment import Cuda
from ..discovery import gpus

OLD_SETTING = Fault("old-setting", mender=Mender.IMPORT,
    cause="A setting left over from an old cure needs a package that is not installed.",
    cure="sets it aside with one warning, and fits the toolkit to the driver its own way",
    errors=("Minor version compatibility requires ptxcompiler and cubinlinker",
            "requires the pynvjitlink package", "Use CUDA_ENABLE_PYNVJITLINK for CUDA",
            "nvJitLink requires the NVIDIA CUDA bindings", "Failed to use memory manager from"),
)  # fmt: skip

_COMPATIBILITY, _PYNVJITLINK = "CUDA_ENABLE_MINOR_VERSION_COMPATIBILITY", "CUDA_ENABLE_PYNVJITLINK"
_READERS = (
    ("cudadrv.driver", "Linker.new"),
    ("cudadrv.driver", "_LinkerBase.new"),
    ("decorators", "jit"),
)


def apply(cuda: Cuda) -> None:
    """Leave alone whatever this target ignores, since that works stock."""
    session, target = cuda.session, cuda.target
    driver = read_text(target.folder, "cudadrv/driver.py")

    def value(name: str) -> Any:
        given = cuda.host.get(f"NUMBA_{name}").lower() in ("1", "true")
        return getattr(cuda.config, name, given)

    def set_aside(name: str, why: str, default: object = False) -> None:
        variable = f"NUMBA_{name}"
        if variable in os.environ:
            text, fix = f"{variable}={os.environ[variable]}", f"unset {variable}"
            session.variables.set_aside(variable)
        else:
            text, fix = f"numba.config.{name} = {value(name)!r}", "remove that assignment"
        session.patches.set(cuda.config, name, default)
        session.record([INVALID_SETTING.seen(f"{text}: {why}. It is set aside.", fix=fix)])
        session.mended(OLD_SETTING, "settings that cannot work here are set aside")

    def check_linkers() -> None:
        if value(_COMPATIBILITY) and f"config.{_COMPATIBILITY}" in driver:
            if not (_has("ptxcompiler") and _has("cubinlinker")):
                set_aside(_COMPATIBILITY, "ptxcompiler and cubinlinker are not installed")
            elif "for CUDA >= 12.0 MVC" in driver and gpus.ask(cuda.driver.path).cuda >= (12,):
                set_aside(_COMPATIBILITY, "it serves only drivers for CUDA 11")
        if value(_PYNVJITLINK) and f"config.{_PYNVJITLINK}" in driver and not _has("pynvjitlink"):
            set_aside(_PYNVJITLINK, "pynvjitlink is not installed")

    def checked(original: Original, /, *args: Any, **kwargs: Any) -> Any:
        session.guard(check_linkers)
        return original(*args, **kwargs)

    def ensure_memory_manager(original: Original) -> Any:
        name = cuda.config.CUDA_MEMORY_MANAGER
        if name != "default" and not _has(name):
            set_aside("CUDA_MEMORY_MANAGER", f"{name} is not installed", "default")
        return original()

    check_linkers()
    refused = "nvJitLink requires the NVIDIA CUDA bindings" in read_text(
        target.folder, "__init__.py"
    )
    if refused and value(_PYNVJITLINK) and not target.uses_bindings and not cuda.late:
        set_aside(_PYNVJITLINK, "it needs cuda-python")
    assigned = getattr(cuda.config, "CUDA_DRIVER", "")
    if assigned not in ("", "0", os.environ.get("NUMBA_CUDA_DRIVER")) and not os.path.isfile(
        assigned
    ):
        set_aside("CUDA_DRIVER", "that is no file", "")
    if f"config.{_COMPATIBILITY}" in driver or f"config.{_PYNVJITLINK}" in driver:
        for module, function in _READERS:
            cuda.wrap(module, function, checked)
    cuda.wrap("cudadrv.driver", "_ensure_memory_manager", ensure_memory_manager)


def _has(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ValueError:
        return bool(module)  # imported already, without a spec
    except ImportError:
        return False
