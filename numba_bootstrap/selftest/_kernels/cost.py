"""Choosing a schedule for the `wgmma` kernel, by an estimate of its time.

The costs are in microseconds. They were fitted to the times of many schedules on random shapes, on
an H100 and an H200, so that the cheapest is seldom far from the fastest.
"""

from __future__ import annotations

import itertools
from typing import Iterator, Mapping

from .schedule import Schedule
from .tiles import TILES, ceiling

CLUSTERS = ((1, 1), (2, 1), (1, 2), (2, 2))
_MOST_PARTS = 32

_LAUNCH, _LARGER_CLUSTER = 1.3, 0.03
# A step takes as long as the slowest of these four.
_MULTIPLY = 1.6e-5  # the tensor cores, for each element of the tile
_ROW_OF_A, _ROW_OF_B, _SHARED_ROW_OF_B = 9.2e-4, 5.3e-4, 7.6e-4  # a block taking in its rows
_L2_ROW_OF_A, _L2_ROW_OF_B = 4.9e-6, 6.5e-6  # the L2 cache, for each row that any block fetches
_MEMORY_BYTE = 1.8e-7  # the memory, for what the cache cannot hold
_CACHED_BYTES, _UNCACHED_BYTES = 15e6, 40e6
_POWER = 4.2e-6  # each row that is fetched also lowers the clock
# A row costs more if it straddles the cache's lines of 128 bytes, and again for sectors of 32.
_LINE, _SECTOR, _STRADDLING_IN_BLOCK, _STRADDLING_IN_L2 = 64, 16, 3.5e-4, 0.25
_SEND_ROW, _WRITE_ROW, _TRANSPOSING = 9.6e-4, 1.5e-5, 1.03  # a row of a piece: in a block; in all
_SPLIT, _ADD_IN_BLOCK, _ADD_IN_L2 = 0.5, 1.4e-4, 1.4e-6  # the last two for each element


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
    """The whole rounds, and then the split one."""
    whole_rounds, time = schedule.rounds, _LAUNCH + _LARGER_CLUSTER * (schedule.cluster - 1)
    if schedule.parts > 1:
        whole_rounds -= 1
        tiles = schedule.split_tiles
        blocks, elements = tiles * schedule.parts, schedule.tile.height * schedule.tile.width
        time += ceiling(schedule.steps, schedule.parts) * _step(schedule, blocks)
        time += _SPLIT + elements * (_ADD_IN_BLOCK + blocks * _ADD_IN_L2) + _send(schedule, tiles)
    each = schedule.steps * _step(schedule, schedule.blocks) + _send(schedule, schedule.blocks)
    return time + whole_rounds * each


def _step(schedule: Schedule, blocks: int) -> float:
    """While so many blocks are at work."""
    (height, width, _), (m, n, k) = schedule.tile, schedule.size
    a_rows, b_rows = height / schedule.across, width / schedule.down  # that a block itself fetches
    straddling = (k % _LINE != 0) + (k % _SECTOR != 0)
    in_block = height * _ROW_OF_A + width * (_SHARED_ROW_OF_B if schedule.down > 1 else _ROW_OF_B)
    in_block += (a_rows + b_rows) * straddling * _STRADDLING_IN_BLOCK
    in_l2 = (a_rows * _L2_ROW_OF_A + b_rows * _L2_ROW_OF_B) * (1 + straddling * _STRADDLING_IN_L2)
    all_bytes = 2 * (m * k + n * k + m * n)
    missed = min(max((all_bytes - _CACHED_BYTES) / (_UNCACHED_BYTES - _CACHED_BYTES), 0), 1)
    all_steps = schedule.steps * schedule.patches * schedule.cluster
    in_memory = missed * all_bytes / all_steps * _MEMORY_BYTE
    slowest = max(height * width * _MULTIPLY, in_block, blocks * in_l2, blocks * in_memory)
    return slowest + blocks * (a_rows + b_rows) * _POWER


def _send(schedule: Schedule, blocks: int) -> float:
    time = schedule.tile.height * schedule.tile.pieces * (_SEND_ROW + blocks * _WRITE_ROW)
    return time * _TRANSPOSING if schedule.transposed else time
