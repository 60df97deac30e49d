"""Pinned releases of numba-cuda, settings left over from old fixes, and other ways to run."""

import re

import pytest

from .. import matrix
from ..support import cache, installs
from ..support.installs import Install
from ..support.machine import IMPORT, execute, isolated
from ..support.programs import COMPILE, LEND_ROW_STACK, LOAD, STATUS
from .test_doctor import doctor
from .test_fix import run_fix
from .test_repairs import home

NAME = "GeForce RTX 3050"


@pytest.mark.parametrize(
    "version",
    ["0.24.0", *(pytest.param(v, marks=pytest.mark.full) for v in ("0.21.3", "0.22.0", "0.23.0", "0.26.0", "0.27.0", "0.28.2", "0.29.0", "0.30.0"))],
)  # fmt: skip
def test_a_pinned_numba_cuda_runs_on_todays_numba(version, gpu):
    python = matrix.DRIFTED._replace(numba_cuda=version).get()
    assert "has no attribute 'NPDatetime'" in python.stock(COMPILE).stderr
    assert python.booted(COMPILE + LOAD, **gpu()).value == NAME


@pytest.mark.full
def test_a_drift_that_shows_only_at_the_first_compile_is_explained():
    python = Install("3.12", "0.62.1", "pip 12.9", "0.19.2", matrix.CORE_0_3).get()
    assert "passmanagers" in python.stock(COMPILE).stderr
    assert "'numba<0.62' numba-cuda==0.19.2" in python.booted(COMPILE).stderr


@pytest.mark.full
def test_where_too_much_has_moved_the_fix_keeps_the_pin(tmp_path):
    python = matrix.OUTGROWN.fresh(tmp_path / "env")
    assert "'numba<0.66'" in python.booted(COMPILE).stderr.rpartition("ImportError")[2]
    run_fix(python, COMPILE)
    assert list(python.site.glob(f"numba_cuda-{matrix.OUTGROWN.numba_cuda}.dist-info"))


OLD_NUMBA_CUDA = Install("3.12", "0.61.2", "system 12.4", "0.4.0")
MVC = "CUDA_ENABLE_MINOR_VERSION_COMPATIBILITY"


@pytest.mark.parametrize("assigned", [False, True], ids=["variable", "assignment"])
@pytest.mark.parametrize(
    "install, name, value, error",
    [
        (installs.BUILT_IN, MVC, 1, "requires ptxcompiler and cubinlinker"),
        (OLD_NUMBA_CUDA, "CUDA_ENABLE_PYNVJITLINK", 1, "pynvjitlink"),
        (
            installs.BUILT_IN,
            "CUDA_MEMORY_MANAGER",
            "rmm.allocators.numba",
            "Failed to use memory manager",
        ),
    ],
    ids=["compatibility", "pynvjitlink", "memory manager"],
)
def test_a_setting_that_cannot_work_is_ignored(install, name, value, error, assigned, gpu):
    python, machine = install.get(), {**gpu(release="570.86"), **home("12.4")}
    program = f"import numba; numba.config.{name} = {value!r}\n{LOAD}" if assigned else LOAD
    machine.update({} if assigned else {f"NUMBA_{name}": value})
    assert error in python.stock(program, **machine).stderr
    result = python.booted(program, **machine)
    assert (result.value, result.warnings) == (NAME, 1) and name in result.stderr


def test_the_fault_that_an_old_setting_was_for_is_repaired_our_way(built_in, gpu, log):
    linker = cache.wheels("nvidia-nvjitlink-cu12==12.9.*")
    program = f"from numba import config, cuda; config.{MVC} = True\n{LOAD}"
    result = built_in.booted(program, path=[linker], **gpu(release="550.54"))
    assert (result.value, result.warnings) == (NAME, 1) and "loaded a cubin" in log.read_text()


