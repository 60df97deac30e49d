"""The schedules worth trying for the `wgmma` kernel, by an estimate of their times.

The costs are in microseconds. They were fitted to the times of many schedules on random shapes, on
H100s and H200s, so that the fastest is nearly always among the cheapest few.
"""

from __future__ import annotations

import itertools
import math
from typing import Iterator, Mapping

from .schedule import Schedule
from .tiles import TILES, ceiling

PATCHES = ((1, 1), (2, 1), (1, 2), (2, 2))
CLUSTERS = range(1, 17)  # their sizes
_MOST_TO_TRY, _TIME_TO_TRY = 12, 60e3

_LAUNCH, _CLUSTER, _FULL_OF_CLUSTERS, _FIRST_ROW = 1.61, 0.2, 0.11, 1.5e-3
# The limits of a step overlap, but not fully: it takes a little longer than the slowest of them.
_OVERLAP = 7.25
_MULTIPLY = 1.73e-5  # the tensor cores, for each element of the tile
_ROW_OF_A, _ROW_OF_B, _SHARER = 9.8e-4, 6.8e-4, 5.3e-3  # a block taking in its rows
_POWER, _POWER_IF_MISSED = 9e-8, 2.2e-6  # each row that any block fetches also lowers the clock
# A row costs more if it straddles the L2 cache's lines of 64 values, and again for sectors of 16.
_STRADDLING_IN_BLOCK = {64: 2.8e-4, 16: 3.7e-4}
_STRADDLING_IN_L2 = {64: 8.9e-6, 16: 9.2e-6}
# The L2 cache has two halves. What blocks on both sides read crosses over, and is held twice.
# Neighbouring clusters are dealt to both sides, but single blocks stay together more.
_CROSSING_BYTE, _CROSSING_BYTE_IF_SINGLE = 6.3e-7, 2.4e-7
_CACHE_BYTES, _MISSES_GROW = 51e6, 1.5
_MEMORY_BYTE, _MEMORY_DELAY = 2.9e-7, 1.16  # for what the cache cannot hold
_WRITE_PIECE, _WRITE_ROW, _TRANSPOSING = 0.046, 3.3e-5, 1.03  # of the result
_HIDDEN_WRITE = 0.23  # the share of that which the next round covers
_SPLIT, _GATHERED_BYTE, _ADD_COLUMN = 0.58, 1.9e-5, 2e-3


def shortlist(size: tuple[int, int, int], multiprocessors: Mapping[int, int]) -> list[Schedule]:
    """The cheapest first. `multiprocessors` has how many serve each size of cluster.

    All split K alike, so they give the same bits. Where each takes long, there are fewer.
    """
    ranked = sorted(_candidates(size, multiprocessors), key=estimate)
    count = min(math.ceil(_TIME_TO_TRY / estimate(ranked[0])), _MOST_TO_TRY)
    return [schedule for schedule in ranked if schedule.parts == ranked[0].parts][:count]


def _candidates(
    size: tuple[int, int, int], multiprocessors: Mapping[int, int]
) -> Iterator[Schedule]:
    m, n, k = size
    for tile, transposed, (down, across) in itertools.product(TILES, (False, True), PATCHES):
        rows, columns = (n, m) if transposed else (m, n)
        if tile.height > max(rows, TILES[0].height) or tile.width > max(columns, TILES[0].width):
            continue
        if (down > 1 and rows <= tile.height) or (across > 1 and columns <= tile.width):
            continue
        for cluster in CLUSTERS[down * across - 1 :: down * across]:
            way = (tile, transposed, down, across, cluster // (down * across))
            schedule = Schedule((rows, columns, k), multiprocessors[cluster], *way)
            if schedule.is_possible and (schedule.parts == 1 or schedule.patches <= schedule.slots):
                yield schedule


def estimate(schedule: Schedule) -> float:
    """The start, the rounds, and the adding up of a split."""
    (height, width, _), parts, rounds = schedule.tile, schedule.parts, schedule.rounds
    time = _LAUNCH + _FIRST_ROW * (height + width)
    if schedule.cluster > 1:
        time += _CLUSTER + _FULL_OF_CLUSTERS * (schedule.blocks == schedule.multiprocessors)
    if parts > 1:
        time += (
            _SPLIT + schedule.gathered_bytes * _GATHERED_BYTE + (parts - 1) * width * _ADD_COLUMN
        )
    time += rounds * ceiling(schedule.steps, parts) * _step(schedule)
    return time + _send(schedule) * (rounds - (rounds - 1) * _HIDDEN_WRITE)


def _step(schedule: Schedule) -> float:
    """The time of one step along K."""
    (height, width, stages), (m, n, k), blocks = schedule.tile, schedule.size, schedule.blocks
    (rows, columns), sharers = schedule.grid, schedule.down * schedule.across
    fetched = height / schedule.across + width / schedule.down  # the rows that a block asks for
    in_block = height * _ROW_OF_A + width * _ROW_OF_B
    in_block += fetched * sum(cost for unit, cost in _STRADDLING_IN_BLOCK.items() if k % unit)
    in_l2 = blocks * fetched * sum(cost for unit, cost in _STRADDLING_IN_L2.items() if k % unit)

    all_bytes = 2 * (m * k + n * k + m * n)
    shared_bytes = 2 * k * (m * (1 - 1 / columns) + n * (1 - 1 / rows))
    is_single = schedule.cluster == 1
    held_bytes = all_bytes + (0 if is_single else shared_bytes)
    missed: float = min(held_bytes / _CACHE_BYTES, 1) ** _MISSES_GROW
    share = blocks / (schedule.steps * schedule.patches * sharers)  # of all the work
    limits = (
        height * width * _MULTIPLY,
        in_block,
        in_l2,
        share * shared_bytes * (_CROSSING_BYTE_IF_SINGLE if is_single else _CROSSING_BYTE),
        share * all_bytes * missed * _MEMORY_BYTE,
        missed * _MEMORY_DELAY / stages,
    )
    slowest: float = sum(limit**_OVERLAP for limit in limits) ** (1 / _OVERLAP)
    power = blocks * fetched * (_POWER + missed * _POWER_IF_MISSED)
    return slowest + power + _SHARER * (sharers - 1)


def _send(schedule: Schedule) -> float:
    rows = schedule.tile.height * schedule.blocks / schedule.parts
    time = schedule.tile.pieces * (_WRITE_PIECE + rows * _WRITE_ROW)
    return time * _TRANSPOSING if schedule.transposed else time
