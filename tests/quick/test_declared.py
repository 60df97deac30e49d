"""--driver and --gpu; and the installs that follow from them."""

import pytest

from numba_bootstrap._cuda.discovery import declared
from numba_bootstrap._cuda.discovery.gpus import DECLARED, Driver
from numba_bootstrap._cuda.discovery.target import Target
from numba_bootstrap._faults import Install
from numba_bootstrap._install import installers, requirements
from numba_bootstrap._rocm import loaded_target as rocm

from .trees import decide, host, toolkit, write

NAMES = {
    "7.5; sm_75; 75; compute_75; T4; Tesla T4; 'tesla-t4'; NVIDIA GeForce RTX 2080 Ti; Quadro RTX 5000; GTX 1650": (
        7,
        5,
    ),
    "A100; NVIDIA A100-SXM4-80GB; NVIDIA A100 80GB PCIe; GPU 0: NVIDIA A30 (UUID: GPU-t4)": (8, 0),
    "A10G; NVIDIA RTX A6000; NVIDIA RTX A1000 Laptop GPU; rtx3090; NVIDIA GeForce RTX 3050 Laptop GPU": (
        8,
        6,
    ),
    "L4; NVIDIA L40S; NVIDIA RTX 5000 Ada Generation; NVIDIA GeForce RTX 4090 D": (8, 9),
    "sm_90a; NVIDIA H100 80GB HBM3; NVIDIA GH200 480GB; H200": (9, 0),
    "Tesla V100-SXM2-16GB; Tesla V100S-PCIE-32GB": (7, 0),
    "sm_120; 12.0; NVIDIA GeForce RTX 5090; NVIDIA RTX PRO 6000 Blackwell Server Edition": (12, 0),
    "NVIDIA B200; sm_100": (10, 0),
}


@pytest.mark.parametrize("names", NAMES)
def test_a_gpu_by_any_of_its_names(names):
    assert {gpu.capability for gpu in declared.gpus(names)} == {NAMES[names]}


def test_a_driver_by_any_of_its_names():
    assert {d.cuda for d in declared.drivers('535, 535.104.05,12.2, R535,"537.13"')} == {(12, 2)}


@pytest.mark.parametrize(
    "flag, value", [("gpu", "T5"), ("gpu", "7.7"), ("gpu", ""), ("driver", "new"), ("driver", "99")]
)
def test_an_unknown_name_gets_a_clear_error(flag, value, python):
    result = python("-m", "numba_bootstrap", "doctor", f"--{flag}={value}")
    assert result.returncode == 2 and f"{value!r} is no " in result.stderr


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
    fix = decide(host(tmp_path, environ=environ, **facts), Target(), Driver()).findings[0].fix
    assert all(pin in fix for pin in expected), fix


def test_a_driver_older_than_the_declared_gpu_is_a_fault(python):
    result = python(
        "-m", "numba_bootstrap", "doctor", "--driver=535", "--gpu=RTX 5090", "--timeout=.01"
    )
    assert "needs a driver for CUDA 12.8" in result.stdout


@pytest.mark.parametrize(
    "prefix, files, expected",
    [
        ("app/.venv", ["app/uv.lock"], "uv add --project ROOT/app nvidia-nvvm==13.0.*; sys_platform != 'darwin'"),
        ("app/.venv", ["app/poetry.lock"], "poetry --directory ROOT/app add nvidia-nvvm==13.0.*; sys_platform != 'darwin'"),
        ("app/other", ["app/uv.lock", "app/poetry.lock"], "python -m pip install nvidia-nvvm==13.0.*"),
        ("app/.pixi/envs/default", ["app/.pixi/envs/default/conda-meta/numba-0.68-0.json"], "pixi add --manifest-path ROOT/app --platform linux-64 cuda-nvcc-impl"),
        ("app/.pixi/envs/default", ["app/.pixi/envs/default/conda-meta/python-3-0.json"], "pixi add --manifest-path ROOT/app --platform linux-64 --pypi nvidia-nvvm==13.0.*"),
        ("env", ["env/conda-meta/python-3-0.json", "site/EXTERNALLY-MANAGED"], "conda install -y -p ROOT/env -c conda-forge cuda-nvcc-impl"),
    ],
)  # fmt: skip
def test_the_fix_goes_to_whoever_manages_the_environment(prefix, files, expected, tmp_path):
    for file in (*files, f"{prefix}/pyvenv.cfg"):
        write(tmp_path / file)
    machine = host(tmp_path, cwd=str(tmp_path / "app"))
    machine.prefix = machine.base_prefix = str(tmp_path / prefix)
    command = installers.command(machine, Install(("nvidia-nvvm==13.0.*",), ("cuda-nvcc-impl",)))
    assert " ".join(command) == expected.replace("ROOT", str(tmp_path))
    assert not installers.is_system_managed(machine)


