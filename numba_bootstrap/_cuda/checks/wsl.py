"""What is special about WSL."""

import os
from typing import Iterator

from ..._core.findings import Fault, Finding, Level
from ..._runtime.backend import Context
from ..discovery.layouts import WSL_DRIVER_FOLDER

SMI_HIDDEN = Fault("wsl-path", level=Level.NOTE,
    cause="`nvidia-smi` is not on PATH; WSL keeps it with the driver. Install no Linux driver.",
    fix=f"add {WSL_DRIVER_FOLDER} to PATH",
    errors=("nvidia-smi: command not found", "Command 'nvidia-smi' not found"))  # fmt: skip


def check(context: Context) -> Iterator[Finding]:
    """The driver's tool."""
    host = context.host
    if not host.wsl:
        return
    smi = os.path.join(host.system(WSL_DRIVER_FOLDER), "nvidia-smi")
    if os.path.exists(smi) and not host.which("nvidia-smi"):
        yield SMI_HIDDEN.seen(found=smi)
