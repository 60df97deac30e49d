"""Choosing a schedule for the `wgmma` kernel on this GPU, and launching it."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._core.child import emit
from . import _driver, _timing
from ._kernels import Array, Launch, cost, wgmma
from ._kernels.schedule import Schedule
from ._kernels.target import cuda
from ._kernels.tiles import CHECKED_TILE, CHECKED_WAYS, TILES, WARP_ROWS

_TRIAL_MS, _TRIALS = 1.0, 2
_SHORT_MICROSECONDS = 100  # a longer kernel gains nothing by an early start


def checked(size: tuple[int, int, int]) -> Schedule:
    """The self-test's schedule for one of its sizes."""
    (m, n, k), way = size, CHECKED_WAYS[size]
    size = (n, m, k) if way.get("transposed") else size
    return Schedule(size, cuda.get_current_device().MULTIPROCESSOR_COUNT, CHECKED_TILE, **way)


def shortlist(size: tuple[int, int, int]) -> list[Schedule]:
    """The best by the cost model. A cluster's blocks must lie close, so some of the GPU idles."""
    kernel = wgmma.kernel(CHECKED_TILE)
    multiprocessors = {n: n * _driver.clusters_at_once(kernel, n) for n in cost.CLUSTERS}
    tiles = [tile for tile in TILES if not tile.is_wide or _driver.can_assemble()]
    return cost.shortlist(size, multiprocessors, tiles)


def fastest(a: Array, b: Array, c: Array, stream: Any, rests: bool) -> tuple[Launch, Launch | None]:
    """Try the shortlist. Gives the quickest launch, and one that starts early if that is quicker.

    No estimate can tell which blocks will lie near the half of the L2 cache that has their inputs.
    The trial `rests` if the race does, since a throttled GPU favours other schedules.
    """
    schedules, launches = shortlist((*c.shape, a.shape[1])), {}
    microseconds = cost.estimate(schedules[0])
    for schedule in schedules:
        emit(progress="compiling the tile {} by {}".format(*schedule.tile))
        for early in (False, True) if microseconds < _SHORT_MICROSECONDS else (False,):
            launches[schedule, early] = prepare(schedule, a, b, c, stream, early)
    count = _timing.launches_in(_TRIAL_MS, microseconds / 1000)
    bursts = {way: _driver.recorded(launch, count, stream) for way, launch in launches.items()}
    times = dict.fromkeys(bursts, 0.0)
    for _, way in _timing.by_turns(bursts, _TRIALS):
        if rests:
            _timing.rest(count * microseconds / 1000)
        times[way] += _timing.milliseconds(bursts[way], 1, stream)
    ranked = sorted(times, key=lambda way: times[way])
    plain = next(way for way in ranked if not way[1])
    return launches[plain], None if ranked[0] == plain else launches[ranked[0]]


def prepare(
    schedule: Schedule, a: Array, b: Array, c: Array, stream: Any = 0, early: bool = False
) -> Launch:
    """A function that computes C = A @ B.T. If `early`, it starts while its predecessor ends."""
    tile = schedule.tile
    if schedule.transposed:
        a, b = b, a
    boxes = list(zip((a, b, b, c), (*schedule.shares, WARP_ROWS)))
    jobs = cuda.to_device(schedule.jobs().view(np.int32))
    options = [schedule.parts, schedule.down, schedule.across, int(schedule.transposed)]
    launch = _driver.launcher(
        wgmma.kernel(tile),
        schedule.blocks,
        [_driver.pointer(jobs), *options, _driver.tensor_maps(boxes)],
        stream,
        schedule.cluster,
        early,
    )
    return lambda keep=jobs: launch()  # type: ignore[misc]  # which keeps them alive
