"""The CUDA backend. What only the commands need is imported when they ask for it."""

from __future__ import annotations

import ctypes
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any, Iterator, Sequence

from .._core import log
from .._core.findings import Finding
from .._core.host import Host
from .._runtime.session import Attachment, Session
from . import has_device
from .attachment import Cuda, Decision, decide, gather
from .discovery import driver, gpus, inventory
from .discovery.target import Target
from .discovery.toolkit import Scanner
from .plan import driver_faults
from .repairs import (
    architectures,
    binding_module,
    driver_library,
    driver_symbols,
    explanations,
    library_search,
    min_max,
    numpy_names,
    ptx_version,
    runtime_version,
)
from .targets import built_in, numba_cuda

if TYPE_CHECKING:
    from .._core.report import Description
    from .._runtime.backend import Check, Exports, Heard

_TARGETS = (numba_cuda, built_in)
# In the order in which they apply. The simulator needs only those that let the target import.
_IMPORT_REPAIRS = (numpy_names, binding_module, runtime_version)
_REPAIRS = (
    *_IMPORT_REPAIRS,
    driver_library,
    driver_symbols,
    library_search,
    architectures,
    ptx_version,
    min_max,
    explanations,
)


def checks() -> Sequence[Check]:
    """What only `doctor` looks at."""
    from .checks import builds, imports, profiler, wsl

    return (wsl.check, imports.check, builds.check, profiler.check)


def attach(to: Attachment, module: Any) -> Cuda:
    """Put the repairs in place for the target that this module is."""
    folder = os.path.dirname(module.__file__ or "")
    kind = next(kind for kind in _TARGETS if kind.owns(folder))
    cuda = Cuda(to, kind.read(to.host, folder))
    log.debug("target: %s", cuda.target)
    if not cuda.target.recognised:
        return cuda
    config = sys.modules["numba.core.config"]
    real = not config.ENABLE_CUDASIM
    if real and not config.DISABLE_CUDA:
        settings = inventory.from_settings(to.host, Scanner(to.host))[1]
        to.session.record([*cuda.driver.findings, *settings])
    for repair in _REPAIRS if real else _IMPORT_REPAIRS:
        to.session.guard(repair.apply, cuda)
    if real and cuda.loaded_nvvm():
        cuda.decision()  # no search will come that would make us look, and warn
    return cuda


def _expected_target(host: Host) -> Target:
    """The target that `numba.cuda` would be."""
    kind = next((kind for kind in _TARGETS if kind.installed(host)), built_in)
    target: Target = kind.read(host, kind.installed(host))
    return target


def _decision(
    session: Session | None, host: Host, heard: Heard | None = None
) -> tuple[Decision, driver.DriverFile]:
    """The decision in force, or the one that will be made when the target loads."""
    cuda = session.attached.get(built_in.MODULE) if session else None
    decision = cuda.informed() if isinstance(cuda, Cuda) else None
    if isinstance(cuda, Cuda) and decision:
        return decision, cuda.driver
    target = cuda.target if isinstance(cuda, Cuda) else _expected_target(host)
    file = driver.find(host, versioned_first=target.uses_bindings)
    if heard is None:
        file = driver.settled(host, file, target.uses_bindings)
        answer = gpus.completed(host, gpus.ask(file.path))
    elif "driver" in heard.answers:
        answer = gpus.from_json(heard.answers["driver"])
    else:
        answer = gpus.Driver()
    return decide(host, gather(host, target, answer, bool(session and session.strict))), file


def describe(session: Session | None, host: Host, heard: Heard | None) -> Description:
    """What is installed and chosen."""
    from . import description

    return description.of(*_decision(session, host, heard), heard, session)


def exports(session: Session | None, host: Host, build: bool) -> Exports:
    """The variables that lead other programs to the same choice."""
    from . import variables

    return variables.of(*_decision(session, host), build)


def has_driver(host: Host) -> bool:
    """Whether there may be a driver to probe."""
    return has_device(host) or bool(driver.find(host).path)


def probe_driver(host: Host) -> Iterator[dict[str, Any]]:
    """What the driver says unstarted, the result of cuInit, and what it says after that."""
    versioned_first = _expected_target(host).uses_bindings
    path = driver.settled(host, driver.find(host, versioned_first), versioned_first).path
    answer = gpus.ask(path)
    yield {"driver": answer}
    if path and not answer.error:
        yield {"driver": gpus.completed(host, answer)}
        yield {"cuInit": ctypes.CDLL(path).cuInit(0)}
        yield {"driver": gpus.completed(host, gpus.ask(path))}


def _identity(x: Any) -> None:
    x[0] = x[1]


def probe_target(host: Host) -> Iterator[Finding]:
    """Import the target, see that nothing has started the driver yet, and compile."""
    numba = import_module("numba")
    if numba.config.ENABLE_CUDASIM or numba.config.DISABLE_CUDA:
        return
    cuda = import_module("numba.cuda")
    library = vars(cuda.cudadrv.driver.driver).get("lib")
    if library and library["cuDeviceGetCount"](ctypes.byref(ctypes.c_int())) == 0:
        yield driver_faults.INITIALISED_EARLY.seen()
    cuda.compile_ptx(_identity, (numba.float32[:],), cc=(7, 5))
