"""Windows, under Wine, with NVIDIA's real DLLs."""

import json
import shutil

import pytest

from ..matrix import WINDOWS_CONDA_13
from ..support import cache, standins, wine
from ..support.machine import IMPORT
from ..support.programs import COMPILE, LOAD, STATUS

BINDING = "NUMBA_CUDA_USE_NVIDIA_BINDING"
CUDA_PYTHON = {
    "none": [],
    "11": ["cuda-python==11.8.7", "cuda-bindings==11.8.7", "pywin32"],
    "12": ["cuda-python==12.9.0", "cuda-bindings==12.9.0", "pywin32"],
    "13": ["cuda-bindings==13.3.1", "cuda-pathfinder==1.8.1"],
}


@pytest.fixture(scope="module")
def windows():
    return WINDOWS_CONDA_13.get()


@pytest.fixture
def driver_580():
    """A stand-in nvcuda.dll, where Windows keeps the real one."""
    system32 = standins.driver(wine.drive() / "drive_c/windows/system32", windows=True)
    yield
    for name in ("nvcuda.dll", "nvml.dll"):
        (system32 / name).unlink()


def with_cuda_python(version):
    """Code that puts cuda-python on the path, as an install would, .pth files included."""
    if version == "none":
        return ""
    folder = cache.wheels(*CUDA_PYTHON[version], python="3.11", platform="windows")
    return f"import site; site.addsitedir({wine.dos(folder)!r})\n"


@pytest.mark.parametrize(
    "toolkit",
    [
        "conda 13.0",
        *(
            pytest.param(other, marks=pytest.mark.full)
            for other in ("conda 12.9", "pip 12.9", "pip 13.0", "installer 12.9", "installer 13.0")
        ),
    ],
)
def test_the_selftest_passes_under_a_path_with_spaces_and_chinese(toolkit, tmp_path):
    install, folder = WINDOWS_CONDA_13._replace(toolkits=toolkit), tmp_path / "我的 环境"
    cache.link_tree(install.get().prefix, folder)
    python, files = install.at(folder), sorted(folder.rglob("*.dll"))
    stock_finds_it = toolkit in ("conda 12.9", "installer 12.9")
    assert ("Could not find module 'nvvm.dll'" in python.stock(COMPILE).stderr) != stock_finds_it
    result = python.call("-m", "numba_bootstrap.selftest", "--json")
    assert result.returncode == 0, result.output
    document = json.loads(result.stdout)
    assert "我的 环境" in document["report"]["libraries"]["nvvm"]["path"]
    assert {s["name"]: s["status"] for s in document["stages"]}[
        "CUDA C++"
    ] == "passed"  # needs a second DLL
    assert sorted(folder.rglob("*.dll")) == files


@pytest.mark.parametrize(
    "version, binding",
    [("none", None), pytest.param("11", "1", marks=pytest.mark.full), ("12", "1"), ("13", None)],
)
def test_the_access_violation_is_gone(windows, driver_580, version, binding):
    path = with_cuda_python(version)
    crash = "from numba import cuda; cuda.current_context(); cuda.synchronize()"
    assert "access violation reading 0x0000000000000001" in windows.stock(path + crash).stderr
    child = f"import subprocess; subprocess.run([sys.executable, '-c', {path + 'import numba.cuda'!r}], check=True)\n"
    show = f"print(json.dumps(os.environ.get({BINDING!r})))"
    assert windows.stock(f"{path}{IMPORT}import os, sys\n{LOAD}{child}{show}").value == binding


def test_the_users_binding_setting_wins(windows):
    program = with_cuda_python("12") + IMPORT + STATUS
    assert windows.stock(program, **{BINDING: "0"}).value["variables"] == {}
    report = windows.stock(program).value
    assert report["variables"] == {BINDING: "1"}
    assert any(finding["code"] == "binding" for finding in report["findings"])


def test_a_parents_variable_is_not_taken_for_the_users(windows):
    inherited = {BINDING: "1", f"BOOTSTRAP_SET_{BINDING}": "1"}  # here there is no cuda-python
    program = f"import json, os; print(json.dumps(os.environ.get({BINDING!r})))"
    assert windows.booted(program, **inherited).value is None


def test_after_import_numba_its_config_follows_and_keeps_the_users_assignments(windows):
    program = f"""{with_cuda_python("12")}import json, os, numba
numba.config.CUDA_LOW_OCCUPANCY_WARNINGS = 7
def look():
    numba.config.reload_config()
    return [numba.config.CUDA_USE_NVIDIA_BINDING, numba.config.CUDA_LOW_OCCUPANCY_WARNINGS]
before = dict(os.environ)
{IMPORT}during = look()
numba_bootstrap.uninstall()
print(json.dumps([during, look(), os.environ == before]))
"""
    assert windows.stock(program).value == [[1, 7], [0, 7], True]


def test_the_binding_is_not_switched_after_numba_cuda_has_loaded(windows):
    program = with_cuda_python("12") + "import numba.cuda\n" + IMPORT + COMPILE + STATUS
    assert windows.stock(program).value["variables"] == {}


def test_a_stale_hand_made_copy_gives_way(windows, tmp_path, driver_580):
    """The copy is from CUDA 13.5, too new for the driver; the package has since gone back to 13.0."""
    cache.link_tree(windows.prefix, tmp_path / "env")
    newer = cache.wheels("nvidia-nvvm==13.5.79", platform="windows")
    shutil.copy(next(newer.rglob("nvvm64_40_0.dll")), tmp_path / "env/Library/bin/nvvm.dll")
    shutil.copy(next(newer.rglob("libdevice.10.bc")), tmp_path / "env/Library/bin/libdevice.10.bc")
    report = WINDOWS_CONDA_13.at(tmp_path / "env").booted(LOAD + STATUS).value
    assert [report["libraries"][kind]["version"] for kind in ("nvvm", "libdevice")] == [
        "13.0",
        "13.0",
    ]
    assert report["passed_over"][0]["path"].endswith("nvvm.dll")


def test_doctor_is_safe_on_a_legacy_code_page(windows):
    result = windows.cli("doctor", PYTHONUTF8="0", PYTHONIOENCODING="cp437", CUDA_HOME="C:\\旧")
    assert result.returncode == 0 and "\n+ Windows" in result.stdout, result.output


def test_run_passes_arguments_and_status_on(windows):
    result = windows.cli("run", "-c", COMPILE + "print(sys.argv[1:]); sys.exit(7)", "a b", "--json")
    assert result.returncode == 7 and "['a b', '--json']" in result.stdout
