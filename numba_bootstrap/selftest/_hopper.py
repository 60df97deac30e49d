"""Choosing a schedule for the `wgmma` kernel on this GPU, and launching it."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _driver
from ._kernels import Array, Launch, cost, wgmma
from ._kernels.schedule import Schedule
from ._kernels.target import cuda
from ._kernels.tiles import CHECKED_TILE, CHECKED_WAYS, WARP_ROWS

# An early start hides a short kernel's launch, and costs a longer one more than it saves.
_SHORT_MICROSECONDS = 120


def checked(size: tuple[int, int, int]) -> Schedule:
    """The self-test's schedule for one of its sizes."""
    (m, n, k), way = size, CHECKED_WAYS[size]
    size = (n, m, k) if way.get("transposed") else size
    return Schedule(size, cuda.get_current_device().MULTIPROCESSOR_COUNT, CHECKED_TILE, **way)


def fastest(size: tuple[int, int, int]) -> Schedule:
    """The best by the cost model. A cluster's blocks must lie close, so some of the GPU idles."""
    kernel, clusters = wgmma.kernel(CHECKED_TILE), {down * across for down, across in cost.CLUSTERS}
    return cost.cheapest(size, {n: n * _driver.clusters_at_once(kernel, n) for n in clusters})


def prepare(schedule: Schedule, a: Array, b: Array, c: Array, stream: Any = 0) -> Launch:
    """A function that computes C = A @ B.T. The copy engine handles ragged edges."""
    tile = schedule.tile
    if schedule.transposed:
        a, b = b, a
    boxes = [(a, tile.height // schedule.across), (b, tile.width // schedule.down), (c, WARP_ROWS)]
    places = max(schedule.split_tiles, 1)
    arrays = [
        _driver.tensor_maps(boxes),
        cuda.to_device(schedule.jobs().view(np.int32)),
        cuda.to_device(np.zeros((places, tile.height, tile.width), np.float32)),
        cuda.to_device(np.zeros((places, tile.groups), np.uint32)),
    ]
    options = [schedule.parts, schedule.down, schedule.across, int(schedule.transposed)]
    launch = _driver.launcher(
        wgmma.kernel(tile),
        schedule.blocks,
        [*map(_driver.pointer, arrays), *options],
        stream,
        schedule.cluster,
        early=cost.estimate(schedule) < _SHORT_MICROSECONDS,
    )
    return lambda keep=arrays: launch()  # type: ignore[misc]  # which keeps them alive
