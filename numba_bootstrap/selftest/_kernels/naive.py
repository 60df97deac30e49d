"""Kernel 1: one thread for each element of C, reading straight from global memory."""

from . import Array
from .target import cuda, float32, widen

SIDE = 16


@cuda.jit
def gemm_naive(a: Array, b: Array, c: Array) -> None:
    column, row = cuda.grid(2)
    if row < c.shape[0] and column < c.shape[1]:
        total = float32(0)
        for k in range(a.shape[1]):
            total += widen(a[row, k]) * widen(b[column, k])
        c[row, column] = total
