"""Avoids two `_v2` functions of the driver. https://github.com/numba/numba/issues/10255"""

from types import ModuleType
from typing import Any

from ..._core.files import read_text
from ..._core.findings import Fault, Mender
from ..._core.value import Original
from ..attachment import Cuda

V2_SYMBOLS = Fault("driver-symbols", mender=Mender.IMPORT,
    cause="Numba calls two `_v2` functions of driver 580 with too few arguments; Linux segfaults.",
    cure="calls the plain ones",
    errors=("access violation reading 0x0000000000000",))  # fmt: skip

_PLAIN = ("cuCtxGetDevice", "cuCtxSynchronize")


def apply(cuda: Cuda) -> None:
    """Look those functions up by their plain names."""

    def find_api(original: Original, driver: Any, name: str) -> Any:
        return getattr(driver.lib, name) if name in _PLAIN else original(driver, name)

    def patch(module: ModuleType) -> None:
        if not hasattr(module.Driver, "_find_api") or getattr(module, "USE_NV_BINDING", True):
            return
        if all(
            f'"{name}"' in read_text(cuda.target.folder, "cudadrv/driver.py") for name in _PLAIN
        ):
            return  # mended upstream
        cuda.session.patches.wrap(module.Driver, "_find_api", find_api)
        for name in _PLAIN:
            vars(module.driver).pop(name, None)  # bound before a late import
        cuda.session.mended(V2_SYMBOLS, f"{' and '.join(_PLAIN)} avoid their _v2 namesakes")

    cuda.session.after(cuda.module("cudadrv.driver"), patch)
