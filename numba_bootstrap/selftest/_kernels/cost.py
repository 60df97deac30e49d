"""The schedules worth trying for the `wgmma` kernel, by an estimate of their times.

The costs are in microseconds. They were fitted to the times of many schedules on random shapes, on
H100s and H200s, so that the fastest is nearly always among the cheapest few.
"""

from __future__ import annotations

import itertools
import math
from typing import Iterator, Mapping, Sequence

from .schedule import Schedule
from .tiles import TILES, Tile, ceiling

PATCHES = ((1, 1), (2, 1), (1, 2), (2, 2), (4, 1), (1, 4), (4, 2), (2, 4))
CLUSTERS = range(1, 17)  # their sizes
_MOST_TO_TRY, _MOST_OF_A_PATCH, _TIME_TO_TRY = 20, 4, 60e3

_LAUNCH, _BLOCK_OF_CLUSTER, _FULL_OF_CLUSTERS, _FIRST_ROW = 1.35, 0.021, 0.071, 4.2e-3
# The limits of a step overlap, but not fully: it takes a little longer than the slowest of them.
_OVERLAP = 6.0
_MULTIPLY = 1.79e-5  # the tensor cores, for each element of the tile
_ROW_OF_A, _ROW_OF_B = 5.9e-4, 4.1e-4  # a block taking in its rows
_ROW_IN_L2, _ROW_IN_L2_IF_SINGLE = 9.95e-6, 6.3e-6  # the L2 cache handing them out
_REFILL, _REFILL_IF_SHARED = 0.94, 1.23  # from a stage's release until it is full again
_POWER, _POWER_IF_MISSED = 5.5e-8, 1.3e-6  # each row that any block fetches also lowers the clock
# A row costs more if it straddles the L2 cache's lines of 64 values, and again for sectors of 16.
_LINE, _STRADDLED_LINE, _SECTOR, _STRADDLED_SECTOR = 64, 2.8e-4, 16, 6.5e-4
_STRADDLING_IN_L2 = {_LINE: 3.9e-6, _SECTOR: 5.6e-6}
# The L2 cache has two halves. What blocks on both sides read crosses over, and is held twice.
# Neighbouring clusters are dealt to both sides, but single blocks stay together more.
_CROSSING_BYTE, _CROSSING_BYTE_IF_SINGLE = 6.3e-7, 1.45e-7
_CACHE_BYTES, _MISSES_GROW = 52e6, 1.6
_MEMORY_BYTE = 3.1e-7  # for what the cache cannot hold
_WRITE_PIECE, _WRITE_ROW = 0.05, 2.7e-5  # of the result
_HIDDEN_WRITE, _NEXT_ROUND = 0.41, 0.12  # the share of that which the next round covers; its start
_SPLIT, _GATHERED_BYTE, _ADD_COLUMN = 0.36, 1.95e-5, 1.4e-3


def shortlist(
    size: tuple[int, int, int], multiprocessors: Mapping[int, int], tiles: Sequence[Tile] = TILES
) -> list[Schedule]:
    """The cheapest first. `multiprocessors` has how many serve each size of cluster.

    All split K alike, so they give the same bits. They have various patches, since one GPU can be
    much slower than another with the same patch. Where each takes long, there are fewer.
    """
    ranked = sorted(_candidates(size, multiprocessors, tiles), key=estimate)
    alike = [schedule for schedule in ranked if schedule.parts == ranked[0].parts]
    varied = [
        schedule
        for patch in PATCHES
        for schedule in [s for s in alike if (s.down, s.across) == patch][:_MOST_OF_A_PATCH]
    ]
    count = min(math.ceil(_TIME_TO_TRY / estimate(ranked[0])), _MOST_TO_TRY)
    return sorted(varied, key=estimate)[:count]


def _candidates(
    size: tuple[int, int, int], multiprocessors: Mapping[int, int], tiles: Sequence[Tile]
) -> Iterator[Schedule]:
    m, n, k = size
    orientations = (False,) if m == n else (False, True)
    for tile, transposed, (down, across) in itertools.product(tiles, orientations, PATCHES):
        rows, columns = (n, m) if transposed else (m, n)
        if tile.height > max(rows, TILES[0].height) or tile.width > max(columns, TILES[0].width):
            continue
        if rows <= down // 2 * tile.height or columns <= across // 2 * tile.width:
            continue  # half of the patch would cover it
        for cluster in CLUSTERS[down * across - 1 :: down * across]:
            way = (tile, transposed, down, across, cluster // (down * across))
            schedule = Schedule((rows, columns, k), multiprocessors[cluster], *way)
            if schedule.is_possible and (schedule.parts == 1 or schedule.patches <= schedule.slots):
                yield schedule


def estimate(schedule: Schedule) -> float:
    """The start, the rounds, and the adding up of a split."""
    (height, width, _), parts, rounds = schedule.tile, schedule.parts, schedule.rounds
    time = _LAUNCH + _FIRST_ROW * (height + width) + _BLOCK_OF_CLUSTER * schedule.cluster
    if schedule.cluster > 1 and schedule.blocks == schedule.multiprocessors:
        time += _FULL_OF_CLUSTERS
    if parts > 1:
        time += (
            _SPLIT + schedule.gathered_bytes * _GATHERED_BYTE + (parts - 1) * width * _ADD_COLUMN
        )
    time += rounds * ceiling(schedule.steps, parts) * _step(schedule) + (rounds - 1) * _NEXT_ROUND
    return time + _send(schedule) * (rounds - (rounds - 1) * _HIDDEN_WRITE)


def _step(schedule: Schedule) -> float:
    """The time of one step along K."""
    (height, width, stages), (m, n, k), blocks = schedule.tile, schedule.size, schedule.blocks
    (rows, columns), sharers = schedule.grid, schedule.down * schedule.across
    fetched = height / schedule.across + width / schedule.down  # the rows that a block asks for
    is_single = schedule.cluster == 1
    in_block = height * _ROW_OF_A + width * _ROW_OF_B
    in_block += (height + width) * _STRADDLED_LINE if k % _LINE else 0
    in_block += fetched * _STRADDLED_SECTOR if k % _SECTOR else 0
    row_in_l2 = _ROW_IN_L2_IF_SINGLE if is_single else _ROW_IN_L2
    row_in_l2 += sum(cost for unit, cost in _STRADDLING_IN_L2.items() if k % unit)

    all_bytes = 2 * (m * k + n * k + m * n)
    shared_bytes = 2 * k * (m * (1 - 1 / columns) + n * (1 - 1 / rows))
    held_bytes = all_bytes + (0 if is_single else shared_bytes)
    missed: float = min(held_bytes / _CACHE_BYTES, 1) ** _MISSES_GROW
    share = blocks / (schedule.steps * schedule.patches * sharers)  # of all the work
    limits = (
        height * width * _MULTIPLY,
        in_block,
        blocks * fetched * row_in_l2,
        share * shared_bytes * (_CROSSING_BYTE_IF_SINGLE if is_single else _CROSSING_BYTE),
        share * all_bytes * missed * _MEMORY_BYTE,
        (_REFILL_IF_SHARED if sharers > 1 else _REFILL) / stages,
    )
    slowest: float = sum(limit**_OVERLAP for limit in limits) ** (1 / _OVERLAP)
    return slowest + blocks * fetched * (_POWER + missed * _POWER_IF_MISSED)


def _send(schedule: Schedule) -> float:
    rows = schedule.tile.height * schedule.blocks / schedule.parts
    return schedule.tile.pieces * (_WRITE_PIECE + rows * _WRITE_ROW)
