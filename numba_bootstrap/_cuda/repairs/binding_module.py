"""Gives Numba a binding that imports. https://github.com/NVIDIA-NeMo/NeMo/issues/14915"""

import sys
from importlib import import_module

from ..._faults import Fault, FixedBy
from ..._faults.settings import invalid_setting
from ..._runtime.repair import Repair
from ..discovery import binding, traits
from ..discovery.binding import VARIABLE as BINDING
from ..loaded_target import Cuda, has

BINDING_MODULE = Fault("binding-module", fixed_by=FixedBy.IMPORT,
    cause="cuda-python 13 has renamed the module, or numba-cuda defaults to a binding that it"
    " lacks.",
    fix="gives the module its old name too; with no cuda-python, lets Numba use ctypes",
    errors=("cannot import name 'cuda' from 'cuda'", "CUDA bindings not found"))  # fmt: skip


def _lacks_binding(cuda: Cuda) -> bool:
    wanted = cuda.target.has(traits.PREFERS_BINDING) and not binding.is_refused(cuda.host)
    return bool(wanted) and not cuda.target.uses_bindings and not cuda.late


def _lacks_old_name(cuda: Cuda) -> bool:
    wanted = getattr(cuda.config, "CUDA_USE_NVIDIA_BINDING", cuda.target.uses_bindings)
    return bool(wanted) and not cuda.late and not cuda.can_import("cuda.cuda")


CTYPES = Repair(BINDING_MODULE, where=has(traits.HAS_CTYPES), needed=_lacks_binding)
OLD_NAME = Repair(BINDING_MODULE, where=has(traits.OLD_BINDING_NAME), needed=_lacks_old_name)


@CTYPES.before()
def _use_ctypes(cuda: Cuda) -> None:
    if not _lacks_binding(cuda):
        return
    if cuda.host.get(BINDING):
        cuda.session.record([invalid_setting(cuda.host, BINDING, "cuda-python is not installed")])
    cuda.session.variables.follow(BINDING, binding.follow)
    cuda.session.variables.set(BINDING, "0")
    cuda.applied(CTYPES, "with no cuda-python, numba-cuda uses ctypes")


@OLD_NAME.before()
def _give_old_name(cuda: Cuda) -> None:
    if not _lacks_old_name(cuda):
        return
    session = cuda.session
    try:
        bindings = import_module("cuda.bindings.driver")
    except ImportError as error:
        session.patches.change(cuda.config, "CUDA_USE_NVIDIA_BINDING", 0)
        session.variables.ignore(BINDING)
        why = f"cuda-python does not load ({error})"
        session.record([invalid_setting(cuda.host, BINDING, why)])
        cuda.applied(OLD_NAME, "with no cuda-python, Numba uses ctypes")
        return
    session.patches.set(sys.modules["cuda"], "cuda", bindings)
    cuda.applied(OLD_NAME, "cuda.bindings.driver answers to its old name, cuda.cuda")
