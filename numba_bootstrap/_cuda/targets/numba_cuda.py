"""NVIDIA's numba-cuda, which takes the place of `numba.cuda` through a .pth file."""

import os

from ..._core.files import read_text
from ..._core.host import Host
from .. import REDIRECTOR
from ..discovery import target, traits

MODULE = "numba.cuda"


def installed(host: Host) -> str:
    """Its folder, where it should run. `python -S` asks for no .pth file, and so not for it."""
    redirector = host.locate(f"{REDIRECTOR}.py") if host.runs_pth_files else ""
    folder = host.package("numba_cuda/numba/cuda") if read_text(redirector) else ""
    if os.path.basename(os.path.dirname(redirector)).endswith("-packages"):
        return folder
    # On PYTHONPATH the built-in target runs by itself, so leave it where numba-cuda could not.
    release = traits.Release.installed(host, traits.NUMBA_CUDA, folder)
    needs_bindings = release.has(traits.PREFERS_BINDING)
    return "" if needs_bindings and not host.locate("cuda/bindings") else folder


def owns(folder: str) -> bool:
    """Whether the `numba.cuda` in this folder is numba-cuda's."""
    return "numba_cuda" in folder.split(os.sep)[-3:]


def read(host: Host, folder: str) -> target.Target:
    """What this copy does."""
    return target.read(host, folder, traits.NUMBA_CUDA)
