"""What is special about WSL."""

import os
from typing import Iterator

from ..._faults import Finding
from ..._faults.driver import SMI_HIDDEN
from ..._runtime.backend import Context
from ..discovery.layouts import WSL_DRIVER_FOLDER


def check(context: Context) -> Iterator[Finding]:
    """Note an `nvidia-smi` that is installed but not on PATH."""
    host = context.host
    if not host.wsl:
        return
    smi = os.path.join(host.system(WSL_DRIVER_FOLDER), "nvidia-smi")
    if os.path.exists(smi) and not host.which("nvidia-smi"):
        yield SMI_HIDDEN.seen(found=smi)
