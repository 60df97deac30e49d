"""Kernel 5, for Hopper: the copy engine (TMA) feeds `wgmma`, which reads shared memory by itself.

Blocks stay resident and work through a list of jobs, each a tile of C. In a block, one warp
produces: it orders the copies. Warpgroups consume: each multiplies 64 rows and sends them off,
while the copies for the next job arrive. The blocks of a cluster take neighbouring tiles, and each
fetches a share of what they have in common for all of them. Where the tiles are too few to fill the
GPU, a cluster also splits K, and adds the parts up in a fixed order. `schedule.py` lists the jobs.
"""

from __future__ import annotations

import functools

from . import Kernel, ptx
from .layout import (
    BARRIER_BYTES,
    CHUNK_BYTES,
    DEPTH,
    LANE_MASK,
    LATER_PAIR_SHIFT,
    MAP_BYTES,
    QUARTER,
    QUARTER_MASK,
    ROW_BYTES,
    SECOND_SHIFT,
    WARP_SHIFT,
    WARP_THREADS,
    WORD_BYTES,
)
from .schedule import JOB
from .target import cuda, int32
from .tiles import GROUP_ROWS, GROUP_SHIFT, GROUP_THREADS, PIECE, PIECE_BYTES, WARP_ROWS, Tile

MEMBER_MASK, GROUP_WARP_MASK = GROUP_THREADS - 1, GROUP_THREADS // WARP_THREADS - 1
GROUP_WARP_SHIFT = GROUP_SHIFT - WARP_SHIFT
A_MAP, B_MAP, LAST_B_MAP, C_MAP = MAPS = range(0, 4 * MAP_BYTES, MAP_BYTES)
TOP, LEFT, START, STEPS, JOB_BYTES = range(0, JOB.itemsize + 1, WORD_BYTES)


