"""Rung 1: one thread for each element of C, reading straight from global memory."""

from __future__ import annotations

from numba import cuda, float32

from . import Array, Launch

SIDE = 16


@cuda.jit
def gemm_naive(a: Array, b: Array, c: Array) -> None:
    column, row = cuda.grid(2)
    if row < c.shape[0] and column < c.shape[1]:
        total = float32(0)
        for k in range(a.shape[1]):
            total += float32(a[row, k]) * float32(b[column, k])
        c[row, column] = total


def prepare(a: Array, b: Array, c: Array) -> Launch:
    """A function that launches the kernel on these arrays."""
    grid = (-(-c.shape[1] // SIDE), -(-c.shape[0] // SIDE))
    return lambda: gemm_naive[grid, (SIDE, SIDE)](a, b, c)
