"""The advice suits the platform: Windows, Docker Desktop, Jetson, and ROCm under WSL."""

import re

import pytest

from numba_bootstrap import _backends
from numba_bootstrap._cuda.commands import description
from numba_bootstrap._cuda.discovery import declared, gpus
from numba_bootstrap._cuda.discovery.driver import DriverFile
from numba_bootstrap._cuda.discovery.gpus import DECLARED
from numba_bootstrap._cuda.discovery.target import Target
from numba_bootstrap._cuda.plan import driver_advice
from numba_bootstrap._faults import Install
from numba_bootstrap._install import installers
from numba_bootstrap._rocm import backend as rocm

from .trees import decide, host, write

WSL_1, WSL_2 = "4.4.0-19041-Microsoft", "5.15.167.4-microsoft-standard-WSL2"


def on_kernel(root, release, *files, **facts):
    for file in ("proc/sys/kernel/osrelease", *files):
        write(root / file)
    (root / "proc/sys/kernel/osrelease").write_text(release + "\n")
    return host(root, **facts)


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


@pytest.mark.parametrize(
    "release, is_declared, is_fault", [(WSL_1, False, True), (WSL_1, True, False), (WSL_2, False, False), (WSL_2, True, False)]
)  # fmt: skip
def test_only_wsl_1_is_called_wsl_1(release, is_declared, is_fault, tmp_path):
    value = declared.encode(declared.drivers("535"), declared.gpus("T4"))
    machine = on_kernel(tmp_path, release, environ={DECLARED: value} if is_declared else {})
    decision = decide(machine, Target(), gpus.Driver())
    seen = description.of(decision, DriverFile(), None, None, [])
    assert sum("WSL 1" in finding.text for finding in seen.findings) == is_fault


def test_a_container_of_docker_desktop_is_told_to_ask_for_the_gpu(tmp_path):
    finding = driver_advice.missing_driver(gpus.machine(on_kernel(tmp_path, WSL_2)), DriverFile())
    assert finding.level == "note" and "--gpus all" in finding.fix


def test_rocm_under_wsl_has_a_gpu_without_kfd(tmp_path):
    files = ("dev/dxg", "opt/rocm/lib/libhsa-runtime64.so", "usr/local/cuda/nvvm/file")
    machine = on_kernel(tmp_path, WSL_2, *files)
    codes = {finding.code for finding in rocm.describe(None, machine, None).findings}
    assert _backends.chosen(machine).name == "rocm"
    assert "rocm-wsl" in codes and not codes & {"no-gpu", "kfd-missing", "kfd-permission"}
    write(tmp_path / "usr/lib/wsl/lib/libcuda.so.1")
    assert _backends.chosen(machine).name == "cuda"


@pytest.mark.parametrize("is_named", [True, False])
def test_on_windows_conda_is_started_by_its_program_and_not_its_bat_file(is_named, tmp_path):
    program = tmp_path / ("elsewhere/conda.exe" if is_named else "base/Scripts/conda.exe")
    for file in (program, "base/condabin/conda.bat", "env/conda-meta/numba-0.68.1-0.json"):
        write(tmp_path / file)
    environ = {"PATH": f"{tmp_path}/base/condabin", "CONDA_EXE": str(program) * is_named}
    machine = host(tmp_path, environ=environ, platform="win32")
    assert installers.command(machine, Install((), ("cuda-version<13",)))[0] == str(program)
