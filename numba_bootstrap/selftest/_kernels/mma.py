"""Kernel 4: tensor cores through `mma.sync`, fed by a pipeline of asynchronous copies.

Four warps share a 128 by 128 tile of C. While they multiply one 64-wide slice of A and B, the next
two are on their way to shared memory, and the next fragments on their way to registers.
"""

from __future__ import annotations

from . import Kernel, ptx
from .layout import (
    CHUNK_BYTES,
    CHUNK_MASK,
    CHUNK_SHIFT,
    DEPTH,
    HALF_BYTES,
    LANE_MASK,
    LATER_PAIR_SHIFT,
    QUARTER,
    QUARTER_MASK,
    ROW_BYTES,
    SECOND_SHIFT,
    SQUARE,
    SQUARE_BYTES,
    SQUARE_MASK,
    SUM_PAIR_MASK,
    SUM_ROW_SHIFT,
    WARP_SHIFT,
    WARP_THREADS,
)
from .target import cuda

TILE, STAGES, THREADS = 128, 3, 128
WARP_SIDE, WARP_ROW_SHIFT, WARP_COLUMN_MASK = 64, 1, 1  # the warps lie two by two
ROWS_AT_ONCE = THREADS >> CHUNK_SHIFT  # that the block copies, a chunk for each thread
TILE_BYTES = TILE * ROW_BYTES
STAGE_BYTES = 2 * TILE_BYTES  # A's slice, then B's
SHARED_BYTES = STAGES * STAGE_BYTES  # 96 KB: every GPU from compute capability 8.0 has 99
GROUP = 16  # rows of tiles that run together, so that they find their inputs in the L2 cache

clear_sums = ptx.clear_sums(WARP_SIDE * WARP_SIDE // WARP_THREADS)
load_even_a, load_even_b, load_odd_a, load_odd_b = (
    ptx.load_fragments(name, WARP_SIDE) for name in ("even_a", "even_b", "odd_a", "odd_b")
)
multiply_even, multiply_odd = (ptx.mma(name, WARP_SIDE, depth=SQUARE) for name in ("even", "odd"))
store_sums = ptx.store_sums(WARP_SIDE)


def gemm_mma(a: int, b: int, c: int, m: int, n: int, k: int) -> None:
    ptx.declare_registers()
    shared, thread = ptx.shared_memory(), cuda.threadIdx.x
    lane, warp = thread & LANE_MASK, thread >> WARP_SHIFT
    warp_top = (warp >> WARP_ROW_SHIFT) * WARP_SIDE
    warp_left = (warp & WARP_COLUMN_MASK) * WARP_SIDE
    steps, pitch = k // DEPTH, HALF_BYTES * k

    group, place = cuda.blockIdx.x // (GROUP * (n // TILE)), cuda.blockIdx.x % (GROUP * (n // TILE))
    height = min(GROUP, m // TILE - group * GROUP)
    top, left = (group * GROUP + place % height) * TILE, place // height * TILE

    def swizzled(row: int, chunk: int) -> int:
        """Where a row's 16-byte chunk lies, so that eight rows never meet in one bank."""
        return row * ROW_BYTES + (chunk ^ (row & CHUNK_MASK)) * CHUNK_BYTES

    our_row, our_chunk = thread >> CHUNK_SHIFT, thread & CHUNK_MASK
    target = shared + swizzled(our_row, our_chunk)
    a_source = a + (top + our_row) * pitch + our_chunk * CHUNK_BYTES
    b_source = b + (left + our_row) * pitch + our_chunk * CHUNK_BYTES
    second, later_pair = lane >> SECOND_SHIFT & 1, lane >> LATER_PAIR_SHIFT
    a_place = swizzled(warp_top + (lane & SQUARE_MASK), later_pair)
    b_row = warp_left + later_pair * QUARTER + (lane & QUARTER_MASK)
    b_place = swizzled(b_row, second) + TILE_BYTES

    def copy_rows(stage: int, offset: int, first: int, last: int) -> None:
        """Start this thread's copies for some rows of A and of B."""
        for row in range(first, last, ROWS_AT_ONCE):
            there = target + stage + row * ROW_BYTES
            ptx.copy_16_bytes(there, a_source + offset + row * pitch)
            ptx.copy_16_bytes(there + TILE_BYTES, b_source + offset + row * pitch)

    for stage in range(STAGES - 1):
        copy_rows(stage * STAGE_BYTES, min(stage, steps - 1) * ROW_BYTES, 0, TILE)
        ptx.commit_copies()
    ptx.wait_for_older_copies()
    ptx.sync_block()

    clear_sums()
    reading, writing = 0, (STAGES - 1) * STAGE_BYTES
    load_even_a(shared + a_place)
    load_even_b(shared + b_place)
    for step in range(steps):
        ahead = min(step + STAGES - 1, steps - 1) * ROW_BYTES  # a spare copy beats a branch

        load_odd_a(shared + reading + (a_place ^ SQUARE_BYTES))
        load_odd_b(shared + reading + (b_place ^ SQUARE_BYTES))
        copy_rows(writing, ahead, 0, TILE // 4)
        multiply_even()

        load_even_a(shared + reading + (a_place ^ 2 * SQUARE_BYTES))
        load_even_b(shared + reading + (b_place ^ 2 * SQUARE_BYTES))
        copy_rows(writing, ahead, TILE // 4, TILE // 2)
        multiply_odd()

        load_odd_a(shared + reading + (a_place ^ 3 * SQUARE_BYTES))
        load_odd_b(shared + reading + (b_place ^ 3 * SQUARE_BYTES))
        copy_rows(writing, ahead, TILE // 2, TILE)
        multiply_even()

        ptx.commit_copies()
        ptx.wait_for_older_copies()
        ptx.sync_block()  # the next stage has arrived, and nobody reads this one any more
        writing = reading
        reading = reading + STAGE_BYTES if reading < SHARED_BYTES - STAGE_BYTES else 0
        load_even_a(shared + reading + a_place)
        load_even_b(shared + reading + b_place)
        multiply_odd()
    ptx.wait_for_all_copies()

    row = top + warp_top + (lane >> SUM_ROW_SHIFT)
    column = left + warp_left + (lane & SUM_PAIR_MASK) * 2
    store_sums(c + HALF_BYTES * (row * n + column), QUARTER * HALF_BYTES * n)


KERNEL = Kernel(gemm_mma, (8, 0), THREADS, SHARED_BYTES)
