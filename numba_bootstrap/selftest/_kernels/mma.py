"""Rung 3: tensor cores through `mma.sync`, fed by a pipeline of asynchronous copies.

Four warps share a 128 by 128 tile of C. While they multiply one 64-wide slice of A and B, the next
two are on their way to shared memory, and the next fragments on their way to registers.
"""

from __future__ import annotations

from typing import Any

from numba import cuda, uint8

from . import Array, Launch, host, ptx

TILE, DEPTH, STAGES, THREADS = 128, 64, 3, 128
ROW_BYTES = 2 * DEPTH
TILE_BYTES = TILE * ROW_BYTES
STAGE_BYTES = 2 * TILE_BYTES  # A's slice, then B's
SHARED_BYTES = STAGES * STAGE_BYTES  # 96 KB: every GPU from compute capability 8.0 has 99
GROUP = 16  # rows of tiles that run together, so that they find their inputs in the L2 cache


@cuda.jit(device=True)
def swizzled(row: int, chunk: int) -> int:
    """Where a row's 16-byte chunk lies, so that eight rows never meet in one bank."""
    return row * ROW_BYTES + (chunk ^ (row & 7)) * 16


@cuda.jit(device=True)
def copy_quarter(copy: tuple[int, int, int, int], quarter: int) -> None:
    """Start this thread's copies for 32 rows of A and of B. The block copies 16 rows at once."""
    target, a_source, b_source, pitch = copy
    for i in range(2):
        row = 32 * quarter + 16 * i
        ptx.copy_16_bytes(target + row * ROW_BYTES, a_source + row * pitch)
        ptx.copy_16_bytes(target + row * ROW_BYTES + TILE_BYTES, b_source + row * pitch)


@cuda.jit(device=True)
def fragments(stage: int, a_place: int, b_place: int, quarter: int) -> tuple[Any, Any]:
    """This warp's 64 by 16 pieces of A and of B, from one quarter of a stage's depth."""
    a, b = stage + (a_place ^ 32 * quarter), stage + (b_place ^ 32 * quarter)
    return ptx.load_matrices(a), ptx.load_matrices(b)


@cuda.jit
def gemm_mma(a: Array, b: Array, c: Array) -> None:
    shared = ptx.shared_address(cuda.shared.array(0, uint8))
    thread = cuda.threadIdx.x
    lane, warp_top, warp_left = thread & 31, (thread >> 6) * 64, (thread >> 5 & 1) * 64
    steps, pitch = a.shape[1] // DEPTH, a.strides[0]

    group, place = divmod(cuda.blockIdx.x, GROUP * (c.shape[1] // TILE))
    height = min(GROUP, c.shape[0] // TILE - group * GROUP)
    top, left = (group * GROUP + place % height) * TILE, place // height * TILE

    target = shared + swizzled(thread >> 3, thread & 7)
    a_source = ptx.address(a) + (top + (thread >> 3)) * pitch + (thread & 7) * 16
    b_source = ptx.address(b) + (left + (thread >> 3)) * pitch + (thread & 7) * 16
    a_place = swizzled(warp_top + (lane & 15), lane >> 4)
    b_place = swizzled(warp_left + (lane >> 4) * 8 + (lane & 7), lane >> 3 & 1) + TILE_BYTES

    for stage in range(STAGES - 1):
        k = min(stage, steps - 1) * ROW_BYTES
        copy = (target + stage * STAGE_BYTES, a_source + k, b_source + k, pitch)
        for quarter in range(4):
            copy_quarter(copy, quarter)
        ptx.commit_copies()
    ptx.wait_for_older_copies()
    cuda.syncthreads()

    sums = ptx.zeros()
    reading, writing = 0, (STAGES - 1) * STAGE_BYTES
    a_even, b_even = fragments(shared, a_place, b_place, 0)
    for step in range(steps):
        k = min(step + STAGES - 1, steps - 1) * ROW_BYTES  # a spare copy is cheaper than a branch
        copy = (target + writing, a_source + k, b_source + k, pitch)

        # Written out, since the compiler would keep a loop here and move every fragment.
        a_odd, b_odd = fragments(shared + reading, a_place, b_place, 1)
        copy_quarter(copy, 0)
        sums = ptx.mma(sums, a_even, b_even)

        a_even, b_even = fragments(shared + reading, a_place, b_place, 2)
        copy_quarter(copy, 1)
        sums = ptx.mma(sums, a_odd, b_odd)

        a_odd, b_odd = fragments(shared + reading, a_place, b_place, 3)
        copy_quarter(copy, 2)
        copy_quarter(copy, 3)
        sums = ptx.mma(sums, a_even, b_even)

        ptx.commit_copies()
        ptx.wait_for_older_copies()
        cuda.syncthreads()  # the next stage has arrived, and nobody reads this one any more
        writing = reading
        reading = reading + STAGE_BYTES if reading < SHARED_BYTES - STAGE_BYTES else 0
        a_even, b_even = fragments(shared + reading, a_place, b_place, 0)
        sums = ptx.mma(sums, a_odd, b_odd)
    ptx.wait_for_all_copies()

    halves = ptx.to_halves(sums)
    row, column = top + warp_top + (lane >> 2), left + warp_left + (lane & 3) * 2
    for i in range(4):
        upper = ptx.address(c) + (row + 16 * i) * c.strides[0] + column * 2
        ptx.store_rows(upper, upper + 8 * c.strides[0], halves[i])


def prepare(a: Array, b: Array, c: Array) -> Launch:
    """A function that launches the kernel on these arrays."""
    kernel = host.configured(gemm_mma, (a, b, c), SHARED_BYTES)
    blocks = (c.shape[0] // TILE) * (c.shape[1] // TILE)
    return lambda: kernel[blocks, THREADS, 0, SHARED_BYTES](a, b, c)
