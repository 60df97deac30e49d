"""`python barriers.py [WORD ...]`: threads pass numbers across the grid, with a barrier each round.

One block dawdles in each round, so a barrier that lets any thread through early gives a wrong sum.
The kernels run one after another. With `together` each has a stream, so that they run at the same
time. With `linked` they call PTX that needs cudadevrt, and with `cached` they use Numba's cache.
"""

import atexit
import faulthandler
import json
import math
import os
import random
import sys
import tempfile

import numba_bootstrap  # isort: skip

import numpy as np

if "CENSUS_MLIR" in os.environ:
    from numba_cuda_mlir import cuda
else:
    from numba import cuda

ROUNDS = 100  # even, so that each number ends where it began
SHAPES = [
    ((1, 1, 1), (1, 1, 1)),
    ((2, 1, 1), (32, 1, 1)),
    ((3, 2, 2), (5, 3, 3)),
    ((1, 1, 7), (1, 40, 1)),
    ((cuda.get_current_device().MULTIPROCESSOR_COUNT * 2, 1, 1), (128, 1, 1)),
]
draw = random.Random(os.environ.get("BOOTSTRAP_TEST_SEED", "0")).choices
SHAPES += [(tuple(draw(range(1, 5), k=3)), tuple(draw(range(1, 8), k=3))) for _ in range(5)]
NEEDS_CUDADEVRT = """
.version 7.0
.target sm_75
.address_size 64
.extern .func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope);
.extern .func (.param .b32 error) cudaCGGetSize(.param .b64 threads, .param .b64 grids, .param .b64 handle);
.visible .func (.param .b32 status) grid_size(.param .b64 result)
{
    .reg .b64 value;
    .param .b32 scope;
    .param .b32 error;
    .param .b64 handle;
    .param .b64 threads;
    .param .b64 grids;
    .param .b64 given;
    st.param.b32 [scope], 1;
    call (handle), cudaCGGetIntrinsicHandle, (scope);
    ld.param.b64 value, [handle];
    st.param.b64 [given], value;
    ld.param.b64 value, [result];
    st.param.b64 [threads], value;
    st.param.b64 [grids], value;
    call (error), cudaCGGetSize, (threads, grids, given);
    st.param.b32 [status], 0;
    ret;
}
"""
options = {"cache": "cached" in sys.argv}
if "linked" in sys.argv:
    with tempfile.NamedTemporaryFile("w", suffix=".ptx", delete=False) as file:
        file.write(NEEDS_CUDADEVRT)
    atexit.register(os.unlink, file.name)
    options["link"] = [file.name]
    grid_size = cuda.declare_device("grid_size", "int32()")
else:
    grid_size = cuda.jit(lambda: 1, device=True)


@cuda.jit(**options)
def kernel(x, idle, running):
    grid, one = cuda.cg.this_grid(), int(grid_size() > 0)
    block = cuda.blockIdx.x + cuda.gridDim.x * (cuda.blockIdx.y + cuda.gridDim.y * cuda.blockIdx.z)
    lane = cuda.threadIdx.x + cuda.blockDim.x * (
        cuda.threadIdx.y + cuda.blockDim.y * cuda.threadIdx.z
    )
    threads = cuda.blockDim.x * cuda.blockDim.y * cuda.blockDim.z
    i, count = block * threads + lane, x.shape[1]
    if i == 0 and cuda.atomic.add(running, 0, 1) > 0:
        running[1] = 1  # another kernel has not ended yet
    for turn in range(ROUNDS):
        if i == turn * 997 % count:
            for _ in range(200):
                idle[i] = math.sin(idle[i] + 1.0)
        x[1 - turn % 2, i] = x[turn % 2, count - 1 - i] + one
        grid.sync()
    if i == 0:
        cuda.atomic.add(running, 0, -1)


running, launches = cuda.to_device(np.zeros(2, np.int32)), []
for blocks, threads in SHAPES * 2:
    count, stream = math.prod(blocks + threads), cuda.stream() if "together" in sys.argv else 0
    start = np.arange(count, dtype=np.int64) * 1000
    x, idle = cuda.to_device(np.stack([start, 0 * start])), cuda.to_device(np.zeros(count))
    launches.append((blocks, threads, stream, x, idle, start + ROUNDS))
for blocks, threads, stream, x, idle, _ in launches:
    kernel[blocks, threads, stream](x, idle, running)
faulthandler.dump_traceback_later(40, exit=True)  # a barrier that fails may never return
cuda.synchronize()
said = {
    "wrong": [shape for *shape, _, x, _, right in launches if (x.copy_to_host()[0] != right).any()],
    "overlapped": bool(running.copy_to_host()[1]),
    "repaired": "grid-barrier" in numba_bootstrap.status().to_dict()["repairs"],
}
print(json.dumps(said))
