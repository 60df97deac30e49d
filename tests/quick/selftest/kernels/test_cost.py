import pytest

from numba_bootstrap.selftest._kernels import cost
from numba_bootstrap.selftest._kernels.tiles import TILES

H100 = dict(
    enumerate([132, 132, 117, 120, 110, 102, 105, 120, 81, 70, 77, 84, 91, 98, 105, 112], 1)
)
SLICE = {**dict.fromkeys(H100, 0), 1: 16, 2: 16}


@pytest.mark.parametrize("size", [(1, 8, 8), (5, 16384, 8), (70, 8, 100_000), (10**6, 64, 64)])
@pytest.mark.parametrize("gpu", [H100, SLICE], ids=["whole", "a slice"])
def test_any_size_has_a_schedule(size, gpu):
    first, *others = cost.shortlist(size, gpu)
    for schedule in (first, *others):
        assert sorted(schedule.size) == sorted(size)
        assert 0 < schedule.blocks <= gpu[schedule.cluster] and schedule.parts <= schedule.steps


@pytest.mark.parametrize("size", [(1112, 1152, 9344), (272, 256, 6064), (2048, 2048, 2048)])
def test_the_schedules_to_try_split_k_alike(size):
    schedules = cost.shortlist(size, H100)
    assert len(schedules) > 5 and len({schedule.parts for schedule in schedules}) == 1


@pytest.mark.parametrize("size", [(1024, 896, 4864), (656, 1280, 5120), (2048, 2048, 2048)])
def test_the_schedules_to_try_have_various_patches(size):
    assert len({(s.down, s.across) for s in cost.shortlist(size, H100)}) >= 5


@pytest.mark.parametrize("size", [(2680, 1920, 6016), (3968, 1280, 5120), (5760, 896, 4864)])
def test_a_wide_tile_saves_a_round_unless_it_is_ruled_out(size):
    narrow = [tile for tile in TILES if not tile.is_wide]
    assert min(schedule.rounds for schedule in cost.shortlist(size, H100)) == 1
    assert min(schedule.rounds for schedule in cost.shortlist(size, H100, narrow)) == 2


def test_a_huge_product_is_not_tried_several_times():
    assert len(cost.shortlist((60_000, 60_000, 60_000), H100)) == 1


def test_a_small_output_with_a_long_k_is_split():
    assert cost.shortlist((256, 256, 16384), H100)[0].parts > 1


@pytest.mark.parametrize("side", [1280, 1536, 1792, 2304, 2560])
def test_no_round_is_left_half_empty(side):
    schedule = cost.shortlist((side, side, side), H100)[0]
    assert schedule.patches / (schedule.rounds * schedule.slots) > 0.7
