"""`fix` really installs, into fresh environments."""

import os
import re
import shutil

import pytest

from .. import matrix
from ..support import cache, installs, standins
from ..support.installs import Install
from ..support.programs import COMPILE, LOAD
from .test_doctor import torch


def tools():
    folders = (os.path.dirname(cache.tool(name)) for name in ("uv", "micromamba"))
    return {"PATH": os.pathsep.join([*folders, "/usr/bin", "/bin"])}


def run_fix(python, program=LOAD, **machine):
    before = python.booted(program, **machine)
    assert before.returncode or before.warnings
    fixed = python.cli("fix", "--yes", **tools(), **machine)
    assert fixed.returncode == 0 and "Fixed." in fixed.stdout, fixed.output
    after = python.booted(program, **machine)
    assert after.value and not after.warnings
    return fixed.stdout


@pytest.mark.parametrize(
    "install, device, command",
    [
        (installs.NO_TOOLKIT, {"release": "550.54"}, "'nvidia-cuda-nvcc-cu12==12.4.*'"),
        (installs.BUILT_IN, {"release": "550.54"}, "'nvidia-nvjitlink-cu12==12.4.*'\n"),
        (Install("3.12", "0.61.2", "pip 13.0"), {"cc": (6, 1)}, "'nvidia-cuda-nvcc-cu12==12.9.*'"),
        pytest.param(
            installs.NUMBA_CUDA, {"cc": (6, 1)}, "'cuda-bindings==12.*'", marks=pytest.mark.full
        ),
        (installs.NUMBA_CUDA, {"release": "570.86"}, "'nvidia-nvjitlink-cu12==12.8.*'"),
        (
            installs.NUMBA_CUDA._replace(
                toolkits="", extra=(*installs.NUMBA_CUDA.extra, "nvidia-nvvm==13.0.*")
            ),
            {},
            "nvrtc",
        ),
    ],
    ids=[
        "no toolkit",
        "too new",
        "6.1 GPU",
        "6.1 GPU, numba-cuda",
        "old driver, numba-cuda",
        "partial toolkit",
    ],
)
def test_an_install_fixes_it(install, device, command, gpu, tmp_path):
    output = run_fix(install.fresh(tmp_path / "my env"), **gpu(**device))
    assert "uv pip install" in output and command in output


@pytest.mark.full
@pytest.mark.parametrize(
    "cell",
    [c for c in matrix.CELLS if not matrix.can_work(c) and not c.windows and not c.mlir],
    ids=str,
)
def test_the_cells_of_the_matrix_that_cannot_work_are_repaired(cell, tmp_path):
    run_fix(cell.fresh(tmp_path / "env"), COMPILE)


def test_pip_fixes_too_new_a_numpy(tmp_path):
    python = installs.OLD_BUILT_IN.fresh(tmp_path / "env")
    cache.pip_install("--python", python.prefix, "--no-deps", "numpy==2.3.5", "pip")
    settings = python.prefix / "pyvenv.cfg"
    settings.write_text(settings.read_text().replace("uv = ", "made by venv = "))
    assert "-m pip install 'numpy<2.3,>=1.24'" in run_fix(python, COMPILE)


def test_it_follows_torch_and_leaves_its_packages_alone(no_toolkit, gpu, tmp_path):
    path = [torch(tmp_path, "12.4"), cache.wheels(*installs.toolkit_wheels("12.4")[1:])]
    result = no_toolkit.cli("fix", input="n\n", path=path, **tools(), **gpu())
    assert result.returncode == 1 and "Nothing was changed" in result.stdout
    assert f"{no_toolkit.executable} 'nvidia-cuda-nvcc-cu12==12.4.*'\n" in result.stdout


def test_it_does_not_run_unasked(no_toolkit):
    result = no_toolkit.cli("fix", **tools())
    assert result.returncode == 1 and "Pass --yes" in result.stdout
    assert not list(no_toolkit.site.glob("nvidia*"))


