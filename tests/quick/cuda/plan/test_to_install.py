import pytest

from numba_bootstrap._cuda import planner
from numba_bootstrap._cuda.discovery import declared
from numba_bootstrap._cuda.discovery.gpus import DECLARED, Driver

from ...trees import decide, host, plain_target, toolkit


@pytest.mark.parametrize(
    "drivers, gpus, facts, expected",
    [
        ("535", "T4,A100", {}, ["nvcc-cu12==12.2.*"]),
        ("580,550", "T4", {}, ["nvcc-cu12==12.4.*"]),
        ("580", "V100,H100", {}, ["nvcc-cu12==12.9.*"]),
        ("535", "A100", {"machine": "aarch64"}, ["nvcc-cu12==12.9.*", "nvjitlink-cu12==12.9.*"]),
    ],
)
def test_one_install_serves_all_that_are_declared(drivers, gpus, facts, expected, tmp_path):
    toolkit(tmp_path / "usr/local/cuda", "13.0", **facts)
    environ = {DECLARED: declared.encode(declared.drivers(drivers), declared.gpus(gpus))}
    fix = planner.findings(
        decide(host(tmp_path, environ=environ, **facts), plain_target(), Driver())
    )[0].fix
    assert all(pin in fix for pin in expected), fix
