"""The portable kernels again, in `numba.roc`'s words."""

import math

from numba import float32, roc

from . import Array
from .half import widen

SIDE = 16


@roc.jit
def maths(x: Array, out: Array) -> None:
    i = roc.get_global_id(0)
    if i < x.size:
        out[i] = math.exp(math.sin(x[i])) + math.log1p(x[i] * x[i]) + math.erf(x[i])


@roc.jit
def gemm_naive(a: Array, b: Array, c: Array) -> None:
    column, row = roc.get_global_id(0), roc.get_global_id(1)
    if row < c.shape[0] and column < c.shape[1]:
        total = float32(0)
        for k in range(a.shape[1]):
            total += widen(a[row, k]) * widen(b[column, k])
        c[row, column] = total


@roc.jit
def gemm_tiled(a: Array, b: Array, c: Array) -> None:
    """For sizes that are multiples of SIDE."""
    a_tile = roc.shared.array(shape=(SIDE, SIDE), dtype=float32)
    b_tile = roc.shared.array(shape=(SIDE, SIDE), dtype=float32)
    x, y = roc.get_local_id(0), roc.get_local_id(1)
    row, left = roc.get_global_id(1), roc.get_group_id(0) * SIDE
    total = float32(0)
    for start in range(0, a.shape[1], SIDE):
        a_tile[y, x] = widen(a[row, start + x])
        b_tile[y, x] = widen(b[left + y, start + x])
        roc.barrier(roc.CLK_LOCAL_MEM_FENCE)
        for i in range(SIDE):
            total += a_tile[y, i] * b_tile[x, i]
        roc.barrier(roc.CLK_LOCAL_MEM_FENCE)
    c[row, left + x] = total
