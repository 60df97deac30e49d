import pytest

from numba_bootstrap._neighbours import torch_builds


@pytest.mark.parametrize(
    "driver, gpus, builds",
    [
        ((13, 0), [(8, 6)], "cu130 cu132 cu126 cu128 cu118"),
        ((12, 2), [(8, 9)], "cu126 cu128 cu118"),
        ((13, 0), [(6, 1)], "cu126 cu118"),
        ((12, 8), [(12, 0)], "cu128"),
        ((11, 4), [(7, 5)], "cu118"),
        ((13, 0), [(7, 0), (10, 0)], ""),
    ],
)
def test_a_build_runs_if_the_driver_is_of_its_series_and_it_has_code_for_each_gpu(
    driver, gpus, builds
):
    assert [build.name for build in torch_builds.runnable(driver, gpus)] == builds.split()
    assert "".join(builds.split()[:1]) in torch_builds.advice(driver, gpus)[1]


def test_no_build_that_is_offered_is_said_to_lack_the_gpu():
    gpus = [(5, 0), (6, 1), (7, 0), (7, 5), (9, 0), (10, 3), (12, 1)]
    for gpu in gpus:
        assert not any(
            torch_builds.lacks(b.cuda, [gpu]) for b in torch_builds.runnable((13, 0), [gpu])
        )
    assert torch_builds.lacks((13, 0), gpus) == (5, 0) and torch_builds.lacks((12, 6), gpus) == (
        10,
        3,
    )
