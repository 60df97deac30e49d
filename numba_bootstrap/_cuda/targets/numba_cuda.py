"""NVIDIA's numba-cuda, which takes the place of `numba.cuda` through a .pth file."""

import os

from ..._core.files import read_text
from ..._core.host import Host
from .. import REDIRECTOR, is_redirected
from ..discovery import target, traits

MODULE = "numba.cuda"


def installed(host: Host) -> str:
    """Its folder, where it should run."""
    redirector = host.locate(f"{REDIRECTOR}.py") if is_redirected(host) else ""
    return host.package("numba_cuda/numba/cuda") if read_text(redirector) else ""


def owns(folder: str) -> bool:
    """Whether the `numba.cuda` in this folder is numba-cuda's."""
    return "numba_cuda" in folder.split(os.sep)[-3:]


def read(host: Host, folder: str) -> target.Target:
    """What this copy does."""
    return target.read(host, folder, traits.NUMBA_CUDA)