def test_a_setting_that_the_target_ignores_draws_no_warning(numba_cuda, gpu):
    result = numba_cuda.booted(
        LOAD, NUMBA_CUDA_ENABLE_PYNVJITLINK=1, **{f"NUMBA_{MVC}": 1}, **gpu()
    )
    assert (result.value, result.warnings) == (NAME, 0)


def test_a_toolkit_in_an_unknown_layout_is_found_below_the_named_root(no_toolkit, tmp_path):
    cache.link_tree(installs.system_toolkit("12.4"), tmp_path)
    (tmp_path / "nvvm/lib64").rename(tmp_path / "libexec")
    (tmp_path / "nvvm").rename(tmp_path / "share")
    assert "libNVVM cannot be found" in no_toolkit.stock(COMPILE, CUDA_HOME=tmp_path).stderr
    result = no_toolkit.booted(COMPILE, CUDA_HOME=tmp_path)
    assert (result.value["release"], result.warnings) == ("12.4", 0)


def test_a_file_that_hides_a_package_is_named(numba_cuda, tmp_path):
    (tmp_path / "cuda.py").touch()
    assert "cuda.py" not in numba_cuda.stock(COMPILE, cwd=tmp_path).stderr
    assert f"rename {tmp_path}/cuda.py" in numba_cuda.booted(COMPILE, cwd=tmp_path).stderr
    doctor(numba_cuda, 0, f"! {tmp_path}/cuda.py hides the package", cwd=tmp_path)
    doctor(numba_cuda, 1, f"rename {tmp_path}/cuda.py", path=[tmp_path])


@pytest.mark.full
@pytest.mark.parametrize("install", [installs.BUILT_IN, installs.NUMBA_CUDA], ids=str)
def test_a_frozen_application(install, source, gpu, tmp_path):
    python = install._replace(extra=(*install.extra, "pyinstaller", str(source))).fresh(
        tmp_path / "env"
    )
    line = f"import os\nif 'STOCK' in os.environ: os.environ['NUMBA_BOOTSTRAP'] = 'off'\n{IMPORT}"
    (tmp_path / "app.py").write_text(line + LOAD + STATUS)
    built = python.call(
        "-m", "PyInstaller", "--log-level=ERROR", "app.py", cwd=tmp_path, PYTHONPATH=None
    )
    assert built.returncode == 0, built.output
    (tmp_path / "env").rename(tmp_path / "gone")
    command, machine = isolated([tmp_path / "dist/app/app"]), {"PATH": "/usr/bin:/bin", **gpu()}
    assert execute(command, {"STOCK": 1, **machine}).returncode == 1
    result = execute(command, machine)
    assert result.value["usable"] and result.warnings == 0
    assert result.value["libraries"]["nvvm"]["path"].startswith(f"{tmp_path}/dist/app")
    assert (result.value["target"]["name"] == "numba-cuda") == bool(install.numba_cuda)


def test_whatever_in_the_current_folder_would_be_imported_is_named_and_not_run(
    numba_cuda, tmp_path
):
    program = f"import sys; early = set(sys.modules)\n{LEND_ROW_STACK}import numba.cuda\n"
    program += "import json; print(json.dumps([n for n, m in sys.modules.items() if n not in early and '.' not in n and str(getattr(m.__spec__, 'origin', '')).endswith('.py')]))"
    used = {*numba_cuda.stock(program).value, "coverage"}  # Numba only looks for the last
    for name in (*used, "train", "queue", "platformdirs"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    said = numba_cuda.call("-P", "-m", "numba_bootstrap", "doctor", cwd=tmp_path).stdout
    named = set(re.findall(r"hides the package `(\w+)`", said))
    assert len(used) > 40 and used - named == set() and not named & {"train", "platformdirs"}
    assert not (tmp_path / "ran").exists()


def test_doctor_knows_what_explain_knows(tmp_path):
    python = installs.Install("3.12", "0.62.0", "pip 12.9", extra=("coverage==7.2.7",)).get()
    doctor(python, 1, "Numba imports coverage if that is installed", "upgrade coverage")