def test_a_downgrade_is_told(tmp_path):
    for name in ("numba-0.66.0", "numpy-2.0.0", "nvidia_nvvm-13.5.79"):
        (tmp_path / f"site/{name}.dist-info").mkdir(parents=True)
    lines = installers.downgrades(
        host(tmp_path), ["numba<0.66", "numpy>=2.1,<3", "nvidia-nvvm==13.0.*", "pip"]
    )
    assert [line.split()[2] for line in lines] == ["numba", "nvidia-nvvm"]


@pytest.mark.parametrize("version, offered", [("6.3", False), ("10.0", True)])
def test_numba_hip_is_offered_only_for_the_rocm_that_it_matches(version, offered, tmp_path):
    write(tmp_path / f"opt/rocm-{version}/lib/libhsa-runtime64.so")
    assert bool(rocm.decide(host(tmp_path))[1].faults[0].install) == offered


def test_a_mixed_fleet_gets_one_install_and_each_gpu_its_own_driver(python):
    def doctor(*machines):
        flags = [f"--machine={machine}" for machine in machines]
        return python("-m", "numba_bootstrap", "doctor", "--timeout=.01", *flags).stdout

    assert "needs a driver" not in doctor("T4@535", "B200@580")
    assert "The B200 needs a driver for CUDA 12.8" in doctor("T4@580", "B200@535")
    assert doctor("'Tesla T4' @ R535, sm_100@580.65").count("GPU: ") == 2


@pytest.mark.parametrize("value", ["T4", "T4@", "@535", "T5@535", "T4@new"])
def test_an_unknown_machine_gets_a_clear_error(value, python):
    result = python("-m", "numba_bootstrap", "doctor", f"--machine={value}")
    assert result.returncode == 2 and " is no " in result.stderr


@pytest.mark.parametrize(
    "driver, cuda, is_guess",
    [(610, "13.3", False), (615, "13.4", False), (620, "13.5", False), (700, "13.5", True)],
)
def test_past_the_tables_end_a_drivers_cuda_is_called_a_guess(driver, cuda, is_guess, python):
    output = python("-m", "numba_bootstrap", "doctor", f"--driver={driver}", "--timeout=.01").stdout
    assert f"(CUDA {cuda})" in output and ("is a guess" in output) == is_guess


@pytest.mark.parametrize(
    "spec, is_met, is_downgrade",
    [
        ("a!=1.5", False, False), ("a!=1.4", True, False), ("a~=1.2", True, False),
        ("a~=1.2.0", False, True), ("a~=1.6", False, False), ("a==1.5.*", True, False),
        ("a<1.5", False, True), ("a>=1,<2", True, False), ("a=1", True, False),
        ("a=1.4", False, True), ("A==1.4.*; sys_platform != 'darwin'", False, True),
        ("b", False, False), ("--no-deps", False, False),
    ],
)  # fmt: skip
def test_a_requirement_is_read_as_pip_or_conda_reads_it(spec, is_met, is_downgrade):
    assert requirements.all_met([spec], {"a": "1.5"}) == is_met
    assert list(requirements.downgraded([spec], {"a": "1.5"})) == ["a"] * is_downgrade
