"""Gives an older numba-cuda the allocator that Numba once had for every target, as 0.20 does."""

from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda

NO_ALLOCATOR = Fault("allocator", fixed_by=FixedBy.IMPORT,
    cause="Numba 0.62 keeps its allocator for the CPU, and numba-cuda before 0.20 has none of its "
    "own for `np.empty`, `a.copy()` and the like.",
    fix="lets kernels use Numba's allocator again",
    errors=("Unknown attribute '_allocate' of type",))  # fmt: skip


def _has_lost_it(cuda: Cuda) -> bool:
    return bool(cuda.target.has(traits.BORROWS_ALLOCATOR)) and cuda.target.numba >= (0, 62)


REPAIR = Repair(NO_ALLOCATOR, where=_has_lost_it)
REPAIR.reads("numba.np.arrayobj", "intrin_alloc")


@REPAIR.when_ready
def _lend(cuda: Cuda) -> None:
    from numba.core import extending, types

    allocate = cuda.loaded("numba.np.arrayobj").intrin_alloc
    in_force = [True]  # Numba's registries cannot forget, so the overload declines instead

    def overload(cls: Any, size: Any, alignment: Any) -> Any:
        if not in_force:
            return None
        cuda.applied(REPAIR, "kernels allocate arrays with Numba's allocator")
        return lambda cls, size, alignment: allocate(size, alignment)

    extending.overload_classmethod(types.Array, "_allocate", target="cuda", strict=False)(overload)
    cuda.session.patches.on_undo(in_force.clear)
