"""The operating system, and what is special about WSL."""

from __future__ import annotations

import os
import platform
from typing import Iterator

from ..._core.findings import Finding
from ..._doctor.context import Context
from ..discovery.layouts import WSL_DRIVER_FOLDER


def check(context: Context) -> Iterator[Finding]:
    """The first line of the report; then WSL's own troubles, and Numba's own off switches."""
    host = context.host
    name = f"{platform.system()} {platform.release()} {host.machine}{' in WSL' * host.wsl}"
    yield Finding("ok", "system", f"{name}, Python {platform.python_version()}: {host.prefix}")
    if host.wsl and not os.path.exists(host.system("/dev/dxg")):
        text = "There is no /dev/dxg: this is WSL 1, or Windows' driver is too old for WSL."
        fix = "in Windows, run `wsl --set-version DISTRIBUTION 2`, and update NVIDIA's driver there"
        yield Finding("fault", "wsl-no-gpu", text, fix=fix)
    smi = os.path.join(host.system(WSL_DRIVER_FOLDER), "nvidia-smi")
    if host.wsl and os.path.exists(smi) and not host.which("nvidia-smi"):
        text = "`nvidia-smi` is not on PATH; WSL keeps it with the driver. Install no Linux driver."
        yield Finding("note", "wsl-path", text, smi, f"add {WSL_DRIVER_FOLDER} to PATH")
    for variable in ("NUMBA_DISABLE_CUDA", "NUMBA_ENABLE_CUDASIM"):
        if host.get(variable) not in ("", "0"):
            text = f"{variable}={host.get(variable)} keeps Numba off the GPU."
            yield Finding("warning", "switched-off", text, fix=f"unset {variable}")
