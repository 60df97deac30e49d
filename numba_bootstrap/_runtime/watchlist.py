"""The table of GPU targets, and that of the other packages that we repair.

This module is on the import path. A row has only what is needed before a target's file is loaded.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._core.host import Host

# From a command to its child processes: the name of the one target that it is about.
ONLY = "_NUMBA_BOOTSTRAP_ONLY"


class Row:
    """One target. Importing `module` wakes it, and `kind` names its class.

    It is installed in `folder`, by default that of the module, if that holds the file `mark`.
    A `redirector` is the module by which its .pth file takes another target's module over.
    """

    def __init__(
        self,
        name: str,
        module: str,
        kind: str,
        folder: str = "",
        mark: str = "",
        redirector: str = "",
    ) -> None:
        self.name, self.module, self.kind = name, module, kind
        self.backend = kind.partition(".")[0].lstrip("_")
        self.package, *self._below = folder.split("/") if folder else module.split(".")
        self.mark, self.redirector = mark, redirector

    def locate(self, host: Host) -> str:
        """Its folder; empty where it is not installed."""
        root = host.package(self.package)
        folder = os.path.join(root, *self._below)
        is_there = root and (not self.mark or os.path.isfile(os.path.join(folder, self.mark)))
        return folder if is_there else ""


# Of those with one module, the first that is installed runs.
TARGETS = (
    Row("numba-cuda", "numba.cuda", "_cuda.targets.numba_cuda.NumbaCuda",
        folder="numba_cuda/numba/cuda", mark="__init__.py", redirector="_numba_cuda_redirector"),
    Row("built-in", "numba.cuda", "_cuda.targets.built_in.BuiltIn"),
    Row("numba-cuda-mlir", "numba_cuda_mlir.numba_cuda", "_cuda.targets.mlir.Mlir",
        mark="__init__.py"),
    # Later versions of Numba keep a `numba.roc` that only says that it is gone.
    Row("numba.roc", "numba.roc", "_rocm.targets.roc.Roc", mark="hsadrv/driver.py"),
    Row("numba.hip", "numba.hip", "_rocm.targets.hip.Hip", mark="__init__.py"),
)  # fmt: skip
# Each module, and its repair in `_neighbours`.
NEIGHBOURS = {
    "ast_canopy": "numbast_parser.REPAIR",
    "nemo.core.utils.numba_utils": "nemo_precision.OUR_VARIABLE",
    "nemo.collections.asr.parts.numba.rnnt_loss.rnnt_pytorch": "nemo_precision.UPCAST",
}
# They start workers: multiprocessing's, which concurrent.futures, torch and Dask use, and joblib's.
SPAWNERS = ("multiprocessing.spawn", "loky.backend.spawn", "joblib.externals.loky.backend.spawn")


def target_modules(backend: str = "") -> list[str]:
    """The modules that wake the targets of one backend, or of all."""
    return list(dict.fromkeys(row.module for row in TARGETS if backend in ("", row.backend)))


def find(name: str) -> Any:
    """Load what a table names as FILE.NAME."""
    file, _, last = name.rpartition(".")
    return getattr(load(file), last)


def load(file: str) -> Any:
    """Import one of our modules by the name that a table gives it."""
    return __import__(f"numba_bootstrap.{file}", fromlist=["__name__"])
