"""Rung 5, for Hopper: the copy engine (TMA) feeds `wgmma`, which reads shared memory by itself.

Blocks stay resident and walk over the tiles of C. In a block, one thread produces: it orders the
copies. Warpgroups consume: each multiplies 64 rows, and sends a tile's results off during the first
steps of the next. The blocks of a cluster take neighbouring tiles, and each fetches a share of
what they have in common for all of them.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

from . import Kernel, ptx
from .target import cuda

DEPTH = 64
PIECE_BYTES = 2 * 16 * 64  # a warp sends its results off through two buffers of 16 by 64


class Tile(NamedTuple):
    """A block's part of C, its stages, and its cluster in blocks down and across."""

    height: int
    width: int
    stages: int
    down: int = 1
    across: int = 1
    defer: bool = True


TILES = (Tile(128, 256, 4, 2), Tile(128, 128, 6, 2), Tile(64, 128, 8, 2))


def tile_for(m: int, n: int, multiprocessors: int) -> Tile:
    """The largest tile that gives work to most of the GPU."""
    counts = {tile: -(-m // tile.height) * -(-n // tile.width) for tile in TILES}
    return next((tile for tile in TILES if counts[tile] > multiprocessors // 2), TILES[-1])


@functools.lru_cache(maxsize=None)
def kernel(tile: Tile) -> Kernel:
    """The kernel for one tile, whose numbers the compiler takes for constants."""
    height, width, stages, down, across, defer = tile
    cluster, consumers, pieces = down * across, 2 * height, width // 64
    a_bytes, b_bytes = 2 * height * DEPTH, 2 * width * DEPTH
    stage_bytes = a_bytes + b_bytes
    buffers = stages * stage_bytes
    barriers = buffers + consumers // 32 * 2 * PIECE_BYTES
    load_a, load_b, multiply = ptx.load_tile(across), ptx.load_tile(down), ptx.wgmma(width)
    round_sums, store_halves = ptx.round_sums(width), ptx.store_halves(width)
    # Two warpgroups of 128 sums and 64 halves need the producer's registers.
    give_up, take = (
        (ptx.give_up_registers, ptx.take_registers)
        if tile[:2] == (128, 256)
        else (ptx.sync_warp,) * 2
    )
    a_mask, b_mask = sum(1 << down * i for i in range(across)), (1 << down) - 1

    def gemm_wgmma(maps: int, rows: int, columns: int, steps: int, group: int) -> None:
        ptx.declare_registers()
        shared, thread = ptx.shared_memory(), cuda.threadIdx.x
        full, empty = shared + barriers, shared + barriers + 8 * stages
        rank = cuda.blockIdx.x % cluster
        row, column = rank % down, rank // down
        first, stride = cuda.blockIdx.x // cluster, cuda.gridDim.x // cluster
        warp, lane = ptx.of_warp(thread >> 5), thread & 31

        def corner(index: int) -> tuple[int, int]:
            """Where this block's tile starts. A `group` of rows runs together, to share the L2."""
            start = index // (group * columns) * group
            place, tall = index - start * columns, min(group, rows - start)
            top = (start + place % tall) * down + row
            return top * height, (place // tall * across + column) * width

        def release(stage: int) -> None:
            if thread & 127 < cluster:
                ptx.arrive(empty + 8 * stage, thread & 127)

        def send(count: int, top: int, left: int) -> None:
            piece = count % pieces
            buffer = shared + buffers + (2 * warp + (count & 1)) * PIECE_BYTES
            ptx.wait_for_older_stores()
            ptx.sync_warp()
            store_halves(buffer + (lane & 15) * 128 + ((lane >> 4) ^ (lane & 7)) * 16, piece)
            ptx.publish()
            ptx.sync_warp()
            if lane == 0:
                ptx.store_tile(maps + 256, left + 64 * piece, top + 16 * warp, buffer)

        if thread < stages:
            ptx.init_barrier(full + 8 * thread, 1)
            ptx.init_barrier(empty + 8 * thread, cluster * consumers // 128)
            ptx.publish()
        elif 32 <= thread < 35:
            ptx.prefetch_map(maps + 128 * (thread - 32))
        ptx.sync_cluster()
        ptx.let_next_kernel_start()

        stage = phase = 0
        if warp >= consumers // 32:
            give_up()
            if thread == consumers:
                for index in range(first, rows * columns, stride):
                    top, left = corner(index)
                    a_row, b_row = top + column * (height // across), left + row * (width // down)
                    ptx.wait_for_last_kernel()
                    for step in range(steps):
                        a_tile, barrier = shared + stage * stage_bytes, full + 8 * stage
                        a_share = a_tile + column * (a_bytes // across)
                        b_share = a_tile + a_bytes + row * (b_bytes // down)
                        ptx.wait(empty + 8 * stage, phase ^ 1)
                        ptx.expect_bytes(barrier, stage_bytes)
                        load_a(a_share, maps, step * DEPTH, a_row, barrier, a_mask << row)
                        load_b(
                            b_share,
                            maps + 128,
                            step * DEPTH,
                            b_row,
                            barrier,
                            b_mask << down * column,
                        )
                        stage, phase = (stage + 1, phase) if stage < stages - 1 else (0, phase ^ 1)
                for _ in range(stages):  # a block must outlive its neighbours' last arrivals
                    ptx.wait(empty + 8 * stage, phase ^ 1)
                    stage, phase = (stage + 1, phase) if stage < stages - 1 else (0, phase ^ 1)
        else:
            take()
            sent = rounded = top = left = last = 0  # pieces so far, and the corner of the latest
            for index in range(first, rows * columns, stride):
                next_top, next_left = corner(index)
                for step in range(steps):
                    a_tile = shared + stage * stage_bytes
                    ptx.wait(full + 8 * stage, phase)
                    multiply(a_tile + (warp >> 2) * (2 * 64 * DEPTH), a_tile + a_bytes, step)
                    ptx.wait_for_older_wgmma()
                    if step > 0:
                        release(last)
                    if sent < rounded:
                        send(sent, top, left)
                        sent += 1
                    last = stage
                    stage, phase = (stage + 1, phase) if stage < stages - 1 else (0, phase ^ 1)
                ptx.wait_for_all_wgmma()
                release(last)
                for count in range(sent, rounded):  # where K is too short to hide them all
                    send(count, top, left)
                round_sums()
                sent, rounded, top, left = rounded, rounded + pieces, next_top, next_left
                if not defer:
                    for count in range(sent, rounded):
                        send(count, top, left)
                    sent = rounded
            for count in range(sent, rounded):
                send(count, top, left)
            ptx.wait_for_all_stores()

    return Kernel(gemm_wgmma, (9, 0, "a"), consumers + 128, barriers + 16 * stages, cluster)
