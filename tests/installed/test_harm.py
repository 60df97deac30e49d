"""Set-ups that work stock and must work with the import; and damage that stock does not survive."""

import json
import os

import pytest

from numba_bootstrap._core.host import Host
from numba_bootstrap._cuda.discovery import releases, toolkit

from ..support import cache, installs
from ..support.machine import IMPORT
from ..support.programs import COMPILE, LOAD, STATUS
from .test_doctor import doctor
from .test_repairs import home

NAME = "GeForce RTX 3050"


def both(python, program, **machine):
    """The value that stock and the import agree on, in silence."""
    stock, booted = python.stock(program, **machine), python.booted(program, **machine)
    assert (booted.value, booted.warnings) == (stock.value, 0), booted.output
    return booted.value


def copy_of(cuda, folder):
    cache.link_tree(installs.system_toolkit(cuda), folder)
    return folder


def replace(file, data):
    """Without touching the cache's file, to which this one is a hard link."""
    file.unlink()
    file.write_bytes(data)


def test_the_callers_exception_is_not_read_as_ours(numba_cuda):
    program = (
        "try:\n    from numba import jitclass\nexcept ImportError:\n    import numba.cuda\nprint(1)"
    )
    assert both(numba_cuda, program) == 1


def test_a_users_linker_error_stays_when_the_plan_holds_a_fault(built_in, gpu):
    program = """
import json
from numba import cuda
try:
    cuda.jit("void()", link=["gone.ptx"])(lambda: None)
except Exception as error:
    print(json.dumps(type(error).__name__))
"""
    machine = {**gpu(), **home("12.4")}
    plant = "from numba_bootstrap._cuda.discovery import facts; facts.Facts.unfit = lambda *_: 'is unfit'\n"
    assert not built_in.booted(plant + STATUS, **machine).value["ok"]
    assert built_in.booted(plant + program, **machine).value == "LinkerError"
    assert built_in.stock(program, **machine).value == "LinkerError"


@pytest.mark.parametrize("nvml", ["cut short", "crashes", "hangs"])
def test_a_bad_nvml_harms_nothing(built_in, gpu, nvml):
    """With CUDA 12 and 13 installed the choice hangs on the GPU, so NVML is asked."""
    machine = {**gpu(nvml={"crashes": -1, "hangs": -2}.get(nvml, 0)), **home("13.0")}
    if nvml == "cut short":
        os.truncate(machine["LD_LIBRARY_PATH"] + "/libnvidia-ml.so.1", 5000)
    assert both(built_in, COMPILE, **machine)["release"] == "13.0"
    program = "from numba.cuda.cudadrv import nvvm; print(int(nvvm.is_available()))"
    assert both(built_in, program, NUMBA_DISABLE_CUDA=1, **machine) == 1


@pytest.mark.parametrize(
    "python, program, asked",
    [
        ("no_toolkit", COMPILE + LOAD, 0),
        ("built_in", LOAD, 0),
        ("built_in", COMPILE + STATUS + STATUS, 1),
    ],
    ids=["one toolkit", "the driver has started", "the choice hangs on the GPU"],
)
def test_nvml_is_asked_only_if_it_must_be_and_once(python, program, asked, request, gpu, tmp_path):
    log = tmp_path / "nvml.log"
    log.touch()
    program += "assert 'libnvidia-ml' not in open('/proc/self/maps').read()"
    assert (
        request.getfixturevalue(python)
        .booted(program, STANDIN_NVML_LOG=log, **gpu(), **home("13.0"))
        .value
    )
    assert log.read_text().count("nvmlInit") == asked


def test_an_incomplete_plan_is_made_once_for_an_attempt(no_toolkit, gpu):
    trace = no_toolkit.booted(LOAD, NUMBA_BOOTSTRAP_DEBUG=1, **gpu()).stderr
    assert "is not in any known place" in trace and trace.count("toolkit in /usr/local/cuda ") == 1