@functools.lru_cache(maxsize=None)
def kernel(tile: Tile) -> Kernel:
    """The kernel for one tile, whose numbers the compiler takes for constants."""
    height, width, stages = tile
    groups, pieces, buffers, stage_bytes = tile.groups, tile.pieces, tile.buffers, tile.stage_bytes
    producer = groups * GROUP_THREADS // WARP_THREADS
    # Shared memory has the stages, each with A and then B; the buffers for C; and the barriers.
    b_offset, buffers_offset = height * ROW_BYTES, stages * stage_bytes
    full_offset = buffers_offset + groups * buffers * PIECE_BYTES
    empty_offset = full_offset + stages * BARRIER_BYTES
    stage_distance = stage_bytes // ptx.DESCRIPTOR_UNIT
    strip_bytes, is_wide, span = tile.strip_bytes, tile.is_wide, tile.span
    # Only a whole warpgroup can lend its registers. Three of its warps then have nothing to do.
    threads = groups * GROUP_THREADS + (GROUP_THREADS if is_wide else WARP_THREADS)

    multiply = ptx.wgmma(width, span)
    give_sums, add_sums = ptx.give_sums(width), ptx.add_sums(width)
    store_halves, store_transposed = ptx.store_halves(width), ptx.store_halves(width, True)
    init_barriers = ptx.init_barriers(stages)
    wait_for_a_buffer = ptx.wait_for_stores(buffers - 1)

    # Arithmetic is slow beside a running `wgmma`, so it stays in 32 bits. Python's `//` and `%`
    # would call a library, and the linker would then make each `wgmma` wait for the one before.
    def gemm_wgmma(jobs: int, parts: int, down: int, across: int, transposed: int) -> None:
        ptx.declare_registers()
        shared, thread = ptx.shared_memory(), cuda.threadIdx.x
        full, empty = shared + full_offset, shared + empty_offset
        summed = empty + stages * BARRIER_BYTES
        warp, group = ptx.of_warp(thread >> WARP_SHIFT), ptx.of_warp(thread >> GROUP_SHIFT)
        lane, member = thread & LANE_MASK, thread & MEMBER_MASK
        # A cluster has a patch of blocks for each part of K. Those count down first.
        sharers, place = int32(down * across), ptx.place_in_cluster(shared)
        down_shift, across_shift = down >> 1, across >> 1  # the logarithm of 1, 2 or 4
        rank, part = int32(place & (sharers - 1)), int32(place >> (down_shift + across_shift))
        first_sharer = int32(place - rank)
        patch_row, patch_column = rank & (down - 1), rank >> down_shift
        b_map = int32(LAST_B_MAP if patch_row == down - 1 else B_MAP)
        first_job, round_bytes = jobs + JOB_BYTES * cuda.blockIdx.x, JOB_BYTES * cuda.gridDim.x

        def after(stage: int, phase: int) -> tuple[int, int]:
            wraps = stage == stages - 1
            return int32(0 if wraps else stage + 1), int32(phase ^ 1 if wraps else phase)

        def copies_of(job: int) -> tuple[int, int, int, int]:
            top, left = ptx.read_word(job + TOP), ptx.read_word(job + LEFT)
            return top, left, ptx.read_word(job + START), ptx.read_word(job + STEPS)

        def produce(next_top: int, next_left: int, next_k: int, next_steps: int) -> None:
            """Fill each stage as soon as every consumer in the patch has released it."""
            # Blocks side by side share A, and one above the other they share B: `Schedule.shares`.
            a_share = patch_column * (height >> across_shift)
            b_share = patch_row * (width >> down_shift & ~QUARTER_MASK)
            top_row = (1 | 1 << down) * (1 | 1 << 2 * down if across > 2 else 1)
            a_sharers = int32(top_row << (first_sharer + patch_row) if across > 1 else 0)
            b_sharers = int32(((1 << down) - 1) << (place - patch_row) if down > 1 else 0)
            job, stage, phase = first_job, int32(0), int32(0)
            ptx.wait_for_last_kernel()
            while ptx.of_warp(next_steps) != 0:
                top, left, k = ptx.of_warp(next_top), ptx.of_warp(next_left), ptx.of_warp(next_k)
                end = int32(k + ptx.of_warp(next_steps) * DEPTH)
                job += round_bytes
                next_top, next_left, next_k, next_steps = copies_of(job)
                while k != end:
                    a = shared + stage * stage_bytes + a_share * ROW_BYTES
                    b = shared + stage * stage_bytes + b_offset + b_share * ROW_BYTES
                    barrier = full + stage * BARRIER_BYTES
                    ptx.wait(empty + stage * BARRIER_BYTES, phase ^ 1)
                    ptx.expect_bytes(barrier, stage_bytes)
                    if a_sharers:
                        ptx.load_tile_for(a, A_MAP, k, top + a_share, barrier, a_sharers)
                    else:
                        ptx.load_tile(a, A_MAP, k, top, barrier)
                    if b_sharers:
                        ptx.load_tile_for(b, b_map, k, left + b_share, barrier, b_sharers)
                    else:
                        ptx.load_tile(b, b_map, k, left, barrier)
                        if is_wide:
                            ptx.load_tile(b + span * ROW_BYTES, b_map, k, left + span, barrier)
                    k = int32(k + DEPTH)
                    stage, phase = after(stage, phase)
            for _ in range(stages if sharers > 1 else 0):  # outlive the neighbours' arrivals
                ptx.wait(empty + stage * BARRIER_BYTES, phase ^ 1)
                stage, phase = after(stage, phase)

        def release(stage: int) -> None:
            if member < sharers:
                ptx.arrive(empty + stage * BARRIER_BYTES, first_sharer + member)

        def gathers() -> bool:
            """Each warp's sums go to the part that sends them, and take the place of its stages.

            Whichever part that is, it starts from the first part's sums and adds the others in
            their order. So the result depends on neither the tile nor the place within it.
            """
            # To send a transposed piece takes a whole warpgroup.
            shift = int32(GROUP_WARP_SHIFT if transposed else 0)
            turn = ptx.divide(warp >> shift, parts)
            sender = (warp >> shift) - turn * parts
            strip = (turn << shift) + (warp & ((1 << shift) - 1))
            inbox = shared + strip * (parts - 1) * strip_bytes + lane * CHUNK_BYTES
            ptx.expect_bytes(summed, (parts - 1) * strip_bytes if part == sender else 0)
            ptx.meet_cluster()  # after which no stage is in use
            if part != sender:
                ours = inbox + ((sender if part == 0 else part) - 1) * strip_bytes
                give_sums(ours, sender * sharers + rank, summed)
            else:
                ptx.wait(summed, 0)
                # The first two parts may be added either way round.
                first_part = inbox + (part - 1) * strip_bytes if part > 1 else 0
                add_sums(inbox, inbox + (parts - 1) * strip_bytes, first_part)
            return bool(part == sender)

        def send(top: int, left: int) -> None:
            """The epilogue: round a warpgroup's sums, and hand them over in pieces."""
            top, quarter_row = top + group * GROUP_ROWS, lane & QUARTER_MASK
            lower, right = (lane >> SECOND_SHIFT) & 1, lane >> LATER_PAIR_SHIFT
            strip = (warp & GROUP_WARP_MASK) * WARP_ROWS  # the rows of a piece that this warp sends
            ptx.wait_for_all_stores()
            piece, turn = int32(0), int32(0)
            while piece != pieces:
                buffer = shared + buffers_offset + (group * buffers + turn) * PIECE_BYTES
                first = left + (width - PIECE if piece == pieces - 1 else piece * PIECE)
                wait_for_a_buffer()
                if transposed:  # a warp's rows become columns, so it writes to every warp's strip
                    row, chunk = right * QUARTER + quarter_row, strip // QUARTER + lower
                    ptx.sync_group(group)
                    store_transposed(
                        buffer + row * ROW_BYTES + (chunk ^ quarter_row) * CHUNK_BYTES, piece
                    )
                    ptx.publish()
                    ptx.sync_group(group)
                    ptx.store_tile(C_MAP, top, first + strip, buffer + strip * ROW_BYTES)
                else:
                    row = strip + lower * QUARTER + quarter_row
                    ptx.sync_warp()
                    store_halves(
                        buffer + row * ROW_BYTES + (right ^ quarter_row) * CHUNK_BYTES, piece
                    )
                    ptx.publish()
                    ptx.sync_warp()
                    ptx.store_tile(C_MAP, first, top + strip, buffer + strip * ROW_BYTES)
                piece, turn = int32(piece + 1), int32(0 if turn == buffers - 1 else turn + 1)

        def consume(steps: int) -> None:
            """Multiply each stage as it fills, and release the one before it."""
            a = ptx.descriptor_address(shared + group * GROUP_ROWS * ROW_BYTES)
            b = ptx.descriptor_address(shared + b_offset)
            job, stage, phase, last = first_job, int32(0), int32(0), int32(0)
            while steps != 0:
                top, left = ptx.read_word(job + TOP), ptx.read_word(job + LEFT)
                job += round_bytes
                following, step = ptx.read_word(job + STEPS), int32(0)
                while step != steps:
                    ptx.wait(full + stage * BARRIER_BYTES, phase)
                    multiply(a + stage * stage_distance, b + stage * stage_distance, step)
                    ptx.wait_for_older_wgmma()
                    if step != 0:
                        release(last)
                    last, step = stage, int32(step + 1)
                    stage, phase = after(stage, phase)
                top, left = ptx.of_warp(top), ptx.of_warp(left)
                steps = ptx.of_warp(following)
                ptx.wait_for_all_wgmma()
                release(last)
                if parts == 1 or gathers():
                    send(top, left)
            ptx.wait_for_all_stores()

        def start() -> None:
            ptx.sync_barriers()
            if sharers > 1:
                ptx.meet_cluster()
            ptx.let_next_kernel_start()

        if warp >= producer:
            if is_wide:
                ptx.lend_registers()
            first_top, first_left, first_k, first_steps = copies_of(first_job)
            ptx.prefetch_map(A_MAP)
            ptx.prefetch_map(b_map)
            start()
            if not is_wide or warp == producer:
                produce(first_top, first_left, first_k, first_steps)
            if parts > 1:
                ptx.meet_cluster()
        else:
            if is_wide:
                ptx.take_registers()
            if warp < 3:  # one for each kind of barrier: `full`, `empty` and `summed`
                arrivals = 1 if warp == 0 else sharers * groups if warp == 1 else producer
                init_barriers(full + warp * stages * BARRIER_BYTES, arrivals)
            else:
                ptx.prefetch_map(C_MAP)
            start()
            consume(ptx.of_warp(ptx.read_word(first_job + STEPS)))

    shared_bytes = empty_offset + 2 * stages * BARRIER_BYTES
    return Kernel(gemm_wgmma, (9, 0, "a"), threads, shared_bytes, len(MAPS))
