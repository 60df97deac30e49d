"""Lets numba-cuda load on a recent NumPy. https://github.com/NVIDIA/numba-cuda/issues/907"""

from __future__ import annotations

import re
import sys
import warnings
from types import ModuleType

from ..._core.files import read_text
from ..._core.findings import Fault, Mender
from ..._runtime.patches import Patches
from ..attachment import Cuda

REMOVED_NAMES = Fault("numpy-names", mender=Mender.IMPORT,
    cause="numba-cuda overloads functions that NumPy has removed.",
    cure="lends NumPy the names: puts them back only while Numba loads",
    errors=("module 'numpy' has no attribute 'row_stack'",
            "module 'numpy' has no attribute 'trapz'"))  # fmt: skip


def apply(cuda: Cuda) -> None:
    """Lend NumPy the names that a module overloads, only while that module executes."""
    lent: dict[str, Patches] = {}

    def lend(module: ModuleType) -> None:
        numpy = sys.modules["numpy"]
        patches = lent[module.__name__] = Patches()
        for name in set(
            re.findall(r"overload\(np\.(\w+)\)", read_text((module.__file__ or "").rstrip("c")))
        ):
            if _is_removed(numpy, name):
                patches.set(numpy, name, lambda: None)
                cuda.session.mended(REMOVED_NAMES, "removed NumPy names are back while Numba loads")

    def take_back(module: ModuleType) -> None:
        lent.pop(module.__name__, Patches()).undo()

    cuda.session.before(cuda.module("np.*"), lend)
    cuda.session.hook.watch(cuda.module("np.*"), "finally", take_back)


def _is_removed(numpy: ModuleType, name: str) -> bool:
    if name in vars(numpy):
        return False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a name that is only deprecated comes with a warning
        return not hasattr(numpy, name)