def test_a_failed_install_is_reported(no_toolkit, tmp_path):
    standins.script(tmp_path / "uv", "exit 3")
    result = no_toolkit.cli("fix", "--yes", PATH=f"{tmp_path}:/usr/bin:/bin")
    assert result.returncode == 1 and "the installer fails" in result.stdout


def test_what_no_install_fixes_exits_1_with_the_fix(built_in, gpu):
    result = built_in.cli("fix", "--yes", **gpu(init=802))
    assert result.returncode == 1 and "nvidia-fabricmanager" in result.stdout
    assert built_in.cli("fix", **gpu()).stdout.startswith("✓ No install is needed, only the import")


def test_a_system_python_is_refused(no_toolkit, tmp_path):
    prefix = tmp_path / "system"  # a Python that is no virtual environment, nor conda's
    cache.link_tree(cache.conda("python=3.12"), prefix)
    shutil.rmtree(prefix / "conda-meta")
    python = installs.Python(prefix)
    (tmp_path / "EXTERNALLY-MANAGED").touch()
    machine = {"path": [no_toolkit.site, tmp_path]}
    assert "externally-managed-environment" in python.cli("doctor", **machine).stdout
    result = python.cli("fix", "--yes", **machine)
    assert (
        result.returncode == 1 and "Not run" in result.stdout and "python3 -m venv" in result.stdout
    )


FLEET = ("--machine", "T4@535", "--machine", "B200@580")


def test_a_mixed_fleet_is_served_by_the_requirements_that_fix_prints(gpu, tmp_path):
    python = installs.NO_TOOLKIT.fresh(tmp_path / "env")
    requirements = python.cli("fix", "--requirements", *FLEET).stdout
    (tmp_path / "requirements.txt").write_text(requirements)
    cache.pip_install("--python", python.prefix, "-r", tmp_path / "requirements.txt")
    for machine in (gpu(release="535.104", cc=(7, 5)), gpu(release="580.65", cc=(10, 0))):
        result = python.booted(LOAD, **machine)
        assert result.value and not result.warnings
    assert python.cli("fix", "--requirements", *FLEET).stdout == ""


@pytest.mark.parametrize("command", ["doctor", "selftest"])
def test_advice_for_a_declared_machine_repeats_its_flags(command, no_toolkit):
    advice = re.findall("numba-bootstrap (?:fix|doctor).*", no_toolkit.cli(command, *FLEET).stdout)
    assert advice and all("T4@535" in line and "B200@580" in line for line in advice)


def test_with_no_driver_in_sight_fix_says_what_it_assumes_and_serves_old_and_new(gpu, tmp_path):
    python = installs.NO_TOOLKIT.fresh(tmp_path / "env")
    said = python.cli("fix", "--yes", **tools()).stdout
    assert "assumes driver 525 or later" in said and "--machine GPU@DRIVER" in said
    for machine in (gpu(release="535.104", cc=(7, 5)), gpu(release="580.65", cc=(12, 0))):
        result = python.booted(LOAD, **machine)
        assert result.value and not result.warnings


@pytest.mark.parametrize("target", ["", installs.NEWEST_NUMBA_CUDA], ids=["built-in", "numba-cuda"])
def test_a_bare_fix_on_the_newest_node_serves_the_oldest_too(target, gpu, tmp_path):
    python = installs.NO_TOOLKIT._replace(numba_cuda=target).fresh(tmp_path / "env")
    run_fix(python, **gpu(release="580.65", cc=(10, 0)))
    result = python.booted(LOAD, **gpu(release="535.104", cc=(7, 0)))
    assert result.value and not result.warnings


def test_what_numbast_lacks_is_not_nothing(gpu, tmp_path):
    (tmp_path / "usr/lib/llvm-19").mkdir(parents=True)
    (tmp_path / "usr/lib/llvm-19/lib").touch()  # which hides clang's headers
    result = installs.NUMBAST.get().cli("fix", "--yes", files=tmp_path, **gpu())
    assert result.returncode == 1 and "libclang-common-19-dev" in result.stdout, result.output
