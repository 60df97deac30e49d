import random

import numpy as np
import pytest

from numba_bootstrap.selftest._kernels import cost
from numba_bootstrap.selftest._kernels.layout import DEPTH
from numba_bootstrap.selftest._kernels.schedule import Schedule
from numba_bootstrap.selftest._kernels.tiles import TILES


def worked_through(schedule, a, b):
    """Each block takes its jobs until one has no steps, as the kernel does."""
    (height, width, _), jobs = schedule.tile, schedule.jobs()
    c, sharers, sums = np.full((len(a), len(b)), np.nan), schedule.down * schedule.across, {}
    for block in range(schedule.blocks):
        for turn, (top, left, start, steps) in enumerate(jobs[block :: schedule.blocks]):
            if not steps:
                break
            rows, columns = slice(top, top + height), slice(left, left + width)
            depth = slice(start, start + steps * DEPTH)
            parts = sums.setdefault((turn, block // schedule.cluster, block % sharers), [])
            parts.append(a[rows, depth] @ b[columns, depth].T)
            if len(parts) == schedule.parts:
                c[rows, columns] = sum(parts)
        else:
            pytest.fail("a block runs off the end of the list")
    return c


@pytest.mark.parametrize("seed", range(60))
def test_the_jobs_make_the_whole_product(seed):
    chance, values = random.Random(seed), np.random.default_rng(seed)
    m, n, k = (chance.randrange(1, 700) for _ in range(3))
    parts = chance.choice([1, chance.randint(1, -(-k // DEPTH))])
    way = (chance.choice(TILES), False, *chance.choice(cost.PATCHES), parts)
    schedule = Schedule((m, n, k), chance.choice([8, 24, 132]), *way)
    a, b = (values.integers(-3, 4, (rows, k)).astype(float) for rows in (m, n))
    assert (worked_through(schedule, a, b) == a @ b.T).all()

    jobs = schedule.jobs()[: -schedule.blocks].reshape(-1, schedule.across, schedule.down)
    assert (jobs["top"] == jobs["top"][:, :1]).all(), "blocks side by side share A"
    assert (jobs["left"] == jobs["left"][:, :, :1]).all(), "one above the other, they share B"
    assert (jobs[["start", "steps"]] == jobs[["start", "steps"]][:, :1, :1]).all()


@pytest.mark.parametrize("patch", cost.PATCHES)
def test_a_patch_fetches_each_row_once_in_whole_swizzles(patch):
    for tile in TILES:
        schedule = Schedule((1000, 1000, 64), 132, tile, False, *patch)
        of_a, of_b, last_of_b = schedule.shares
        assert of_a * schedule.across == tile.height
        copies = 2 if tile.is_wide and schedule.down == 1 else 1
        assert of_b * (schedule.down - 1) + last_of_b * copies == tile.width
        assert max(schedule.shares) <= 256, "the copy engine's limit"
        assert all(share > 0 and share % 8 == 0 for share in schedule.shares)
