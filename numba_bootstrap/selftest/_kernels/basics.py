"""Small kernels, one for each thing that a broken set-up tends to get wrong."""

import math

from . import Array
from .target import cuda, float32

THREADS = 64


@cuda.jit
def maths(x: Array, out: Array) -> None:
    """Functions that come from libdevice."""
    i = cuda.grid(1)
    if i < x.size:
        out[i] = math.exp(math.sin(x[i])) + math.log1p(x[i] * x[i]) + math.erf(x[i])


@cuda.jit
def block_sums(x: Array, out: Array) -> None:
    """A reduction in shared memory, with barriers."""
    partial = cuda.shared.array(THREADS, float32)
    thread = cuda.threadIdx.x
    partial[thread] = x[cuda.grid(1)]
    width = THREADS // 2
    while width > 0:
        cuda.syncthreads()
        if thread < width:
            partial[thread] += partial[thread + width]
        width //= 2
    if thread == 0:
        out[cuda.blockIdx.x] = partial[0]


@cuda.jit
def histogram(x: Array, out: Array) -> None:
    """Atomic additions that collide."""
    cuda.atomic.add(out, int(abs(x[cuda.grid(1)]) * 64) % out.size, 1)


@cuda.jit
def clamp(x: Array, out: Array) -> None:
    """Python's `min` and `max`, on floats and on integers."""
    i = cuda.grid(1)
    out[i] = min(max(x[i], float32(-0.5)), float32(0.5)) + max(i % 3, i % 5, 1)
