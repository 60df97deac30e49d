"""Kernel 3, for the T4 and every later GPU: tensor cores through `mma.sync`, in steps of 8.

Eight warps share a 128 by 128 tile of C. Turing cannot copy straight to shared memory, so the next
64-wide slice of A and B waits in registers while this one is multiplied.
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

TILE, THREADS = 128, 256
WARP_HEIGHT, WARP_WIDTH, WARP_ROW_SHIFT, WARP_COLUMN_MASK = 64, 32, 2, 3  # they lie two by four
ROWS_AT_ONCE = THREADS >> CHUNK_SHIFT  # that the block moves, a chunk for each thread
TILE_BYTES = TILE * ROW_BYTES

clear_sums = ptx.clear_sums(WARP_HEIGHT * WARP_WIDTH // WARP_THREADS)
fetch_a, fetch_b, stash = ptx.fetch(0), ptx.fetch(16), ptx.stash(ROWS_AT_ONCE * ROW_BYTES)
load_a, load_b = ptx.load_fragments("even_a", WARP_HEIGHT), ptx.load_fragments("even_b", WARP_WIDTH)
multiply, store_sums = ptx.mma("even", WARP_WIDTH, depth=QUARTER), ptx.store_sums(WARP_WIDTH)


def gemm_turing(a: int, b: int, c: int, m: int, n: int, k: int) -> None:
    ptx.declare_registers()
    shared, thread = ptx.shared_memory(), cuda.threadIdx.x
    lane, warp, pitch = thread & LANE_MASK, thread >> WARP_SHIFT, HALF_BYTES * k
    warp_top = (warp >> WARP_ROW_SHIFT) * WARP_HEIGHT
    warp_left = (warp & WARP_COLUMN_MASK) * WARP_WIDTH
    top, left = cuda.blockIdx.x // (n // TILE) * TILE, cuda.blockIdx.x % (n // TILE) * TILE

    def swizzled(row: int, chunk: int) -> int:
        """Where a row's 16-byte chunk lies, so that eight rows never meet in one bank."""
        return row * ROW_BYTES + (chunk ^ (row & CHUNK_MASK)) * CHUNK_BYTES

    our_row, our_chunk = thread >> CHUNK_SHIFT, thread & CHUNK_MASK
    a += (top + our_row) * pitch + our_chunk * CHUNK_BYTES
    b += (left + our_row) * pitch + our_chunk * CHUNK_BYTES
    target = shared + swizzled(our_row, our_chunk)
    second, later_pair = lane >> SECOND_SHIFT & 1, lane >> LATER_PAIR_SHIFT
    a_place = swizzled(warp_top + (lane & SQUARE_MASK), later_pair)
    b_row = warp_left + later_pair * QUARTER + (lane & QUARTER_MASK)
    b_place = swizzled(b_row, second) + TILE_BYTES

    clear_sums()
    fetch_a(a, ROWS_AT_ONCE * pitch)
    fetch_b(b, ROWS_AT_ONCE * pitch)
    for done in range(DEPTH, k + 1, DEPTH):
        stash(target)
        ptx.sync_block()
        if done < k:
            fetch_a(a + HALF_BYTES * done, ROWS_AT_ONCE * pitch)
            fetch_b(b + HALF_BYTES * done, ROWS_AT_ONCE * pitch)
        for square in range(DEPTH // SQUARE):
            load_a(shared + (a_place ^ SQUARE_BYTES * square))
            load_b(shared + (b_place ^ SQUARE_BYTES * square))
            multiply()
        ptx.sync_block()

    row = top + warp_top + (lane >> SUM_ROW_SHIFT)
    column = left + warp_left + (lane & SUM_PAIR_MASK) * 2
    store_sums(c + HALF_BYTES * (row * n + column), QUARTER * HALF_BYTES * n)


KERNEL = Kernel(gemm_turing, (7, 5), THREADS, 2 * TILE_BYTES)
