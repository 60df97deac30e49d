"""Keeps the cache of a function that has `cache=True` for both the CPU and the GPU.

The two share one index, with a stamp of the source file. Numba 0.68 makes that from the file's
text, and numba-cuda from its time, so each takes the other's index for stale and overwrites it.
The kernel takes Numba's stamp only where the index has it, so every other cache stays as it is.
"""

import sys
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda

TWO_STAMPS = Fault("shared-cache", fixed_by=FixedBy.IMPORT,
    cause="From Numba 0.68, a function that is cached for both the CPU and numba-cuda is compiled "
    "again in every process.",
    fix="lets the two share its cache")  # fmt: skip

REPAIR = Repair(
    TWO_STAMPS,
    where=lambda cuda: cuda.target.numba >= (0, 68) and cuda.target.has(traits.STAMPS_CACHE),
)


@REPAIR.wraps(".core.caching", "Cache._load_overload")
def _take_numbas_stamp(cuda: Cuda, original: Original, self: Any) -> Any:
    kernel, numbas = original(), sys.modules.get("numba.core.caching")
    if kernel is not None or numbas is None:
        return kernel
    ours, theirs = self._cache_file, numbas.FunctionCache(self._py_func)._cache_file
    # Once the file has been edited, its text is no longer what this process compiles.
    is_unchanged = ours._source_stamp == self._impl.locator.get_source_stamp()
    is_shared = ours._index_path == theirs._index_path and theirs._load_index()
    if not (is_unchanged and is_shared) or ours._source_stamp == theirs._source_stamp:
        return None
    ours._source_stamp = theirs._source_stamp
    cuda.applied(REPAIR, "a kernel shares its cache with the CPU")
    return original.again()
