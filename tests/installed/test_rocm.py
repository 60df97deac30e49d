"""ROCm and DTK: real Numba 0.53.1, real LLVM and real bitcode; stand-ins for the runtime."""

import os
import re
import shutil

import pytest

from .. import rocm
from ..support import amd, cache, installs, standins
from ..support.machine import IMPORT, execute
from ..support.programs import STATUS
from .test_doctor import doctor, fake_package

GEMM = """
import json, math, sys, types
from numba import float32, roc
from numba.roc.hsadrv import devices

devices.get_context = lambda: types.SimpleNamespace(agent=types.SimpleNamespace(name=b"GPU"))

@roc.jit("void(float32[:, :], float32[:, :], float32[:, :])")
def gemm(a, b, c):
    i, j = roc.get_global_id(0), roc.get_global_id(1)
    total = float32(0)
    for k in range(a.shape[1]):
        total += a[i, k] * b[k, j]
    c[i, j] = math.sin(total)

open("gemm.so", "wb").write(gemm.binary)
"""
VARIABLES = (
    "ROCMLITE_LIBRARY_PATH",
    "NUMBA_CAPTURED_ERRORS",
    "HSAILBIN",
    "NUMBA_ROCM_BC_PATH",
    "NUMBA_HSA_DRIVER",
)
SHOW = f"import json, os; print(json.dumps({{name: os.environ.get(name) for name in {VARIABLES}}}))"


@pytest.fixture(scope="module")
def roc():
    return installs.ROC.get()


def debians():
    if not os.path.exists("/usr/lib/llvm-15/bin/ld.lld") or not os.path.isdir(
        "/usr/lib/x86_64-linux-gnu/amdgcn"
    ):
        raise cache.Unavailable("Debian's llvm-15, lld-15 and rocm-device-libs are not installed")


def assert_compiles(python, folder, gpu="gfx906", **machine):
    program = GEMM.replace("GPU", gpu)
    assert python.stock(program, cwd=folder, **machine).returncode == 1
    result = python.booted(program, cwd=folder, **machine)
    assert (result.returncode, result.warnings) == (0, 0), result.output
    elf = execute(
        ["readelf", "-W", "--file-header", "--dyn-syms", folder / "gemm.so"], os.environ
    ).stdout
    assert "AMD GPU" in elf and "gemm" in elf and not re.search(r" UND +\S", elf)


@pytest.mark.parametrize("gpu", ["gfx906", "gfx90a"])
def test_a_gemm_compiles_with_debians_llvm_and_bitcode(roc, tmp_path, gpu):
    debians()
    (tmp_path / "my temp").mkdir()
    assert_compiles(roc, tmp_path, gpu, TMPDIR=tmp_path / "my temp")


@pytest.mark.parametrize(
    "specs",
    [
        ("rocm-device-libs=2.7.0", "llvm-tools=9.0.1", "lld=12"),
        ("rocm-device-libs=6.4.3", "llvm-tools=19", "lld=19"),
    ],
    ids=["2.7", "6.4"],
)
@pytest.mark.full
def test_a_gemm_compiles_in_a_conda_environment(specs, tmp_path):
    def build(folder):
        cache.conda_create(folder, "python=3.8", *specs)
        cache.pip_install("--python", folder, "numba==0.53.1", *installs.ROC.extra)

    assert_compiles(installs.Python(cache.cached(build, "roc", *specs)), tmp_path)


def test_a_gpu_that_the_bitcode_does_not_know_is_explained(roc):
    debians()
    assert "has nothing for gfx1100" in roc.booted(GEMM.replace("GPU", "gfx1100")).stderr


@pytest.fixture
def dtk(tmp_path):
    """/opt/dtk-24.04 as it is unpacked, with librocmlite beside it, and a GPU."""
    root = tmp_path / "opt/dtk-24.04"
    standins.rocm_libraries(root / "lib", tmp_path / "opt/numba_install_dep")
    for folder in ("llvm/bin", "amdgcn/bitcode"):
        (root / folder).mkdir(parents=True)
    (root / "env.sh").touch()
    standins.driver(root / "cuda/lib64")  # its CUDA compatibility layer
    node = tmp_path / "sys/class/kfd/kfd/topology/nodes/1"
    node.mkdir(parents=True)
    (node / "properties").write_text("simd_count 256\ngfx_target_version 90010\n")
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/kfd").touch()
    return tmp_path