@pytest.mark.parametrize("value", ["./v24.3", "v24.3/link/..", "{}/v24.3", "{}/v24.3/link/.."])
def test_a_home_is_taken_as_the_system_takes_it_and_its_version_from_its_files(
    built_in, gpu, tmp_path, value
):
    (copy_of("12.4", tmp_path / "real") / "version.json").unlink()
    (tmp_path / "v24.3").mkdir()
    if "link" in value:
        (tmp_path / "v24.3/link").symlink_to(tmp_path / "real/nvvm")
    else:
        (tmp_path / "real").replace(tmp_path / "v24.3")
    machine = {"CUDA_HOME": value.format(tmp_path), "cwd": tmp_path, **gpu()}
    assert both(built_in, LOAD + COMPILE, **machine)["release"] == "12.4"


@pytest.mark.parametrize("relative", [False, True])
def test_the_loaders_own_driver_stays_when_a_script_edits_the_path(built_in, gpu, relative):
    machine, other = {**gpu(), **home("12.4")}, gpu(gpu="other", init=803)["LD_LIBRARY_PATH"]
    if relative:
        machine.update(cwd=machine["LD_LIBRARY_PATH"], LD_LIBRARY_PATH=".")
    assert (
        both(built_in, f"import os; os.environ['LD_LIBRARY_PATH'] = {other!r}\n{LOAD}", **machine)
        == NAME
    )


@pytest.mark.parametrize("cuda", ["11.8", "12.4", "13.0"])
def test_a_libnvvm_that_is_asked_agrees_with_our_tables(cuda):
    asked = toolkit.ask(
        Host.current(), str(installs.system_toolkit(cuda) / "nvvm/lib64/libnvvm.so.4")
    )
    listed = releases.listed(tuple(map(int, cuda.split("."))))
    assert (asked.ptx, asked.capabilities - {(6, 9)}) == listed  # 6.9 was never sold


def test_a_release_newer_than_our_tables_is_asked(no_toolkit, gpu, tmp_path):
    """It calls itself 14.2, and writes PTX 9.0, which this driver accepts."""
    root = copy_of("13.0", tmp_path / "cuda")
    nvvm = root / "nvvm/lib64/libnvvm.so.4"
    replace(nvvm, nvvm.read_bytes().replace(b"release 13.0", b"release 14.2"))
    (root / "version.json").unlink()
    assert both(no_toolkit, LOAD + COMPILE, CUDA_HOME=root, **gpu())["release"] == "14.2"
    doctor(no_toolkit, 0, "libNVVM 14.2 writes PTX 9.0", CUDA_HOME=root, **gpu(release="570.86"))


@pytest.mark.parametrize(
    "file, damage",
    [("nvvm/lib64/libnvvm.so.4", "cut"), ("nvvm/libdevice/libdevice.10.bc", "cut"),
     ("nvvm/libdevice/libdevice.10.bc", "pointer"), ("lib64/libcudart.so.12", "cut")],
)  # fmt: skip
def test_a_damaged_file_gives_way_with_one_warning(built_in, no_toolkit, tmp_path, file, damage):
    path = copy_of("12.4", tmp_path) / file
    replace(
        path,
        path.read_bytes()[:200_000]
        if damage == "cut"
        else b"version https://git-lfs.github.com/spec/v1\n",
    )
    assert built_in.stock(COMPILE, CUDA_HOME=tmp_path).returncode != 0
    result = built_in.booted(COMPILE, CUDA_HOME=tmp_path)
    assert result.value and result.warnings == 1 and f"{path} is " in result.stderr
    alone = no_toolkit.booted(COMPILE, CUDA_HOME=tmp_path)
    assert (
        alone.returncode == 0
        if "cudart" in file
        else (alone.returncode == 1 and "nvidia-cuda-nvcc" in alone.stderr)
    )


def test_numba_cuda_does_not_load_a_wheel_that_is_cut_short(numba_cuda, tmp_path):
    cache.link_tree(numba_cuda.prefix, tmp_path / "env")
    python = installs.NUMBA_CUDA.at(tmp_path / "env")
    nvvm = python.site / "nvidia/cu13/lib/libnvvm.so.4"
    replace(nvvm, nvvm.read_bytes()[:200_000])
    result = python.booted(COMPILE, **home("13.0"))
    assert (result.value["release"], result.warnings) == ("13.0", 1)
    doctor(python, 1, "is cut short", "--force-reinstall", "nvidia-nvvm==13.0.*")


