"""Lets a pinned numba-cuda run on a later Numba. https://github.com/rapidsai/cudf/issues/23081"""

from __future__ import annotations

import sys

from ..._core.files import read_text
from ..._core.findings import Fault, Mender
from ..attachment import Cuda

MOVED_TYPES = Fault("moved-types", mender=Mender.IMPORT,
    cause="Numba 0.66 moved types that numba-cuda 0.21 to 0.30.0 look for in their old place.",
    cure="puts them there too",
    errors=("module 'numba.cuda.types' has no attribute 'NPDatetime'",))  # fmt: skip

_NAMES = ("NPDatetime", "NPTimedelta", "_NPDatetimeBase")


def apply(cuda: Cuda) -> None:
    """numba-cuda takes Numba's `scalars` for its own, and reads it at each compile too."""
    old, new = map(sys.modules.get, ("numba.core.types.scalars", "numba.np.types.datetime"))
    source = read_text(cuda.target.folder, "types/__init__.py")
    if old is None or new is None or not source or "numba.np.types" in source:
        return
    for name in _NAMES:
        if hasattr(new, name) and not hasattr(old, name):
            cuda.session.patches.set(old, name, getattr(new, name))
            cuda.session.mended(MOVED_TYPES, "Numba's types for dates are in their old place too")
