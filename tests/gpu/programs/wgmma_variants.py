"""`wgmma_variants.py FOLDER TILE...` checks each way of using these tiles against float32.

FOLDER keeps their PTX, so that a run under a sanitizer need not compile them again.
"""

import itertools
import random
import sys
from pathlib import Path

import numba_bootstrap  # noqa: F401  # isort: skip
from numba import cuda

from numba_bootstrap.selftest import _compile, _driver, _gemm, _hopper
from numba_bootstrap.selftest._compare import agree
from numba_bootstrap.selftest._environment import capability
from numba_bootstrap.selftest._kernels import cost, wgmma
from numba_bootstrap.selftest._kernels.schedule import Schedule
from numba_bootstrap.selftest._kernels.tiles import TILES

MULTIPROCESSORS = 8  # so few that a small product takes several rounds


def schedules(tile, chance):
    """On sizes that no tile and no step divides, with whole rounds before any split."""
    for transposed, cluster, parts in itertools.product((False, True), cost.CLUSTERS, (1, 3)):
        rows, columns = (n * 9 // 2 + 8 * chance.randrange(1, 4) for n in tile[:2])
        size = (rows, columns, 64 * chance.randrange(3, 6) + 8 * chance.randrange(1, 8))
        yield Schedule(size, MULTIPROCESSORS, tile, transposed, *cluster, parts)


def check(schedule):
    rows, columns, k = schedule.size
    a, b, c = _gemm.matrices((columns, rows, k) if schedule.transposed else schedule.size)
    arrays = [cuda.to_device(matrix) for matrix in (a, b, c)]
    launch = _hopper.prepare(schedule, *arrays)
    for _ in range(2 if schedule.parts > 1 else 1):  # a split must leave its sums at zero
        arrays[2].copy_to_device(c)
        launch()
        verdict = agree(arrays[2].copy_to_host(), _gemm.reference(a, b), _gemm.TOLERANCE)
    print(schedule, verdict, flush=True)


def main(folder, *indices):
    if _gemm.obstacle("wgmma GEMM", capability()):
        sys.exit(_gemm.obstacle("wgmma GEMM", capability()))
    for index in indices:
        tile, file = TILES[int(index)], Path(folder, f"{index}.ptx")
        if not file.exists():
            file.write_text(_compile.tensor_ptx(wgmma.kernel(tile)))
        _driver.tensor_ptx = lambda kernel, file=file: file.read_text()
        for schedule in schedules(tile, random.Random()):
            assert schedule.rounds > 1 and (schedule.parts == 1 or schedule.split_patches)
            check(schedule)


main(*sys.argv[1:])
