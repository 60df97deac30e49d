"""numba-cuda-mlir is a target like the others."""

import pytest

from numba_bootstrap._explain.cases import find_cases

from ..support import cache, installs
from ..support.programs import LOAD_MLIR, STATUS
from .test_doctor import doctor
from .test_fix import run_fix
from .test_repairs import after_pip_install_torch, home  # noqa: F401
from .test_selftest import selftest

NAME = "GeForce RTX 3050"
AS_TORCH_LEAVES_IT = installs.MLIR._replace(
    toolkits="", extra=(*installs.MLIR.extra, *installs.toolkit_wheels("13.0", linker=True)[1:])
)


def test_it_is_repaired_without_importing_numba(gpu):
    python, toolkit = AS_TORCH_LEAVES_IT.get(), installs.system_toolkit("13.0")
    machine = {"CUDA_HOME": f'"{toolkit}"', **gpu()}
    assert python.stock(LOAD_MLIR, **machine).returncode == 1
    result = python.booted(
        f"{LOAD_MLIR}import sys; assert 'numba' not in sys.modules{STATUS}", **machine
    )
    assert (result.value["target"]["name"], result.warnings) == ("numba-cuda-mlir", 1)


def test_it_gets_the_workarounds(after_pip_install_torch):  # noqa: F811
    python = AS_TORCH_LEAVES_IT.get()
    assert python.stock(LOAD_MLIR, **after_pip_install_torch).returncode == 1
    result = python.booted(LOAD_MLIR, **after_pip_install_torch)
    assert (result.value, result.warnings) == (NAME, 1)


def test_too_new_a_libnvvm_is_relabelled(gpu):
    python, machine = (
        AS_TORCH_LEAVES_IT.get(),
        {"path": [cache.wheels("nvidia-nvvm==13.5.79")], **gpu()},
    )
    assert python.stock(LOAD_MLIR, **machine).returncode == 1
    assert "ptx-version" in python.booted(LOAD_MLIR + STATUS, **machine).value["repairs"]


def test_a_cached_kernel_that_this_node_cannot_load_is_compiled_again(gpu, tmp_path):
    """With no nvJitLink, each node's driver does the link."""
    (tmp_path / "shared.py").write_text(
        "from numba_cuda_mlir import cuda\n@cuda.jit(cache=True)\ndef kernel(x): x[0] = 1"
    )
    program = "from shared import cuda, kernel\nkernel[1, 1](cuda.device_array(1))\n"
    program += "print(sum(kernel.stats.cache_hits.values()))"
    extra = ("cuda-bindings==12.*", "cuda-core<1.3", *installs.toolkit_wheels("12.4"))
    python = installs.MLIR._replace(toolkits="", extra=extra).get()
    first, second = ({"cwd": tmp_path, **gpu(release=r)} for r in ("580.65", "570.86"))
    assert [python.booted(program, **first).value for _ in range(2)] == [0, 1]
    assert "Failed to load CUDA library" in python.stock(program, False, **second).stderr
    assert python.booted(program, **second).value == 0


@pytest.mark.parametrize(
    "start, body, code",
    [
        ("from numba import float32", "cuda.shared.array(4, float32)[0] = 1", "numbas-types"),
        ("import numba", "x[0] = numba.float32(1)", "numbas-types"),
        ("import numba\ncuda.jit(numba.void(numba.float32[:]))(lambda x: None)", "pass", "numbas-types"),
        ("import numba\ncuda.jit((numba.float32[:],))(lambda x: None)", "pass", "numbas-types"),
        ("import numba\nhelper = numba.njit(lambda a: a + 1)", "x[0] = helper(x[1])", "njit-helper"),
        ("from numba.cuda.random import rotl", "x[0] = rotl(1, 2)", "njit-helper"),
    ],
)  # fmt: skip
def test_explain_names_what_stops_a_program_that_has_moved_to_it(start, body, code):
    program = f"from numba_cuda_mlir import cuda\n{start}\ndef kernel(x):\n    {body}\n"
    program += "numba_bootstrap.compile_for(cuda.jit(kernel), 'void(float32[:])', 'A100')"
    cases = find_cases([installs.MLIR.get().booted(program).stderr])
    assert [case.fault.code for case in cases] == [code]


@pytest.mark.full
def test_its_errors_name_the_fix_and_fix_fixes_it(gpu, tmp_path):
    python, machine = AS_TORCH_LEAVES_IT.fresh(tmp_path / "env"), gpu()
    assert (
        "'nvidia-nvvm==13.0.*'"
        in python.booted(LOAD_MLIR, **machine).stderr.rpartition("NvvmSupportError")[2]
    )
    run_fix(python, LOAD_MLIR, **machine)


@pytest.mark.full
def test_doctor_examines_it(gpu):
    python = installs.MLIR.get()
    doctor(python, 0, "Target: numba-cuda-mlir 0.6.1", **gpu())
    doctor(python, 1, "numba-cuda-mlir starts at 7.0", **gpu(cc=(6, 1)), **home("12.4"))
    path = [cache.wheels("cuda-core==1.3.1")]
    assert python.stock("from numba_cuda_mlir import cuda", path=path).returncode == 1
    doctor(python, 1, "'cuda-core<1.3'", path=path)


def test_the_selftest_examines_it():
    document, stages = selftest(installs.MLIR.get())
    assert document["ok"] and stages["compiler", "mlir tiled GEMM"]["status"] == "passed"


@pytest.mark.full
def test_autoload_wakes_for_it(gpu, tmp_path):
    python, machine = (
        AS_TORCH_LEAVES_IT.fresh(tmp_path / "env"),
        {**gpu(), "CUDA_HOME": f"{installs.system_toolkit('13.0')}/nvvm"},
    )
    assert python.stock(LOAD_MLIR, **machine).returncode == 1
    python.cli("enable")
    assert python.stock(LOAD_MLIR, **machine).value == NAME
