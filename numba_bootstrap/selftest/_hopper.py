"""Choosing a schedule for the `wgmma` kernel on this GPU, and launching it."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from . import _driver
from ._kernels import Array, Launch, cost, wgmma
from ._kernels.schedule import Schedule
from ._kernels.target import cuda
from ._kernels.tiles import CHECKED_TILE, CHECKED_WAYS, WARP_ROWS

# An early start hides a short kernel's launch. But its blocks go wherever there is room, far from
# the half of the L2 cache that has their inputs. That costs more where they share nothing.
_SHORT_MICROSECONDS, _SHORT_IF_SHARING = 9, 30


def checked(size: tuple[int, int, int]) -> Schedule:
    """The self-test's schedule for one of its sizes."""
    (m, n, k), way = size, CHECKED_WAYS[size]
    size = (n, m, k) if way.get("transposed") else size
    return Schedule(size, cuda.get_current_device().MULTIPROCESSOR_COUNT, CHECKED_TILE, **way)


@functools.lru_cache(maxsize=None)
def fastest(size: tuple[int, int, int]) -> Schedule:
    """The best by the cost model. A cluster's blocks must lie close, so some of the GPU idles."""
    kernel = wgmma.kernel(CHECKED_TILE)
    return cost.cheapest(size, {n: n * _driver.clusters_at_once(kernel, n) for n in cost.CLUSTERS})


def gains_by_early_start(schedule: Schedule) -> bool:
    """Whether it is quicker so, where launches follow each other closely."""
    if schedule.down * schedule.across > 1:
        return cost.estimate(schedule) < _SHORT_IF_SHARING
    return schedule.parts == 1 and cost.estimate(schedule) < _SHORT_MICROSECONDS


def prepare(
    schedule: Schedule, a: Array, b: Array, c: Array, stream: Any = 0, early: bool = False
) -> Launch:
    """A function that computes C = A @ B.T. If `early`, it starts while its predecessor ends."""
    tile, upper = schedule.tile, slice(schedule.last_top or None)
    if schedule.transposed:
        a, b = b, a
    boxes = [(a, tile.height // schedule.across), (b, tile.width // schedule.down), (c, WARP_ROWS)]
    boxes.append((c[:, upper] if schedule.transposed else c[upper], WARP_ROWS))
    jobs = cuda.to_device(schedule.jobs().view(np.int32))
    options = [schedule.parts, schedule.down, schedule.across, int(schedule.transposed)]
    launch = _driver.launcher(
        wgmma.kernel(tile),
        schedule.blocks,
        [_driver.pointer(jobs), *options, schedule.last_top, _driver.tensor_maps(boxes)],
        stream,
        schedule.cluster,
        early,
    )
    return lambda keep=jobs: launch()  # type: ignore[misc]  # which keeps them alive
