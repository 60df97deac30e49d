"""`fix` finds by trial what its tables lack. Each set-up meets every declared requirement."""

import os
import signal
import subprocess
import time

import pytest

from ..cures import case, draw
from ..support import cache, installs, standins
from ..support.installs import Install
from ..support.machine import Python, isolated
from ..support.programs import COMPILE, LOAD, on_target
from .test_fix import tools

WITH_COVERAGE = Install("3.12", "0.62.0", "pip 12.9", extra=("coverage==7.2.7",))
OLD_BINDINGS = ("cuda-bindings==12.9.0", "cuda-core==0.3.*")
NEEDS_NUMPY_2 = "import numba_bootstrap, numba.cuda, numpy\nnumpy.concat\n"


def files(python):
    """Every file of an environment, less what Python writes as it runs."""
    paths = (path for path in python.prefix.rglob("*") if "__pycache__" not in path.parts)
    return {
        path: path.is_file() and (path.stat().st_size, path.stat().st_mtime_ns) for path in paths
    }


def with_pip(python):
    cache.pip_install("--python", python.prefix, "pip")
    settings = python.prefix / "pyvenv.cfg"
    settings.write_text(settings.read_text().replace("uv = ", "made by venv = "))
    return python


def assert_cured(python, error, command, tmp_path, program=LOAD, **machine):
    assert error in python.call("-c", f"import numba_bootstrap\n{program}", **machine).stderr
    (tmp_path / "scratch é").mkdir()
    fixed = python.cli("fix", "--yes", TMPDIR=tmp_path / "scratch é", **tools(), **machine)
    assert fixed.returncode == 0 and "Fixed." in fixed.stdout, fixed.output
    assert command in fixed.stdout.partition("worked in a scratch environment")[2], fixed.output
    assert python.booted(program, **machine).returncode == 0
    assert not os.listdir(tmp_path / "scratch é") and not list(python.prefix.glob(".numba*"))


def test_uv_upgrades_bindings_that_refuse_the_driver(gpu, tmp_path):
    python = Install("3.12", "0.61.2", "pip 12.9", "0.17.0", OLD_BINDINGS).fresh(
        tmp_path / "my env"
    )
    error = "CUDA driver version 13000 is not supported"
    assert_cured(python, error, "python' cuda-bindings==12.9.", tmp_path, **gpu())


def test_pip_upgrades_a_package_that_numba_does_not_declare(gpu, tmp_path):
    python = with_pip(WITH_COVERAGE.fresh(tmp_path / "env"))
    assert_cured(python, "no attribute 'Tracer'", "-m pip install coverage==", tmp_path, **gpu())


def test_conda_replaces_a_package_that_only_the_users_program_trips_over(tmp_path):
    specs = ("python=3.11", "numba=0.61.2", "numpy=1.26", "packaging", "platformdirs")
    cache.conda_create(tmp_path / "env", *specs, *installs.toolkit_conda("12.9"))
    python = Python(tmp_path / "env")
    (tmp_path / "train.py").write_text(NEEDS_NUMPY_2)
    fixed = python.cli("fix", "--yes", "--check", "python train.py", cwd=tmp_path, **tools())
    assert fixed.returncode == 0 and " numpy==2.2." in fixed.stdout, fixed.output
    assert python.booted(NEEDS_NUMPY_2 + COMPILE).value


@pytest.mark.full
def test_a_target_that_needs_a_driver_to_compile_is_upgraded(tmp_path):
    python = installs.MLIR._replace(mlir="0.4.1").fresh(tmp_path / "env")
    program = on_target("from numba import cuda\nimport numpy\n", "numba-cuda-mlir")
    program += (
        "def kernel(x): x[0] = 1\nnumba_bootstrap.compile_for(kernel, (numpy.ones(1),), 'T4')"
    )
    error = "Failed to load the CUDA dynamic library"
    assert_cured(python, error, "numba-cuda-mlir==0.", tmp_path, program)


def test_numba_cuda_goes_where_no_numba_for_this_python_suits_it(gpu, tmp_path):
    cache.make_venv(
        tmp_path / "env", "3.15", "numba-cuda[cu13]==0.18.1", *installs.toolkit_wheels("13.0")
    )
    python = Python(tmp_path / "env")
    for command in (["doctor"], ["fix", "--dry-run"]):
        said = python.cli(*command, network=False, **tools(), **gpu()).stdout
        assert "numba<" not in said and "search" in said, said
    assert_cured(python, "does not work with Numba", "uninstall", tmp_path, **gpu())


def test_the_users_command_is_the_judge_and_other_packages_keep_what_they_need(tmp_path):
    python = Install("3.12", "0.61.2", "pip 12.9", extra=("numpy==1.26.4", "pytest")).fresh(
        tmp_path / "env"
    )
    (tmp_path / "test_my kernel.py").write_text(f"{NEEDS_NUMPY_2}def test_it(): pass")
    options = {"cwd": tmp_path, **tools()}
    check = ("fix", "--yes", "--check", f"{python.prefix}/bin/pytest -q 'test_my kernel.py'")
    record = python.site / "app-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(
        "Metadata-Version: 2.1\nName: app\nVersion: 1\nRequires-Dist: numpy<2\nRequires-Dist: numba==0.61.2\n"
    )
    before, refused = files(python), python.cli(*check, **options)
    assert refused.returncode == 1 and "Tried numpy" in refused.stdout, refused.output
    assert files(python) == before
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: app\nVersion: 1\n")
    fixed = python.cli(*check, **options)
    assert fixed.returncode == 0 and "Your command passes." in fixed.stdout, fixed.output
    assert "numba==" not in fixed.stdout and python.booted(NEEDS_NUMPY_2 + COMPILE).value


def test_the_environment_stays_as_it_was_unless_all_goes_well(tmp_path):
    python, scratch = WITH_COVERAGE.fresh(tmp_path / "env"), tmp_path / "scratch"
    scratch.mkdir()
    before, machine = files(python), {**tools(), "TMPDIR": scratch}

    declined = python.cli("fix", input="y\nn\n", **machine)
    assert declined.returncode == 1 and "it works" in declined.stdout, declined.output

    command = [python.executable, "-m", "numba_bootstrap", "fix", "--yes"]
    small = ["sh", "-c", f'mount -t tmpfs -o size=200k none {scratch} && exec "$@"', "sh"]
    environ = {name: str(value) for name, value in python.environ(**machine).items()}
    full = subprocess.run(isolated([*small, *command]), env=environ, capture_output=True, text=True)
    assert full.returncode == 1 and "No space left" in full.stdout, full

    with subprocess.Popen(isolated(command), env=environ, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not list(scratch.glob("*/env/lib/*/*/coverage")):
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 128 + signal.SIGTERM

    # This installer fails halfway, in the user's environment alone.
    body = f'{cache.tool("uv")} "$@"; case "$*" in *{python.prefix}*) exit 3; esac'
    standins.script(tmp_path / "bin/uv", body)
    failed = python.cli("fix", "--yes", **{**machine, "PATH": f"{tmp_path}/bin:/usr/bin:/bin"})
    assert failed.returncode == 1 and "are as they were" in failed.stdout, failed.output
    assert files(python) == before and not os.listdir(scratch)


def test_a_drawn_set_up_that_fails_is_cured():
    seed = os.environ.get("BOOTSTRAP_TEST_SEED", "0")
    drawn = filter(None, (draw.drawn(seed, number) for number in range(200)))
    setup, log = next((setup, log) for setup in drawn if (log := case.failure(setup)))
    result = case.cure(setup, log)
    assert case.problems(result) == [], (str(setup), result)
