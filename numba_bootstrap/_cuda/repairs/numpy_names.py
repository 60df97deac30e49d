"""Lets numba-cuda load on a recent NumPy. https://github.com/NVIDIA/numba-cuda/issues/907"""

from __future__ import annotations

import itertools
import linecache
import re
from types import FrameType
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original, caller
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

REMOVED_NAMES = Fault("numpy-names", fixed_by=FixedBy.IMPORT,
    effect="numba-cuda does not work with this NumPy",
    cause="numba-cuda overloads functions that NumPy has removed.",
    fix="lends NumPy the names: only Numba sees them, and only while it loads",
    errors=("module 'numpy' has no attribute 'row_stack'",
            "module 'numpy' has no attribute 'trapz'"))  # fmt: skip


def _row_stack_is_gone(cuda: Cuda) -> bool | None:
    """Every published numba-cuda asks for that one. Whatever else is asked for, an error shows."""
    gone = cuda.version("numpy") >= (2, 5)
    return (gone and cuda.target.is_published and cuda.target.has(traits.ASKS_ROW_STACK)) or None


REPAIR = Repair(REMOVED_NAMES, where=has(traits.OVERLOADS_NUMPY), needed=_row_stack_is_gone)


@REPAIR.wraps("numpy", "__getattr__", during=".np.*")
def _lend(cuda: Cuda, original: Original, attr: str) -> Any:
    try:
        return original()
    except AttributeError:
        if not cuda.owns(caller()) or not _takes_for_granted(caller(), attr):
            raise
    cuda.applied(REPAIR, "removed NumPy names are back while Numba loads")
    return lambda: None


def _takes_for_granted(frame: FrameType, name: str) -> bool:
    """Whether this is as in `overload(np.NAME)`. Code that is ready for a miss gets the truth."""
    lines = linecache.getlines(frame.f_code.co_filename, frame.f_globals)[: frame.f_lineno]
    statement = "".join(lines[-2:]).rstrip()
    is_argument = re.search(rf"\(\s*\w+\.{name}\b.*$", statement) is not None
    indented = itertools.takewhile(lambda line: line[0].isspace(), reversed(lines))
    block = lines[-len(list(indented)) - 1 :]
    return is_argument and not any(line.strip() == "try:" for line in block)
