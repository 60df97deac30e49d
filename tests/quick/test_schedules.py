"""The jobs of the `wgmma` kernel, worked through by NumPy, and the cost model's choices."""

import random

import numpy as np
import pytest

from numba_bootstrap.selftest._kernels import cost
from numba_bootstrap.selftest._kernels.layout import DEPTH
from numba_bootstrap.selftest._kernels.schedule import NOT_SPLIT, Schedule
from numba_bootstrap.selftest._kernels.tiles import TILES

H100 = {1: 132, 2: 132, 4: 120}


def worked_through(schedule, a, b):
    """Each block takes its jobs until one has no steps, as the kernel does."""
    (height, width, _), jobs = schedule.tile, schedule.jobs()
    c, places = np.full((len(a), len(b)), np.nan), {}
    for block in range(schedule.blocks):
        for top, left, start, steps, place in jobs[block :: schedule.blocks]:
            if not steps:
                break
            rows, columns = slice(top, top + height), slice(left, left + width)
            depth = slice(start, start + steps * DEPTH)
            parts = [] if place == NOT_SPLIT else places.setdefault(place, [])
            parts.append(a[rows, depth] @ b[columns, depth].T)
            if place == NOT_SPLIT or len(parts) == schedule.parts:
                c[rows, columns] = sum(parts)
        else:
            pytest.fail("a block runs off the end of the list")
    assert all(place < schedule.split_patches * schedule.cluster for place in places)
    return c


@pytest.mark.parametrize("seed", range(60))
def test_the_jobs_make_the_whole_product(seed):
    chance, values = random.Random(seed), np.random.default_rng(seed)
    m, n, k = (chance.randrange(1, 700) for _ in range(3))
    parts = chance.randint(1, -(-k // DEPTH))
    way = (chance.choice(TILES), False, *chance.choice(cost.CLUSTERS), parts)
    schedule = Schedule((m, n, k), chance.choice([4, 12, 132]), *way)
    a, b = (values.integers(-3, 4, (rows, k)).astype(float) for rows in (m, n))
    assert (worked_through(schedule, a, b) == a @ b.T).all()

    jobs = schedule.jobs()[: -schedule.blocks].reshape(-1, schedule.across, schedule.down)
    assert (jobs["top"] == jobs["top"][:, :1]).all(), "blocks side by side share A"
    assert (jobs["left"] == jobs["left"][:, :, :1]).all(), "one above the other, they share B"
    assert (jobs[["start", "steps"]] == jobs[["start", "steps"]][:, :1, :1]).all()


@pytest.mark.parametrize("size", [(1, 8, 8), (5, 16384, 8), (70, 8, 100_000), (10**6, 64, 64)])
@pytest.mark.parametrize("gpu", [H100, {1: 16, 2: 16, 4: 0}], ids=["whole", "a slice"])
def test_any_size_has_a_schedule(size, gpu):
    schedule = cost.cheapest(size, gpu)
    assert sorted(schedule.size) == sorted(size)
    assert 0 < schedule.blocks <= gpu[schedule.cluster] and schedule.parts <= schedule.steps


def test_a_small_output_with_a_long_k_is_split():
    assert cost.cheapest((256, 256, 16384), H100).parts > 1


@pytest.mark.parametrize("side", [1280, 1536, 1792, 2304, 2560])
def test_no_round_is_left_half_empty(side):
    schedule = cost.cheapest((side, side, side), H100)
    assert schedule.turns / (schedule.rounds * schedule.slots) > 0.7
