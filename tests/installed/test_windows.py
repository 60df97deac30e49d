"""Windows, under Wine, with NVIDIA's real DLLs."""

import json
import shutil

import pytest

from numba_bootstrap._core.host import Host
from numba_bootstrap._install import installers

from ..gpu import windows as set_ups
from ..matrix import WINDOWS_CONDA_13
from ..support import cache, installs, standins, wine
from ..support.machine import IMPORT, execute
from ..support.programs import COMPILE, LOAD, LOAD_BARRIER, STATUS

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
    """The variables of a machine with a stand-in nvcuda.dll, where Windows keeps the real one."""
    with cache.scratch() as folder:
        yield with_driver(folder)


def with_driver(folder, **description):
    cache.link_tree(wine.drive(), folder / "machine")
    standins.driver(folder / "machine/drive_c/windows/system32", windows=True, **description)
    return {"WINEPREFIX": folder / "machine"}


def with_cuda_python(version):
    """Code that puts cuda-python on the path, as an install would, .pth files included."""
    if version == "none":
        return ""
    folder = cache.wheels(*CUDA_PYTHON[version], python="3.11", platform="windows")
    return f"import site; site.addsitedir({wine.dos(folder)!r})\n"


@pytest.mark.full
@pytest.mark.parametrize(
    "toolkit",
    ["conda 13.0", "conda 12.9", "pip 12.9", "pip 13.0", "installer 12.9", "installer 13.0"],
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
    [
        ("none", None),
        pytest.param("11", "1", marks=pytest.mark.full),
        pytest.param("12", "1", marks=pytest.mark.full),
        ("13", None),
    ],
)
def test_the_access_violation_is_gone(windows, driver_580, version, binding):
    path = with_cuda_python(version)
    crash = "from numba import cuda; cuda.current_context(); cuda.synchronize()"
    assert (
        "access violation reading 0x0000000000000001"
        in windows.stock(path + crash, **driver_580).stderr
    )
    child = f"import subprocess; subprocess.run([sys.executable, '-c', {path + 'import numba.cuda'!r}], check=True)\n"
    show = f"print(json.dumps(os.environ.get({BINDING!r})))"
    assert (
        windows.stock(f"{path}{IMPORT}import os, sys\n{LOAD}{child}{show}", **driver_580).value
        == binding
    )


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
    report = WINDOWS_CONDA_13.at(tmp_path / "env").booted(LOAD + STATUS, **driver_580).value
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


def copy_of(install, folder, torch=False):
    cache.link_tree(install.get().prefix, folder)
    python = install.at(folder)
    if torch:
        cache.link_tree(wine.torch(set_ups.TORCH), python.site)
    return python


def test_torchs_older_nvjitlink_stops_no_kernel_in_either_order(driver_580, tmp_path):
    python = copy_of(set_ups.numba_cuda("pip 12.9"), tmp_path / "env", torch=True)
    assert "nvJitLinkError" in python.stock(f"import torch\n{LOAD}", **driver_580).stderr
    for imports in ("torch, numba.cuda", "numba.cuda, torch"):
        result = python.booted(f"import {imports}\n{LOAD}{STATUS}", **driver_580)
        assert (result.value["libraries"]["nvjitlink"]["version"], result.warnings) == ("12.9", 0)
    document = json.loads(python.cli("doctor", "--json", **driver_580).stdout)
    assert document["verdict"] == "needs-import" and "nvJitLink" in document["trials"][1]["error"]


@pytest.mark.full
def test_torchs_nvjitlink_counts_only_once_it_is_loaded(driver_580, tmp_path):
    python = copy_of(set_ups.numba_cuda("pip 12.9"), tmp_path / "env", torch=True)
    shutil.rmtree(python.site / "nvidia/nvjitlink")
    assert python.booted(LOAD, **driver_580).output == python.stock(LOAD, **driver_580).output
    result = python.booted(f"import numba.cuda, torch\n{LOAD}", **driver_580)
    assert result.value and result.warnings == 1 and "nvcc-cu12==12.6.*" in result.stderr


