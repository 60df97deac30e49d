"""Gives Numba a binding that imports. https://github.com/NVIDIA-NeMo/NeMo/issues/14915"""

import sys
from importlib import import_module
from importlib.util import find_spec

from ..._core.faults import invalid_setting
from ..._core.findings import Fault, Mender
from ..attachment import Cuda
from ..discovery import binding
from ..discovery.binding import VARIABLE as BINDING

BINDING_MODULE = Fault("binding-module", mender=Mender.IMPORT,
    cause="cuda-python 13 has renamed the module, or numba-cuda defaults to a binding that it"
    " lacks.",
    cure="gives the module its old name too; with no cuda-python, lets Numba use ctypes",
    errors=("cannot import name 'cuda' from 'cuda'", "CUDA bindings not found"))  # fmt: skip


def apply(cuda: Cuda) -> None:
    """Give the old name back; or, with no cuda-python at all, let Numba use ctypes."""
    session = cuda.session
    if cuda.late or binding.is_refused(cuda.host):
        return
    session.variables.follow(BINDING, binding.follow)
    if binding.is_default(cuda.target.folder) and not cuda.target.uses_bindings:
        if cuda.host.get(BINDING):
            session.record([invalid_setting(cuda.host, BINDING, "cuda-python is not installed")])
        session.variables.set(BINDING, "0")
        session.mended(BINDING_MODULE, "with no cuda-python, numba-cuda uses ctypes")
    if not getattr(cuda.config, "CUDA_USE_NVIDIA_BINDING", False):
        return
    if not binding.has_old_name(cuda.target.folder) or find_spec("cuda.cuda"):
        return
    try:
        bindings = import_module("cuda.bindings.driver")
    except ImportError as error:
        session.variables.set_aside(BINDING)
        why = f"cuda-python does not load ({error})"
        session.record([invalid_setting(cuda.host, BINDING, why)])
        return
    session.patches.set(sys.modules["cuda"], "cuda", bindings)
    session.mended(BINDING_MODULE, "cuda.bindings.driver answers to its old name, cuda.cuda")