def test_two_gpus_get_the_toolkit_that_serves_both(built_in, gpu):
    machine = {**gpu(gpu="A100", cc=(8, 0), second=70), **home("13.0")}
    program = "from numba import cuda; cuda.select_device(1)\n" + LOAD
    assert "compute_70" in built_in.stock(program, **machine).stderr
    assert built_in.booted(program, **machine).value == "A100"


def test_a_planted_toolkit_beside_a_loader_entry_is_not_loaded(no_toolkit, tmp_path):
    (copy_of("12.4", tmp_path) / "mylibs").mkdir()
    result = no_toolkit.booted(COMPILE, LD_LIBRARY_PATH=tmp_path / "mylibs")
    assert "is not in any known place" in result.stderr


def test_status_probes_only_when_asked(built_in, gpu, log):
    program = "import json; print(json.dumps([numba_bootstrap.status(probe=p).usable for p in (False, True)]))"
    assert built_in.booted(program, **gpu(init=802)).value == [True, False]
    assert built_in.booted(program, **gpu()).value == [True, True]
    hidden = built_in.booted(STATUS, CUDA_VISIBLE_DEVICES="", **gpu()).value
    assert "hides every GPU" in hidden["reason"] and "cuInit" not in json.dumps(hidden["findings"])


def test_doctors_gates(built_in, gpu):
    def status(*options, **machine):
        return built_in.cli("doctor", *options, **machine).returncode

    assert [status(), status("--require-gpu"), status("--require-gpu", "--strict", **gpu())] == [
        0,
        1,
        0,
    ]
    old = gpu(release="550.54")
    assert [status("--require-gpu", **old), status("--strict", **old)] == [0, 1]


def test_strict_mode_does_not_make_doctor_hang_with_the_driver(built_in, gpu, tmp_path):
    machine = gpu()
    (tmp_path / "hang.c").write_text("int cuDriverGetVersion() { for (;;) sleep(1); }")
    cache.call(
        "gcc",
        "-w",
        "-shared",
        "-fPIC",
        tmp_path / "hang.c",
        "-o",
        machine["LD_LIBRARY_PATH"] + "/libcuda.so.1",
    )
    result = built_in.cli("doctor", "--timeout", "2", NUMBA_BOOTSTRAP="strict", **machine)
    assert result.returncode == 1 and "hung" in result.stdout


def test_strict_mode_spares_the_children_of_run_that_need_no_gpu(built_in, gpu):
    program = """
import os, subprocess, sys
for code in ("import numba", "import numba.cuda"):
    print(subprocess.call([sys.executable, "-c", code], env={**os.environ, "CUDA_VISIBLE_DEVICES": ""}))
"""
    result = built_in.cli("run", "-c", program, NUMBA_BOOTSTRAP="strict", **gpu())
    assert result.stdout.split() == ["0", "1"] and "BootstrapError" in result.stderr
    refused = built_in.cli("run", "-c", "print(1)", NUMBA_BOOTSTRAP="strict")
    assert (refused.returncode, refused.stdout) == (1, "") and "No NVIDIA GPU" in refused.stderr


@pytest.mark.parametrize(
    "whose, keeps_fp16", [("nobody's", False), ("the user's", True), ("ours", False)]
)
def test_a_variable_of_ours_leaves_nemo_as_it_was(built_in, whose, keeps_fp16):
    setting = {
        "the user's": "import os; os.environ['NUMBA_CUDA_USE_NVIDIA_BINDING'] = '1'",
        "ours": "numba_bootstrap._runtime.session.current().variables.set('NUMBA_CUDA_USE_NVIDIA_BINDING', '1')",
    }.get(whose, "")
    ask = "from nemo.core.utils import numba_utils\nprint(int(numba_utils.is_numba_cuda_fp16_supported()))"
    assert (
        built_in.stock(f"{IMPORT}{setting}\n{ask}", path=[installs.nemos_numba_utils()]).value
        == keeps_fp16
    )
