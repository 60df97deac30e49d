"""Kernel 2: a block copies a tile of A and of B to shared memory, and uses each value 16 times."""

from . import Array
from .target import cuda, float32, widen

SIDE = 16
PADDED = SIDE + 1  # so that a column of the tile lies in 16 different banks


@cuda.jit
def gemm_tiled(a: Array, b: Array, c: Array) -> None:
    a_tile = cuda.shared.array((SIDE, PADDED), float32)
    b_tile = cuda.shared.array((SIDE, PADDED), float32)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    row, left = cuda.blockIdx.y * SIDE + y, cuda.blockIdx.x * SIDE

    total = float32(0)
    for start in range(0, a.shape[1], SIDE):
        k = start + x
        a_tile[y, x] = 0
        b_tile[y, x] = 0
        if k < a.shape[1] and row < a.shape[0]:
            a_tile[y, x] = widen(a[row, k])
        if k < b.shape[1] and left + y < b.shape[0]:
            b_tile[y, x] = widen(b[left + y, k])
        cuda.syncthreads()
        for i in range(SIDE):
            total += a_tile[y, i] * b_tile[x, i]
        cuda.syncthreads()

    if row < c.shape[0] and left + x < c.shape[1]:
        c[row, left + x] = total
