"""`python benchmarks/barrier.py`: what our grid-wide barrier costs, beside the driver's.

Two processes take turns, one with the repair and one without. Each times a kernel that does next to
nothing between its barriers.
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys

_PROGRAM = """
import numba_bootstrap
import json, statistics, numpy as np
from numba import cuda

@cuda.jit("void(int32[::1])")
def kernel(x):
    grid = cuda.cg.this_grid()
    for _ in range(2000):
        x[cuda.grid(1)] += 1
        grid.sync()

def microseconds(blocks):
    x, start, end = cuda.to_device(np.zeros(blocks * 128, np.int32)), cuda.event(), cuda.event()
    start.record()
    kernel[blocks, 128](x)
    end.record()
    end.synchronize()
    return start.elapsed_time(end) * 1000 / 2000

(compiled,) = kernel.overloads.values()
units = cuda.get_current_device().MULTIPROCESSOR_COUNT
most = compiled.max_cooperative_grid_blocks(128)
said = {f"us, {n} blocks": statistics.median(microseconds(n) for _ in range(9))
        for n in (8, units, 8 * units)}
print(json.dumps({**said, "registers": compiled.regs_per_thread, "the most blocks": most}))
"""


def measure(disabled: str) -> dict[str, float]:
    """The time of one barrier for some sizes of grid, and what the kernel takes of the GPU."""
    python = [sys.executable, "-S"] if sys.flags.no_site else [sys.executable]
    environ = {**os.environ, "NUMBA_BOOTSTRAP_DISABLE": disabled}
    output = subprocess.check_output([*python, "-W", "ignore", "-c", _PROGRAM], env=environ)
    return dict(json.loads(output))


if __name__ == "__main__":
    rounds = [(measure(""), measure("grid-barrier")) for _ in range(3)]
    for name in rounds[0][0]:
        ours, drivers = (statistics.median(run[name] for run in runs) for runs in zip(*rounds))
        print(f"{name}: ours {ours:.4g}, the driver's {drivers:.4g}, ratio {ours / drivers:.2f}")
