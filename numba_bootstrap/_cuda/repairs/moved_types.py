"""Lets a pinned numba-cuda run on a later Numba. https://github.com/rapidsai/cudf/issues/23081"""

import sys
from importlib import import_module

from ..._faults import Fault, FixedBy
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

MOVED_TYPES = Fault("moved-types", fixed_by=FixedBy.IMPORT,
    effect="numba-cuda does not work with this Numba",
    cause="Numba 0.66 moved types that numba-cuda 0.21 to 0.30.0 look for in their old place.",
    fix="puts them there too",
    errors=("module 'numba.cuda.types' has no attribute 'NPDatetime'",))  # fmt: skip

_NAMES = ("NPDatetime", "NPTimedelta", "_NPDatetimeBase")
_OLD, _NEW = "numba.core.types.scalars", "numba.np.types.datetime"


def _have_moved(cuda: Cuda) -> bool:
    if _OLD not in sys.modules:
        return cuda.target.numba >= (0, 66)
    return not hasattr(sys.modules[_OLD], _NAMES[0])


REPAIR = Repair(MOVED_TYPES, where=has(traits.SEEKS_OLD_TYPES), needed=_have_moved)


@REPAIR.before()
def _put_back(cuda: Cuda) -> None:
    """numba-cuda takes Numba's `scalars` for its own, and reads it at each compile too."""
    if _have_moved(cuda):
        types = {name: getattr(import_module(_NEW), name) for name in _NAMES}
        for name in types:
            cuda.session.patches.set(sys.modules[_OLD], name, types[name])
        cuda.applied(REPAIR, "Numba's types for dates are in their old place too")
