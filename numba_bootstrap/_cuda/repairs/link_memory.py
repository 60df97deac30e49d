"""Takes over the driver's link from a cuda-core that corrupts memory in it.

It frees the link's options while the driver still writes to them:
https://github.com/NVIDIA/cuda-python/pull/2320
"""

import sys
from typing import Any

from ..._core.versions import numbers
from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.patches import Patches
from ..._runtime.repair import Repair
from ..loaded_target import Cuda

FREED_OPTIONS = Fault("link-memory", fixed_by=FixedBy.IMPORT,
    effect="Numba crashes at random as it links a kernel",
    cause="Without nvJitLink, cuda-core 0.7.0 to 1.1.0 corrupts memory as it links a kernel, so "
    "that Python crashes at random.",
    fix="calls the driver's linker itself")  # fmt: skip


def _frees_options() -> bool:
    return (0, 7) <= numbers(sys.modules["cuda.core"].__version__) < (1, 1, 1)


REPAIR = Repair(
    FREED_OPTIONS,
    where=lambda cuda: cuda.target.uses_nvjitlink,
    needed=lambda cuda: _frees_options() and not cuda.plan_with(FREED_OPTIONS).nvjitlink,
    is_random=True,
)

_DRIVER = ".cudadrv.driver"
REPAIR.reads(_DRIVER, "Linker", "ObjectCode", "_have_nvjitlink")


@REPAIR.wraps(_DRIVER, "_Linker.complete")
def _complete(cuda: Cuda, original: Original) -> Any:
    module = cuda.loaded(_DRIVER)
    if not _frees_options() or module._have_nvjitlink():
        return original()
    from ..link.driver_linker import link

    theirs, patches = module.Linker, Patches()

    def ours(*inputs: Any, options: Any) -> Any:
        linked = cuda.session.guard(link, inputs, options, module.ObjectCode)
        return linked or theirs(*inputs, options=options)  # which words the error as it always has

    cuda.applied(REPAIR, "kernels are linked without cuda-core, which would corrupt memory")
    patches.set(module, "Linker", ours)
    try:
        return original()
    finally:
        patches.undo()
