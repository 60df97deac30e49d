"""Carries the import to workers that start afresh, in the data that their parent sends them first.

This module is on the import path.
"""

from __future__ import annotations

import sys

from .attachment import Attachment
from .repair import Repair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .calls import Original

REPAIR = Repair("workers", is_routine=True)
# multiprocessing's, which concurrent.futures, torch and Dask use; and joblib's copies of it.
SPAWNERS = ("multiprocessing.spawn", "loky.backend.spawn", "joblib.externals.loky.backend.spawn")

# A finder that finds nothing, but makes our import when a package that needs it is first sought.
# It stands alone: a program that uses no GPU loads none of ours, and the package may be absent.
# It lets go of Python's import lock meanwhile, for the reason that import_lock.py gives. By then
# Python has passed the place at which our hook goes into sys.meta_path, so it asks the hook itself.
WAITER = """\
import _imp, sys
class NumbaBootstrapAutoload:
    names, has_tried = {"numba", "numba_cuda_mlir", "ast_canopy", "nemo"}, False
    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] in self.names:
            self.has_tried or self.load()
            for finder in list(sys.meta_path):
                if type(finder).__module__.startswith("numba_bootstrap."):
                    return finder.find_spec(name, path, target)
    def load(self):
        depth = 0
        try:
            while True:
                _imp.release_lock()
                depth += 1
        except RuntimeError:
            pass
        try:
            if "numba_bootstrap" not in sys.modules:
                sys._numba_bootstrap_role = "helper"
            import numba_bootstrap
        except Exception:
            pass
        finally:
            vars(sys).pop("_numba_bootstrap_role", None)
            for _ in range(depth):
                _imp.acquire_lock()
        self.has_tried = True
sys.meta_path.insert(0, NumbaBootstrapAutoload())
if NumbaBootstrapAutoload.names & sys.modules.keys():
    NumbaBootstrapAutoload().load()
"""


class _Parcel:
    """Unpickles as a run of WAITER. The worker's sys.path is not set by then, nor needed."""

    def __reduce__(self) -> tuple[Any, ...]:
        return exec, (WAITER, {})


@REPAIR.wraps(".", "get_preparation_data")
def _add_parcel(to: Attachment, original: Original) -> Any:
    data = {**original(), "numba_bootstrap": _Parcel()}
    to.applied(REPAIR, "workers make the import too")
    return data


def has_autoload() -> bool:
    """Whether this Python has started with an autoload file, of any format."""
    return any(type(finder).__name__ == "NumbaBootstrapAutoload" for finder in sys.meta_path)