@pytest.mark.parametrize(
    "install, use, error",
    [
        (set_ups.numba_cuda("pip 12.9"), "half_arithmetic", 'cannot open source file "cuda_fp16.h"'),
        pytest.param(WINDOWS_CONDA_13, "half_arithmetic", 'cannot open source file "cuda_fp16.h"', marks=pytest.mark.full),
        (WINDOWS_CONDA_13, "grid_sync", "cudadevrt.lib not found"),
    ],
    ids=["numba-cuda's NVRTC", "the built-in NVRTC", "the driver's linker"],
)  # fmt: skip
def test_a_name_with_an_accent_in_the_path(install, use, error, driver_580, tmp_path):
    python, machine = copy_of(install, tmp_path / "José"), set_ups.Machine(real=False)
    python.variables.update(driver_580)
    # The other repairs let it get that far.
    without = f"import os; os.environ['NUMBA_BOOTSTRAP_DISABLE'] = 'ansi-paths'\n{IMPORT}"
    assert error in machine.failures(python, without, names=[use])[0][use]
    assert machine.failures(python, IMPORT, names=[use])[0] == {}


def test_a_cudadevrt_that_is_too_new_is_known_behind_an_accent(tmp_path):
    """Its short name, which the linker would be given, does not tell what it is."""
    python = copy_of(WINDOWS_CONDA_13, tmp_path / "José")
    with cache.scratch() as folder:
        machine = with_driver(folder, release="570.86")
        repairs = python.booted(LOAD_BARRIER + STATUS, **machine).value["repairs"]
    assert "without cudadevrt" in repairs["grid-barrier"]


def test_the_printed_fix_for_torch_alone_runs_in_cmd(driver_580, tmp_path):
    python = copy_of(WINDOWS_CONDA_13._replace(toolkits=""), tmp_path / "my env", torch=True)
    cache.link_tree(cache.wheels("pip"), python.site)
    python.variables.update(
        driver_580, PIP_NO_INDEX=1, PIP_FIND_LINKS=wine.dos(set_ups.wheelhouse())
    )
    assert "nvidia-cuda-nvcc-cu12==12.6.*" in set_ups.run_the_fix(python)
    result = python.booted(f"import torch\n{LOAD}", **driver_580)
    assert (result.value, result.warnings) == ("GeForce RTX 3050", 0)


def test_a_printed_command_runs_in_powershell_where_a_path_has_no_short_name(tmp_path):
    program = standins.script(tmp_path / "José's env (1)/python", 'printf "%s\\n" "$@"')
    arguments = ["-m", "pip", "numpy<2.3,>=1.24", "nvidia-nvvm==13.0.*; sys_platform != 'darwin'"]
    line = installers.typed(
        Host(environ={}, prefix="", platform="win32"), [str(program), *arguments]
    )
    shell, environ = installs.powershell(tmp_path)
    assert execute([shell, "-c", line], environ).stdout.splitlines() == arguments


@pytest.mark.parametrize("environ", ["None", "os.environ.copy()"])
def test_a_plain_subprocess_keeps_the_binding_and_nemo_does_not_see_it(windows, environ):
    child = f"""{with_cuda_python("12")}import json, numba
from nemo.core.utils.numba_utils import is_numba_cuda_fp16_supported as keeps_16_bits
print(json.dumps([numba.config.CUDA_USE_NVIDIA_BINDING, keeps_16_bits()]))"""
    parent = f"import os, subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}], env={environ})"
    program, path = with_cuda_python("12") + IMPORT + parent, [installs.nemos_numba_utils()]
    assert windows.stock(program, path=path).value == [1, False]
    assert windows.stock(program, path=path, **{BINDING: "1"}).value == [1, True]


def test_nothing_speaks_of_fork_and_nvml_is_found_in_nvsmi(windows, tmp_path):
    machine, drive = with_driver(tmp_path, init=3), tmp_path / "machine/drive_c"
    nvsmi = drive / "Program Files/NVIDIA Corporation/NVSMI"
    nvsmi.mkdir(parents=True)
    shutil.move(drive / "windows/system32/nvml.dll", nvsmi)
    output = windows.cli("doctor", **machine).stdout
    assert "cuInit gives 3" in output and "Driver 580.65" in output and "RTX 3050" in output
    assert "fork" not in output.replace(tmp_path.name, "")
