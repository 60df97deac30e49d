"""Choosing a schedule for the `wgmma` kernel, by an estimate of its time.

The costs are in microseconds. They were fitted to the times of many schedules on random shapes, on
an H100, so that the cheapest is seldom far from the fastest.
"""

from __future__ import annotations

import itertools
from typing import Iterator, Mapping

from .schedule import Schedule
from .tiles import TILES, ceiling

CLUSTERS = ((1, 1), (2, 1), (1, 2), (2, 2))
_MOST_PARTS = 32

_LAUNCH, _LARGER_CLUSTER, _FIRST_ROW = 1.2, 0.044, 8.3e-4
# The limits of a step overlap, but not fully: it takes a little longer than the slowest of them.
_OVERLAP = 6
_MULTIPLY = 1.94e-5  # the tensor cores, for each element of the tile
_NARROWEST = 72  # on a narrower tile they wait for shared memory, and are no quicker
_ROW_OF_A, _SHARED_ROW_OF_A, _ROW_OF_B = 1.32e-3, 9.6e-4, 9.5e-4  # a block taking in its rows
_HALF_IDLE = 0.76  # which is quicker while half of the GPU idles
_POWER = 9.5e-7  # each row that any block fetches also lowers the clock
# A row costs more if it straddles the L2 cache's lines of 64 values, and again for sectors of 16.
_STRADDLING_IN_BLOCK = {64: 2.8e-4, 16: 1.9e-4}
_STRADDLING_IN_L2 = {64: 1.1e-5, 16: 5.6e-6}
# The L2 cache has two halves. What blocks on both sides read crosses over, and is held twice.
_CROSSING_BYTE, _CROSSING_MISSED_BYTE, _HELD_TWICE = 5e-7, 1.7e-7, 0.4
_CACHED_BYTES, _UNCACHED_BYTES = 12e6, 45e6
_MEMORY_BYTE, _MEMORY_DELAY = 4.1e-7, 1.65  # for what the cache cannot hold
_WRITE_ROW, _TRANSPOSING = 1.6e-5, 1.09  # a row of a piece of the result
_SPLIT, _ADD_IN_BLOCK, _ADD_IN_L2 = 0.6, 2.1e-4, 4.9e-7  # the last two for each element


def cheapest(size: tuple[int, int, int], multiprocessors: Mapping[int, int]) -> Schedule:
    """The best for M, N and K. `multiprocessors` has how many serve each size of cluster."""
    return min(_candidates(size, multiprocessors), key=estimate)


def _candidates(
    size: tuple[int, int, int], multiprocessors: Mapping[int, int]
) -> Iterator[Schedule]:
    m, n, k = size
    for tile, transposed, (down, across) in itertools.product(TILES, (False, True), CLUSTERS):
        rows, columns = (n, m) if transposed else (m, n)
        if tile.height > max(rows, TILES[0].height) or tile.width > max(columns, TILES[0].width):
            continue
        if (down > 1 and rows <= tile.height) or (across > 1 and columns <= tile.width):
            continue
        usable = multiprocessors[down * across]
        whole = Schedule((rows, columns, k), usable, tile, transposed, down, across)
        if not whole.slots:
            continue
        yield whole
        left_over = whole.patches % whole.slots or whole.slots
        most = min(whole.slots // left_over, whole.steps // 2, _MOST_PARTS)
        yield from (whole._replace(parts=parts) for parts in range(2, most + 1))


def estimate(schedule: Schedule) -> float:
    """The start, the whole rounds, and then the split one."""
    (height, width, _), whole_rounds = schedule.tile, schedule.rounds
    time = _LAUNCH + _LARGER_CLUSTER * (schedule.cluster - 1) + _FIRST_ROW * (height + width)
    if schedule.parts > 1:
        whole_rounds -= 1
        tiles = schedule.split_tiles
        blocks = tiles * schedule.parts
        time += ceiling(schedule.steps, schedule.parts) * _step(schedule, blocks)
        time += _SPLIT + height * width * (_ADD_IN_BLOCK + blocks * _ADD_IN_L2)
        time += _send(schedule, tiles)
    each = schedule.steps * _step(schedule, schedule.blocks) + _send(schedule, schedule.blocks)
    return time + whole_rounds * each


def _step(schedule: Schedule, blocks: int) -> float:
    """The time of one step along K, while this many blocks are at work."""
    (height, width, _), k = schedule.tile, schedule.size[2]
    fetched = height / schedule.across + width / schedule.down  # the rows that a block asks for
    in_block = height * (_SHARED_ROW_OF_A if schedule.across > 1 else _ROW_OF_A) + width * _ROW_OF_B
    in_block += fetched * sum(cost for unit, cost in _STRADDLING_IN_BLOCK.items() if k % unit)
    if 2 * blocks <= schedule.multiprocessors:
        in_block *= _HALF_IDLE
    in_l2 = blocks * fetched * sum(cost for unit, cost in _STRADDLING_IN_L2.items() if k % unit)
    multiplying = height * max(width, _NARROWEST) * _MULTIPLY
    limits = multiplying, in_block, in_l2, *_memory_limits(schedule, blocks)
    slowest: float = sum(limit**_OVERLAP for limit in limits) ** (1 / _OVERLAP)
    return slowest + blocks * fetched * _POWER


def _memory_limits(schedule: Schedule, blocks: int) -> tuple[float, float, float]:
    """A step's time in crossing between the cache's halves, in moving bytes, and in waiting."""
    (m, n, k), (rows, columns) = schedule.size, schedule.grid
    a_bytes, b_bytes, c_bytes = 2 * m * k, 2 * n * k, 2 * m * n
    all_bytes = a_bytes + b_bytes + c_bytes
    shared_bytes = a_bytes * (1 - 1 / columns) + b_bytes * (1 - 1 / rows)
    excess = all_bytes + shared_bytes * _HELD_TWICE - _CACHED_BYTES
    missed = min(max(excess / (_UNCACHED_BYTES - _CACHED_BYTES), 0), 1)
    share = blocks / (schedule.steps * schedule.patches * schedule.cluster)  # of all the work
    return (
        share * shared_bytes * (_CROSSING_BYTE + missed * _CROSSING_MISSED_BYTE),
        share * all_bytes * missed * _MEMORY_BYTE,
        missed * _MEMORY_DELAY / schedule.tile.stages,
    )


def _send(schedule: Schedule, blocks: int) -> float:
    time = schedule.tile.height * schedule.tile.pieces * blocks * _WRITE_ROW
    return time * _TRANSPOSING if schedule.transposed else time
