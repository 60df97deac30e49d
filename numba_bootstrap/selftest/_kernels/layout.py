"""The numbers that the tensor-core kernels share: of warps, of shared memory, and of fragments."""

WARP_THREADS, WARP_SHIFT = 32, 5  # the shift leads from a thread's number to its warp's
LANE_MASK = WARP_THREADS - 1
HALF_BYTES, WORD_BYTES, BARRIER_BYTES = 2, 4, 8
MAP_BYTES = 128  # of a tensor map, which describes a matrix to the copy engine

DEPTH = 64  # how much of K one step takes
ROW_BYTES = HALF_BYTES * DEPTH
# A row of shared memory has eight chunks. The swizzle XORs a chunk's number with its row's.
CHUNK_BYTES, CHUNK_SHIFT, CHUNK_MASK = 16, 3, 7

# Tensor cores take squares of 16 by 16 halves, which move to and from shared memory as four
# quarters. Eight lanes name the rows of each quarter, and two more bits of a lane say which.
SQUARE, QUARTER = 16, 8
SQUARE_MASK, QUARTER_MASK = SQUARE - 1, QUARTER - 1
SECOND_SHIFT, LATER_PAIR_SHIFT = 3, 4
SQUARE_BYTES = HALF_BYTES * SQUARE  # from a square to the one beside it, before the swizzle
# Four lanes hold a quarter's row of sums, two each.
SUM_ROW_SHIFT, SUM_PAIR_MASK = 2, 3
