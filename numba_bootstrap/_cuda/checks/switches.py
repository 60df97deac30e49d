"""Numba's own off switches."""

from typing import Iterator

from ..._core.findings import Fault, Finding, Level
from ..._runtime.backend import Context

SWITCHED_OFF = Fault("switched-off", level=Level.WARNING,
    cause="A variable keeps Numba off the GPU.",
    cure="unset NUMBA_DISABLE_CUDA and NUMBA_ENABLE_CUDASIM",
    errors=("CUDA is disabled due to setting NUMBA_DISABLE_CUDA=1",))  # fmt: skip


def check(context: Context) -> Iterator[Finding]:
    """Each one that is set."""
    for name in ("NUMBA_DISABLE_CUDA", "NUMBA_ENABLE_CUDASIM"):
        value = context.host.get(name)
        if value not in ("", "0"):
            yield SWITCHED_OFF.seen(f"{name}={value} keeps Numba off the GPU.", fix=f"unset {name}")
