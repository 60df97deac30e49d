"""The adapter for `numba.hip`. Its variables are set at import; its libraries load here."""

from __future__ import annotations

from types import ModuleType

from ..._core.host import Host
from ..._runtime.session import Session
from .. import backend as rocm


def attach(session: Session, host: Host, module: ModuleType, late: bool) -> None:
    """Load what the bindings will ask for, with the libraries that those need."""
    found, plan = rocm.decide(host)
    if not late and not host.locate("rocm_sdk"):  # AMD's wheels find their own
        session.record(rocm.preload(found, rocm.libraries(host, plan, "numba.hip")))
