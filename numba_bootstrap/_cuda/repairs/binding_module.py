"""`cannot import name 'cuda' from 'cuda'`, or `CUDA bindings not found`.

cuda-python 13 has dropped `cuda.cuda`, the old name of `cuda.bindings.driver`. And some versions of
numba-cuda turn the binding on by default without depending on it.
https://github.com/NVIDIA-NeMo/NeMo/issues/14915
"""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.util import find_spec

from ..._core.files import read_text
from ..._core.findings import invalid_setting
from ..attachment import Cuda
from ..discovery.target import BINDING, BINDING_BY_DEFAULT


def apply(cuda: Cuda) -> None:
    """Give the old name back; or, with no cuda-python at all, let Numba use ctypes."""
    session = cuda.session
    if cuda.late or cuda.host.get(BINDING).lower() in ("0", "false"):
        return
    by_default = BINDING_BY_DEFAULT in read_text(cuda.target.folder, "__init__.py")
    if by_default and not cuda.target.uses_bindings:
        if cuda.host.get(BINDING):
            session.record([invalid_setting(cuda.host, BINDING, "cuda-python is not installed")])
        session.variables.set(BINDING, "0")
        session.mended("binding-module", "with no cuda-python, numba-cuda uses ctypes")
    if not sys.modules["numba.core.config"].CUDA_USE_NVIDIA_BINDING:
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
