"""NVIDIA's GPUs. This file is on the import path: it has what the import line itself needs."""

from __future__ import annotations

import sys

from .._core.host import Host
from .._runtime.attachment import Attachment
from .._runtime.repair import repairs_in
from .._runtime.session import Session
from .._runtime.watchlist import TARGETS


def has_device(host: Host) -> bool:
    """Whether the system shows an NVIDIA GPU, with or without a usable driver library."""
    marks = ("/dev/nvidiactl", "/proc/driver/nvidia", "/dev/nvmap", "/usr/lib/wsl/lib/libcuda.so.1")
    return not host.windows and any(map(host.has, marks))


def has_libraries(host: Host) -> bool:
    """Whether CUDA seems installed. DTK's compatibility layer has no `nvvm`, and is not CUDA."""
    return host.has("/usr/local/cuda/nvvm") or bool(host.locate("nvidia"))


def switches(host: Host) -> dict[str, bool]:
    """For each variable that keeps Numba off the GPU, whether it is on."""
    return {
        name: _is_on(host.environ.get(name, ""))
        for name in ("NUMBA_DISABLE_CUDA", "NUMBA_ENABLE_CUDASIM")
    }


def _is_on(value: str) -> bool:
    """Numba reads a number. Anything else, even "true", leaves the switch off."""
    try:
        return bool(int(value))
    except ValueError:
        return False


def prepare(session: Session, host: Host) -> None:
    """Start the two repairs that must act before any target loads."""

    def redirect(module: str) -> None:
        Attachment(session, Host.current(), module).apply(*repairs_in("_cuda.repairs.redirector"))

    for row in TARGETS:
        if row.redirector and row.redirector not in sys.modules:
            session.hook.finding[row.module] = lambda module: session.guard(redirect, module)
    if host.windows:
        from .repairs import windows_binding

        windows_binding.prefer(session, host)
