"""The values that the repairs for newer Pythons and packages give, and `compile_for`'s figures."""

import json
import os
from importlib.util import find_spec
from types import SimpleNamespace

import pytest

from ..census import setups
from ..mutations import subjects
from ..support import cache
from ..support.machine import IMPORT, execute
from ..support.programs import LEND_ROW_STACK, on_target
from . import targets

pytestmark = pytest.mark.skipif(bool(targets.why_not()), reason=targets.why_not())

START = "import json, numpy as np\nfrom numba import cuda\n"


def assert_repaired(program, error, value, **machine):
    stock = targets.run("numba-cuda", "-c", LEND_ROW_STACK + program, **machine)
    assert error in stock.stderr, stock.output
    assert targets.run("numba-cuda", "-c", IMPORT + program, **machine).value == value


def on_python_3_14(target, folder, *arguments):
    setup = SimpleNamespace(python="3.14", form=setups.WHEELS, package=target)
    python = setups.build(folder / "env", setup, targets.pins_on_python_3_14(target))
    environ = {**os.environ, "PYTHONPATH": cache.REPO}
    return execute([python.executable, *arguments], environ, cwd=folder)


@pytest.mark.parametrize("target", ["built-in", "numba-cuda"])
def test_a_loop_over_a_long_tuple_meets_each_item(target, tmp_path):
    result = on_python_3_14(target, tmp_path, "-c", IMPORT + subjects.LONG_TUPLE)
    assert result.value == [1 + sum(range(1, 33))]


def test_complex_numbers_divide_as_in_python_3_14(tmp_path):
    stock = on_python_3_14("numba-cuda", tmp_path / "stock", "-c", subjects.COMPLEX_DIVISION)
    ours = on_python_3_14("numba-cuda", tmp_path, "-c", IMPORT + subjects.COMPLEX_DIVISION)
    assert all(stock.value) and ours.value == [0, 0]


def test_boolean_and_read_only_arrays_are_copied_with_numpy_1():
    machine = {"path": [targets.package("numpy 1")]}
    assert_repaired(subjects.HOST_ARRAYS, "readonly", [True, True, 2.5], **machine)


def test_another_process_reads_an_array_with_the_newest_bindings():
    reader = "import pickle, sys; x = pickle.loads(sys.stdin.buffer.read()).open()"
    reader = f"{IMPORT}{reader}; print(x.copy_to_host().tolist())"
    program = f"{subjects.SENT_ARRAY}import subprocess, sys\n"
    program += f"subprocess.run([sys.executable, '-c', {reader!r}], input=sent, check=True)"
    assert_repaired(program, "'reserved'", [0, 1, 2], path=[targets.package("newest bindings")])


@pytest.mark.parametrize("target", targets.ON_PYTHON_3_14)
def test_the_selftest_passes_on_python_3_14(target, tmp_path):
    command = ["-m", "numba_bootstrap.selftest", "--json", "--require-gpu", "--target", target]
    document = json.loads(on_python_3_14(target, tmp_path, *command).stdout)
    assert document["ok"], [stage for stage in document["stages"] if stage["status"] == "failed"]
    assert document["gpu_tested"] and document["report"]["target"]["name"] == target


@pytest.mark.skipif(not find_spec("jax"), reason="JAX is not installed")
def test_a_jax_array_is_an_argument():
    program = """
import jax.numpy as jnp

@cuda.jit
def kernel(x, out):
    out[cuda.grid(1)] = 2 * x[cuda.grid(1)]

out = cuda.device_array(3, "float32")
kernel[1, 3](jnp.arange(3.0).block_until_ready(), out)
print(out.copy_to_host().tolist())
"""
    machine = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    assert_repaired(START + program, "CUDA_ERROR_INVALID_HANDLE", [0, 2, 4], **machine)


@pytest.mark.parametrize("target", ["numba-cuda", "numba-cuda-mlir"])
def test_bfloat16_mixes_with_other_numbers(target):
    program = """
import ml_dtypes, torch

@cuda.jit
def first(x, out):
    i = cuda.grid(1)
    out[0, i], out[1, i] = max(x[i], 0), min(x[i], 0.3)

@cuda.jit
def second(x, out):
    i = cuda.grid(1)
    out[2, i] = x[i] if i else 257

@cuda.jit
def fill(x):
    x[0], x[1] = -1.5, 2.25

# numba-cuda-mlir takes neither torch's bfloat16, nor one from the host.
is_mlir = "mlir" in cuda.__name__
x = cuda.device_array(2, ml_dtypes.bfloat16) if is_mlir else torch.zeros(2).bfloat16().cuda()
fill[1, 1](x)
out = cuda.device_array((3, 2))
first[1, 2](x, out)
second[1, 2](x, out)
print(out.copy_to_host().tolist())
"""
    path = [targets.package("mlir")] * ("mlir" in target)
    expected = [[0, 2.25], [-1.5, 0.3], [257, 2.25]]
    assert_repaired(on_target(START + program, target), "RecursionError", expected, path=path)


def test_a_kernel_allocates_with_todays_llvmlite():
    program = """
@cuda.jit
def kernel(x, out):
    out[0], out[1] = x.min(), x.copy()[2]

out = np.zeros(2)
kernel[1, 1](np.array([3.0, -2.0, 7.0]), out)
print(out.tolist())
"""
    machine = {"path": [targets.package("numba-cuda 0.28")], "NUMBA_CUDA_ENABLE_NRT": 1}
    assert_repaired(
        subjects.OLD_TYPES_BY_HAND + START + program, "unknown attr 'nocapture'", [-2, 7], **machine
    )


def test_an_older_numba_cuda_allocates_with_todays_numba():
    machine = {"path": [targets.package("numba-cuda 0.14")], "NUMBA_CUDA_ENABLE_NRT": 1}
    program = IMPORT + subjects.ALLOCATING
    without = targets.run(
        "numba-cuda", "-c", program, NUMBA_BOOTSTRAP_DISABLE="allocator", **machine
    )
    assert "Unknown attribute '_allocate'" in without.stderr
    assert targets.run("numba-cuda", "-c", program, **machine).value == [7, -2]


@pytest.mark.parametrize("target", targets.TARGETS)
def test_compile_for_gives_the_figures_that_the_driver_gives(target):
    program = """
@cuda.jit(device=True)
def twice(value):
    return 2 * value

@cuda.jit
def kernel(x, n):
    shared, local = cuda.shared.array(64, np.float32), cuda.local.array(100, np.float32)
    for i in range(x.size):
        local[i] = x[i] * i
    shared[cuda.threadIdx.x] = twice(x[0])
    cuda.syncthreads()
    x[0] = shared[n] + local[n + 2]

x = np.ones(3, "float32")
numba_bootstrap.compile_for(kernel, (x, 0), "B200")  # which must leave nothing behind
ours = numba_bootstrap.compile_for(kernel, (x, 0), "%d.%d" % tuple(cuda.get_current_device().compute_capability))
kernel[1, 1](x, 0)
asks = (kernel.get_regs_per_thread, kernel.get_shared_mem_per_block, kernel.get_local_mem_per_thread)
drivers = [value for ask in asks for value in ask().values()]
print(json.dumps([[ours.registers, ours.shared_bytes, ours.local_bytes], drivers, float(x[0])]))
"""
    ours, drivers, value = targets.run(target, "-c", IMPORT + START + program).value
    assert ours == drivers and value == 4
