"""`wgmma_variants.py FOLDER CHECK TILE...` checks each way of using these tiles against float32.

Each must give the same bits when it starts early, and as the smallest tile does with the same split.

FOLDER keeps their PTX, so that a run under a sanitizer need not compile them again. CHECK is the
sanitizer's tool. racecheck takes a second for each way, so there a tile gets two: one of them is
transposed and one is split. The tiles take turns, so that each way is checked with some.
"""

import itertools
import random
import sys
from pathlib import Path

import numba_bootstrap  # noqa: F401  # isort: skip
from numba import cuda

from numba_bootstrap.selftest import _bench, _compile, _driver, _gemm, _hopper
from numba_bootstrap.selftest._compare import agree
from numba_bootstrap.selftest._environment import capability
from numba_bootstrap.selftest._kernels import cost, wgmma
from numba_bootstrap.selftest._kernels.schedule import Schedule
from numba_bootstrap.selftest._kernels.tiles import TILES

MULTIPROCESSORS = 8  # so few that a small product takes several rounds


def schedules(tile, chance):
    """On sizes that no tile and no step divides. Without a split, they take several rounds."""
    for transposed, patch, is_split in itertools.product((False, True), cost.PATCHES, (0, 1)):
        rows, columns = (8 * (n * 9 // 16 + chance.randrange(1, 4)) for n in tile[:2])
        size = (rows, columns, 64 * chance.randrange(8, 11) + 8 * chance.randrange(1, 8))
        whole = Schedule(size, MULTIPROCESSORS, tile, transposed, *patch)
        splits = (whole._replace(parts=parts, multiprocessors=16) for parts in range(2, 17))
        assert whole.rounds > 1
        yield chance.choice([s for s in splits if s.is_possible]) if is_split else whole


def check(schedule, launches):
    rows, columns, k = schedule.size
    a, b, c = _gemm.matrices((columns, rows, k) if schedule.transposed else schedule.size)
    arrays, results = [cuda.to_device(matrix) for matrix in (a, b, c)], []
    plainest = Schedule((len(a), len(b), k), 16, TILES[0], parts=schedule.parts)
    for way, early in ((schedule, False), (schedule, True), (plainest, False))[:launches]:
        arrays[2].copy_to_device(c)
        launch = _hopper.prepare(way, *arrays, early=early)
        launch()
        results.append(arrays[2].copy_to_host())
        _bench.same_bits(str(way), results[-1], results[0])
    print(schedule, agree(results[0], _gemm.reference(a, b), _gemm.TOLERANCE), flush=True)


def main(folder, tool, *indices):
    if _gemm.obstacle("wgmma GEMM", capability()):
        sys.exit(_gemm.obstacle("wgmma GEMM", capability()))
    files = {wgmma.kernel(TILES[int(i)]): Path(folder, f"{i}.ptx") for i in (0, *indices)}
    for kernel, file in files.items():
        if not file.exists():
            file.write_text(_compile.tensor_ptx(kernel))
    _driver.tensor_ptx = lambda kernel: files[kernel].read_text()
    for index in map(int, indices):
        ways, launches = list(schedules(TILES[index], random.Random())), 3
        if tool == "racecheck":
            ways, launches = [ways[index % len(ways)], ways[~index % len(ways)]], 1
        for schedule in ways:
            check(schedule, launches)


main(*sys.argv[1:])