def test_numba_s_reports_roc_as_available(roc, dtk, log):
    machine = {"files": dtk, "STANDIN_LOG": log}
    assert re.search("ROC Available +: False", roc.call("-m", "numba", "-s", **machine).stdout)
    assert re.search("ROC Available +: True", roc.cli("run", "-m", "numba", "-s", **machine).stdout)
    assert set(log.read_text().split()) - {"ROC_Finalize"} == {
        "/opt/dtk-24.04/lib/libhelper.so.1",
        "/opt/dtk-24.04/lib/libhsa-runtime64.so",
        "/opt/numba_install_dep/librocmlite.so",
    }


def test_a_dtk_build_gets_all_five_variables_and_no_patch(roc, dtk):
    """Its marks: `numba.roc`, in a version after 0.53."""
    machine = {"files": dtk, "path": [fake_package(dtk / "site", "numba", "0.58.0")]}
    assert roc.booted(SHOW, **machine).value == {
        "ROCMLITE_LIBRARY_PATH": "/opt/numba_install_dep",
        "NUMBA_CAPTURED_ERRORS": "new_style",
        "HSAILBIN": "/opt/dtk-24.04/llvm/bin",
        "NUMBA_ROCM_BC_PATH": "/opt/dtk-24.04/amdgcn/bitcode",
        "NUMBA_HSA_DRIVER": "/opt/dtk-24.04/lib/libhsa-runtime64.so",
    }
    layer = {"CUDA_PATH": "/opt/dtk-24.04/cuda", "LD_LIBRARY_PATH": "/opt/dtk-24.04/cuda/lib64"}
    report = roc.booted("import numba.roc" + STATUS, **machine, **layer).value
    assert (report["backend"], report["repairs"], report["gpus"][0]["name"]) == (
        "dtk",
        {},
        "gfx90a",
    )
    assert roc.cli("env", **machine).stdout.count("export ") == 5
    assert set(roc.booted("numba_bootstrap.uninstall()\n" + SHOW, **machine).value.values()) == {
        None
    }


@pytest.mark.parametrize("typed", ["{}", '"{}/"', "{}/librocmlite.so", "/nowhere:{}"])
def test_the_users_librocmlite_wins_in_any_form(roc, dtk, typed):
    mine = shutil.copytree(dtk / "opt/numba_install_dep", dtk / "my libs")
    program = "from numba import roc; assert roc.is_available()\n" + SHOW
    result = roc.booted(program, files=dtk, ROCMLITE_LIBRARY_PATH=typed.format(mine))
    assert (result.value["ROCMLITE_LIBRARY_PATH"], result.warnings) == (str(mine), 0)


def test_a_stale_value_is_replaced_with_one_warning(roc, dtk):
    result = roc.booted("import numba.roc\n" + SHOW, files=dtk, NUMBA_HSA_DRIVER="/gone.so")
    assert result.value["NUMBA_HSA_DRIVER"].startswith("/opt/dtk") and result.warnings == 1
    assert roc.booted(SHOW, files=dtk, NUMBA_HSA_DRIVER=0).value["NUMBA_HSA_DRIVER"] == "0"


def test_a_cuda_machine_loads_no_rocm_code_and_the_setting_chooses(built_in, dtk):
    (dtk / "dev/nvidiactl").touch()
    program = f"import sys; {IMPORT}import numba.cuda\nassert not [m for m in sys.modules if m.startswith('numba_bootstrap._rocm.')]\n"
    assert set(built_in.stock(program + SHOW, files=dtk).value.values()) == {None}
    assert built_in.booted(STATUS, files=dtk).value["backend"] == "cuda"
    assert (
        built_in.booted(STATUS, files=dtk, NUMBA_BOOTSTRAP_BACKEND="ROCm").value["backend"] == "dtk"
    )


