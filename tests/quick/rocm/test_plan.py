import pytest

from numba_bootstrap._rocm import planner as rocm

from ..trees import host, write


@pytest.mark.parametrize("version, offered", [("6.3", False), ("10.0", True)])
def test_numba_hip_is_offered_only_for_the_rocm_that_it_matches(version, offered, tmp_path):
    write(tmp_path / f"opt/rocm-{version}/lib/libhsa-runtime64.so")
    assert bool(rocm.make_plan(host(tmp_path)).faults[0].install) == offered
