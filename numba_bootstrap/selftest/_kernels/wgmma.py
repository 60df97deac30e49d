"""Rung 4, for Hopper: the copy engine (TMA) feeds `wgmma`, which reads shared memory by itself.

Blocks stay resident and walk over the tiles of C, 128 by 256 each. In a block, one thread
produces: it orders the copies. Two warpgroups consume: each multiplies 64 rows. Two blocks form a
cluster, take tiles one above the other, and each fetches half of B's slice for both.
"""

from __future__ import annotations

from numba import cuda, uint8

from . import Array, Launch, host, ptx

HEIGHT, WIDTH, DEPTH, STAGES = 128, 256, 64, 4
CONSUMERS = 256  # threads; the producer is the first thread of one more warp
A_BYTES, B_BYTES = 2 * HEIGHT * DEPTH, 2 * WIDTH * DEPTH
STAGE_BYTES = A_BYTES + B_BYTES
OUT_BYTES = 2 * 16 * 64  # a warp sends its results off through two buffers of 16 by 64
OUTPUTS = STAGES * STAGE_BYTES
BARRIERS = OUTPUTS + (CONSUMERS // 32) * 2 * OUT_BYTES
SHARED_BYTES = BARRIERS + 16 * STAGES + 1024  # the swizzle wants tiles on a 1024-byte boundary
GROUP = 8  # rows of clusters that run together, so that they find their inputs in the L2 cache


@cuda.jit(device=True)
def corner(tile: int, rows: int, columns: int) -> tuple[int, int]:
    """Where this block's half of a cluster's tile starts."""
    group, place = divmod(tile, GROUP * columns)
    height = min(GROUP, rows - group * GROUP)
    row = 2 * (group * GROUP + place % height) + (cuda.blockIdx.x & 1)
    return row * HEIGHT, place // height * WIDTH


@cuda.jit(max_registers=168)
def gemm_wgmma(maps: Array, rows: int, columns: int, steps: int) -> None:
    ptx.clusters_of_two()
    a_map, b_map, c_map = ptx.address(maps), ptx.address(maps) + 128, ptx.address(maps) + 256
    shared = (ptx.shared_address(cuda.shared.array(0, uint8)) + 1023) & -1024
    full, empty = shared + BARRIERS, shared + BARRIERS + 8 * STAGES
    thread, rank = cuda.threadIdx.x, cuda.blockIdx.x & 1
    tiles = range(cuda.blockIdx.x >> 1, rows * columns, cuda.gridDim.x >> 1)

    if thread < STAGES:
        ptx.init_barrier(full + 8 * thread, 1)
        ptx.init_barrier(empty + 8 * thread, 4)  # both warpgroups, of both blocks
        ptx.publish()
    ptx.sync_cluster()

    count = 0  # slices so far: its low bits are the stage, the next bit the barriers' phase
    if thread == CONSUMERS:
        for tile in tiles:
            top, left = corner(tile, rows, columns)
            for step in range(steps):
                stage, k = count & 3, step * DEPTH
                a_tile, barrier = shared + stage * STAGE_BYTES, full + 8 * stage
                b_half = a_tile + A_BYTES + rank * (B_BYTES // 2)
                ptx.wait(empty + 8 * stage, (count >> 2 & 1) ^ 1)
                ptx.expect_bytes(barrier, STAGE_BYTES)
                ptx.load_tile(a_tile, a_map, k, top, barrier)
                ptx.load_tile_for_pair(b_half, b_map, k, left + rank * (WIDTH // 2), barrier)
                count += 1
    elif thread < CONSUMERS:
        warp, lane, member = cuda.shfl_sync(0xFFFFFFFF, thread >> 5, 0), thread & 31, thread & 127
        for tile in tiles:
            top, left = corner(tile, rows, columns)
            sums = ptx.zeros()
            for step in range(steps):
                a_tile = shared + (count & 3) * STAGE_BYTES
                ptx.wait(full + 8 * (count & 3), count >> 2 & 1)
                sums = ptx.wgmma(sums, a_tile + (warp >> 2) * (A_BYTES // 2), a_tile + A_BYTES)
                ptx.wait_for_older_wgmma()
                if step > 0 and member < 2:  # the slice before this one may now be overwritten
                    ptx.arrive(empty + 8 * ((count - 1) & 3), member)
                count += 1
            sums = ptx.finished(sums)
            if member < 2:
                ptx.arrive(empty + 8 * ((count - 1) & 3), member)

            halves = ptx.to_halves(sums)
            place = (lane & 15) * 128 + ((lane >> 4) ^ (lane & 7)) * 16
            for quarter in range(4):
                buffer = shared + OUTPUTS + (2 * warp + (quarter & 1)) * OUT_BYTES
                ptx.wait_for_older_stores()
                cuda.syncwarp()
                ptx.store_matrices(buffer + place, halves[quarter])
                ptx.publish()
                cuda.syncwarp()
                if lane == 0:
                    ptx.store_tile(c_map, left + 64 * quarter, top + 16 * warp, buffer)
        ptx.wait_for_all_stores()
    ptx.sync_cluster()  # a block must outlive its partner's last arrival


def prepare(a: Array, b: Array, c: Array) -> Launch:
    """A function that launches the kernel on these arrays. The copy engine handles ragged edges."""
    maps = host.tensor_maps([(a, HEIGHT), (b, WIDTH // 2), (c, 16)])
    rows, columns = -(-c.shape[0] // (2 * HEIGHT)), -(-c.shape[1] // WIDTH)
    args = (maps, rows, columns, -(-a.shape[1] // DEPTH))
    kernel = host.configured(gemm_wgmma, args, SHARED_BYTES)
    rounds = -(-rows * columns // (cuda.get_current_device().MULTIPROCESSOR_COUNT // 2))
    clusters = -(-rows * columns // rounds)  # as few as finish in that many rounds
    return lambda: kernel[2 * clusters, CONSUMERS + 32, 0, SHARED_BYTES](*args)
