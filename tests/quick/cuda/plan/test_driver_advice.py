"""The advice suits the platform: Windows, Docker Desktop, Jetson, and ROCm under WSL."""

import re

import pytest

from numba_bootstrap._cuda.discovery import gpus
from numba_bootstrap._cuda.discovery.driver import DriverFile
from numba_bootstrap._cuda.plan import driver_advice

from ...trees import WSL_2, host, on_kernel


def all_advice(machine):
    """What is said for a missing driver, for too old a one, and for every result of cuInit."""
    facts = gpus.machine(machine)
    findings = [driver_advice.failed_init(facts, result) for result in range(1, 1000)]
    findings += [
        driver_advice.missing_driver(facts, DriverFile()),
        driver_advice.none_listed(facts),
    ]
    return "\n".join([*map(str, findings), driver_advice.update_driver(facts, "CUDA 13")])


def test_windows_is_given_no_advice_for_linux(tmp_path):
    advice = all_advice(host(tmp_path, platform="win32"))
    assert not re.search("fork|sudo|container|kernel module|dmesg|libcuda", advice)


@pytest.mark.parametrize(
    "release, files", [("5.10.120-tegra", []), ("5.15.0", ["etc/nv_tegra_release", "dev/nvmap"])]
)
def test_a_jetson_is_told_of_jetpack_and_its_runtime(release, files, tmp_path):
    advice = all_advice(on_kernel(tmp_path, release, *files, machine="aarch64"))
    assert not re.search("--gpus all|nvidia-smi|update the driver", advice)
    assert "--runtime=nvidia" in advice and "upgrade JetPack" in advice


def test_a_container_of_docker_desktop_is_told_to_ask_for_the_gpu(tmp_path):
    finding = driver_advice.missing_driver(gpus.machine(on_kernel(tmp_path, WSL_2)), DriverFile())
    assert finding.level == "note" and "--gpus all" in finding.fix
