"""Restores `min` and `max` in numba-hip's kernels."""

from ..._runtime import min_max
from ..._runtime.repair import Repair
from ..loaded_target import Rocm
from ..target import LACKS_STAR_ARGS


def _cannot_call_them(rocm: Rocm) -> bool:
    return bool(rocm.target.has(LACKS_STAR_ARGS)) and rocm.plan.facts.numba_release >= (0, 66)


REPAIR = Repair(min_max.FAULT, where=_cannot_call_them)
_REGISTRIES = ".typing_lowering.registries"
REPAIR.reads(_REGISTRIES, "typing_registry", "impl_registry")


@REPAIR.when_ready
def _register(rocm: Rocm) -> None:
    own = rocm.loaded(_REGISTRIES)
    min_max.restore(rocm, REPAIR, own.typing_registry, own.impl_registry, "hip")