def test_doctor_on_rocm(roc, no_toolkit, dtk):
    # This librocmlite loads, and cannot compile.
    doctor(roc, 1, "DTK 24.4", "gfx90a", "librocmlite is loaded from", "to compile", files=dtk)
    doctor(no_toolkit, 1, "has no ROCm target", "Hygon's Numba", files=dtk)
    doctor(roc, 1, "'numpy<1.24'", files=dtk, path=[cache.wheels("numpy==1.24.4", python="3.8")])
    (dtk / "opt/dtk-24.04/lib/libhelper.so.1").unlink()
    doctor(roc, 1, "libhelper.so.1: cannot open shared object file", files=dtk)
    (dtk / "dev/kfd").unlink()
    doctor(roc, 1, "A GPU is here, but /dev/kfd is not.", files=dtk)


def test_doctor_knows_a_kfd_that_may_not_be_opened(roc, dtk):
    (dtk / "dev/kfd").chmod(0)
    # In a user namespace of its own, even root has no power over files.
    program = "import os, sys; os.execvp('unshare', ['unshare', '-U', sys.executable, '-m', 'numba_bootstrap', 'doctor'])"
    result = roc.stock(program, files=dtk)
    assert result.returncode == 1 and "usermod -aG render,video" in result.stdout


@pytest.mark.full
def test_fix_fixes_too_new_a_setuptools(tmp_path):
    debians()
    python = installs.ROC._replace(python="3.9", extra=("numpy==1.23.5", "setuptools>=82")).fresh(
        tmp_path / "env"
    )
    assert "pkg_resources" in python.stock("import numba").stderr
    result = python.cli("fix", "--yes", PATH=f"{os.path.dirname(cache.tool('uv'))}:/usr/bin:/bin")
    assert result.returncode == 0 and "'setuptools<81'" in result.stdout, result.output


def test_the_selftest_compiles_for_rocm(roc):
    debians()
    result = roc.cli("selftest")
    assert result.returncode == 0 and result.stdout.count("a code object for gfx906") == 3


def test_the_selftest_launches_its_kernels_where_fresh_memory_holds_junk(roc, tmp_path):
    machine = amd.with_hsa(tmp_path)
    without = roc.cli("selftest", NUMBA_BOOTSTRAP_DISABLE="hidden-arguments", **machine)
    assert "3 of 5 stages failed" in without.stdout
    result = roc.cli("selftest", "--require-gpu", **machine)
    assert result.returncode == 0 and result.stdout.count("largest error") == 3, result.output
    doctor(roc, 0, "A kernel was launched on the gfx90a", "It needs the import", **machine)
    without = roc.cli("doctor", "--verbose", NUMBA_BOOTSTRAP_DISABLE="hidden-arguments", **machine)
    assert without.returncode == 1 and "missed its array" in without.stdout, without.output


def test_some_of_numba_rocs_own_tests_pass(tmp_path):
    outcomes = rocm.suite_outcomes(amd.with_hsa(tmp_path), "hsapy/test_[bp]*.py")
    assert set(outcomes.values()) == {""}, outcomes


def test_compile_for_gives_a_code_object_and_its_needs(roc):
    debians()
    program = """
import json
from numba import float32, roc
def kernel(x):
    shared = roc.shared.array(shape=8, dtype=float32)
    shared[roc.get_local_id(0)] = x[0]
    x[1] = shared[int(x[1])]
built = [numba_bootstrap.compile_for(k, "void(float32[:])", gpu) for k, gpu in ((kernel, "MI50"), (roc.jit(kernel), "MI250X"))]
print(json.dumps([[c.architecture, c.shared_bytes, c.local_bytes, c.registers > 0] for c in built]))
"""
    assert roc.booted(program).value == [["gfx906", 32, 0, True], ["gfx90a", 32, 0, True]]


def test_librocmlite_is_finalized_at_the_end(roc, dtk, log):
    program = "from numba import roc; roc.hlc.libhlc.HLC()"
    assert roc.booted(program, files=dtk, STANDIN_LOG=log).returncode == 0
    assert log.read_text().split()[-1] == "ROC_Finalize"


def test_a_worker_keeps_the_users_librocmlite(roc, dtk):
    mine = shutil.copytree(dtk / "opt/numba_install_dep", dtk / "mine") / "librocmlite.so"
    program = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {IMPORT + SHOW!r}])"
    result = roc.booted(program, files=dtk, ROCMLITE_LIBRARY_PATH=mine)
    assert result.value["ROCMLITE_LIBRARY_PATH"] == str(mine.parent)
