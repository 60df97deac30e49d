"""Carries the import to workers that start afresh, in the data that their parent sends them first.

This module is on the import path.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._core.value import Original
    from .session import Session

# multiprocessing's, which concurrent.futures, torch and Dask use; and joblib's copies of it.
_SPAWNERS = ("multiprocessing.spawn", "loky.backend.spawn", "joblib.externals.loky.backend.spawn")

# A finder that finds nothing, but makes our import when a package that needs it is first sought.
# It stands alone: a program that uses no GPU loads none of ours, and the package may be absent.
WAITER = """\
import sys
class NumbaBootstrapAutoload:
    names = {"numba", "numba_cuda_mlir", "ast_canopy", "nemo"}
    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] in self.names:
            self.names = ()
            sys._numba_bootstrap_role = "helper"
            try:
                import numba_bootstrap
            except Exception:
                pass
            vars(sys).pop("_numba_bootstrap_role", None)
sys.meta_path.insert(0, NumbaBootstrapAutoload())
if NumbaBootstrapAutoload.names & sys.modules.keys():
    NumbaBootstrapAutoload().find_spec("numba")
"""


class _Parcel:
    """Unpickles as a run of WAITER. The worker's sys.path is not set by then, nor needed."""

    def __reduce__(self) -> tuple[Any, ...]:
        return exec, (WAITER, {})


def _add_parcel(original: Original, *args: Any, **kwargs: Any) -> Any:
    return {**original(*args, **kwargs), "numba_bootstrap": _Parcel()}


def cover(session: Session) -> None:
    """Add the parcel to what each kind of spawner sends."""
    for name in _SPAWNERS:
        session.wrap(name, "get_preparation_data", _add_parcel)
