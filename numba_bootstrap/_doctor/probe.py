"""The child process in which `doctor` touches the driver and Numba: `probe driver|numba`."""

from __future__ import annotations

import ctypes
import sys
import traceback
import warnings
from importlib import import_module
from typing import Any

from .. import _backends as _backend
from .._core.child import emit
from .._core.host import Host
from .._cuda.discovery import driver, target
from .._runtime import session as _session


def _driver_path(host: Host) -> str:
    return driver.find(host, target.read(host, target.expected_folder(host)).uses_bindings).path


def probe_driver(host: Host) -> None:
    """Two events: what the driver says unstarted, and the result of cuInit."""
    answer = driver.ask(host, _driver_path(host))
    emit(answer=answer)
    emit(code=ctypes.CDLL(answer.path).cuInit(0) if answer.path and not answer.error else None)


def _identity(x: Any) -> None:
    x[0] = x[1]


def probe_numba(host: Host) -> None:
    """One event: whether Numba's GPU target imports and compiles, and the repairs that it took."""
    event: dict[str, Any] = {"error": ""}
    try:
        numba = import_module("numba")
        if _backend.wants_rocm(host):
            for name in _backend.rocm_targets(host):
                import_module(name)
        elif not (numba.config.ENABLE_CUDASIM or numba.config.DISABLE_CUDA):
            cuda = import_module("numba.cuda")
            library = vars(cuda.cudadrv.driver.driver).get("lib")
            count = ctypes.byref(ctypes.c_int())
            event["initialised"] = bool(library) and library["cuDeviceGetCount"](count) == 0
            cuda.compile_ptx(_identity, (numba.float32[:],), cc=(7, 5))
    except Exception as error:
        event["error"] = traceback.format_exception_only(type(error), error)[-1].strip()
    session = _session.current()
    found = [finding[:-1] for finding in session.findings.values()] if session else []
    emit(**event, repairs=session.repairs if session else {}, findings=found)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    {"driver": probe_driver, "numba": probe_numba}[sys.argv[1]](Host.current())
