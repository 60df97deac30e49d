"""`cannot import name 'cuda' from 'cuda'`, with NUMBA_CUDA_USE_NVIDIA_BINDING=1.

cuda-python 13 has dropped `cuda.cuda`, the old name of `cuda.bindings.driver`.
https://github.com/NVIDIA-NeMo/NeMo/issues/14915
"""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.util import find_spec

from .._discovery.files import read_text
from .._discovery.target import BINDING
from .._finding import invalid_setting
from .._targets.cuda import Cuda


def apply(cuda: Cuda) -> None:
    """Give the old name back; or, with no cuda-python at all, let Numba use ctypes."""
    session = cuda.session
    if cuda.late or not sys.modules["numba.core.config"].CUDA_USE_NVIDIA_BINDING:
        return
    if "from cuda import cuda" not in read_text(cuda.target.folder, "cudadrv/driver.py"):
        return
    if find_spec("cuda.cuda"):
        return
    try:
        bindings = import_module("cuda.bindings.driver")
    except ImportError as error:
        session.variables.set_aside(BINDING)
        session.record(
            [invalid_setting(cuda.host, BINDING, f"cuda-python does not load ({error})")]
        )
        return
    session.patches.set(sys.modules["cuda"], "cuda", bindings)
    session.mended("binding-module", "cuda.bindings.driver answers to its old name, cuda.cuda")
