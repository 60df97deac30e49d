"""`access violation reading 0x0000000000000001` on Windows; a segmentation fault on Linux.

Numba's ctypes driver prefers `NAME_v2` symbols. Driver 580 added two that take one more argument
than Numba passes. https://github.com/numba/numba/issues/10255
"""

from __future__ import annotations

from types import ModuleType
from typing import Any, Callable

from ..._core.files import read_text
from ..attachment import Cuda

_PLAIN = ("cuCtxGetDevice", "cuCtxSynchronize")


def apply(cuda: Cuda) -> None:
    """Look those functions up by their plain names."""

    def find_api(original: Callable[..., Any], driver: Any, name: str) -> Any:
        return getattr(driver.lib, name) if name in _PLAIN else original(driver, name)

    def patch(module: ModuleType) -> None:
        if not hasattr(module.Driver, "_find_api") or getattr(module, "USE_NV_BINDING", True):
            return
        if all(f'"{name}"' in read_text(module.__file__ or "") for name in _PLAIN):
            return  # mended upstream
        cuda.session.patches.wrap(module.Driver, "_find_api", find_api)
        for name in _PLAIN:
            vars(module.driver).pop(name, None)  # bound before a late import
        cuda.session.mended("driver-symbols", f"{' and '.join(_PLAIN)} avoid their _v2 namesakes")

    cuda.session.after("numba.cuda.cudadrv.driver", patch)
