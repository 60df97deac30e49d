"""`compile_for`, for one of AMD's GPUs."""

from __future__ import annotations

import inspect
from typing import Any

from ..._core.errors import BootstrapError
from ..._core.host import Host
from ..._faults.rocm import NO_TARGET
from ..._report.compiled import Compiled
from ..._runtime.target import installed
from ..target import RocmTarget


def compile_for(kernel: Any, args: Any, architecture: str) -> Compiled:
    """Compile with the kernel's own target; a plain function, with the first that is installed."""
    targets: list[RocmTarget] = list(installed(Host.current(), "rocm"))
    if not targets:
        raise BootstrapError(f"{NO_TARGET.cause} Run `numba-bootstrap fix` on a machine with ROCm.")
    own = [target for target in targets if type(kernel).__module__.startswith(target.module)]
    if not (own or inspect.isfunction(kernel)):
        names = " or ".join(target.name for target in targets)
        raise TypeError(f"{kernel!r} is neither a function nor a kernel of {names}")
    return (own or targets)[0].compile(kernel, args, architecture)
