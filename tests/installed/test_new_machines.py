"""Faults of a target with a Python, an llvmlite or a GPU that came after it."""

import json

import pytest

from .. import matrix
from ..census import setups
from ..mutations import subjects
from ..mutations.subjects import WITH_ATOMIC, WITH_BFLOAT16, WITH_NRT, nrt
from ..support import cache, installs, logs
from ..support.programs import COMPILE, LEND_ROW_STACK, LOAD, STATUS, on_target
from .test_numba_versions import assert_repaired
from .test_selftest import selftest

BOTH_ON_3_14 = installs.NUMBA_CUDA._replace(python="3.14", mlir="0.6.1")
EACH = pytest.mark.parametrize("target", ["numba-cuda", "numba-cuda-mlir"])
ANNOTATED = LOAD.replace(
    "    x[0] = math.sin(x[1])",
    "    def inner(a: float, b: int = 2) -> float:\n"
    "        return a * b + x[1]\n"
    "    x[0] = inner(x[0])",
)


def test_a_float_atomic_compiles_for_blackwell(gpu):
    python, machine = installs.NUMBA_CUDA_12.get(), gpu(cc=(12, 0))
    assert_repaired(python, WITH_ATOMIC, "ERROR_INVALID_IR", "atomics-check", **machine)


OLD_NUMBA_CUDA = installs.Install("3.12", "0.61.2", "system 12.9", "0.8.0")


def test_a_warp_shuffle_compiles_for_blackwell(gpu):
    python, machine = OLD_NUMBA_CUDA.get(), gpu(cc=(12, 0))
    program = LOAD.replace("math.sin(x[1])", "cuda.shfl_xor_sync(-1, x[1], 3)")
    assert python.stock(program, is_setup=False, **machine).returncode < 0
    program += "print(json.dumps(str(kernel.inspect_asm())))"
    assert "shfl.sync.bfly" in python.booted(program, **machine).value


def test_a_kernel_with_debug_information_assembles_for_blackwell():
    program = """
from numba import cuda
@cuda.jit(debug=True, opt=False)
def kernel(x):
    x[0] = 1 if x[1] in (2, 3) else 3
print(numba_bootstrap.compile_for(kernel, "void(int32[:])", "B200").registers)
"""
    python, path = OLD_NUMBA_CUDA.get(), [cache.wheels("nvidia-nvjitlink-cu12==12.9.*")]
    without = python.booted(program, path=path, NUMBA_BOOTSTRAP_DISABLE="debug-tables")
    assert "overlapping non-identical data" in without.stderr
    assert python.booted(program, path=path).value > 0


@pytest.mark.parametrize("release", ["0.6.0", "0.8.0"])  # they name their options differently
def test_a_debugged_kernel_calls_a_device_function_on_blackwell_with_cuda_13_5(release):
    program = """
from numba import cuda
@cuda.jit(device=True, debug=True, opt=False)
def increased(value):
    return value + 1
@cuda.jit(debug=True, opt=False)
def kernel(x):
    x[0] = increased(x[1])
ptx = numba_bootstrap.compile_for(kernel, "void(int32[:])", "B200").ptx
print(int(".target sm_100, debug" in ptx and ".debug_info" in ptx))
"""
    python = installs.Install("3.12", installs.NEWEST_NUMBA, "", release).get()
    machine = {"CUDA_HOME": setups.whole_toolkit("13.5")}
    log = python.booted(program, NUMBA_BOOTSTRAP_DISABLE="debug-tables", **machine).stderr
    assert "debug-tables" in [case.fault.code for case in logs.faults_of_the_set_up(log)]
    assert python.booted(program, **machine).value == 1


def test_an_older_numba_cuda_finds_the_cpp_library_of_cuda_13(gpu):
    machine = {**gpu(), "CUDA_HOME": setups.whole_toolkit("13.0")}
    program = 'open("a.cu", "w").write("#include <cuda/atomic>")'
    program += LOAD.replace('float32[:])"', 'float32[:])", link=["a.cu"]')
    python = OLD_NUMBA_CUDA._replace(toolkits="").get()
    without = python.booted(program, NUMBA_BOOTSTRAP_DISABLE="cpp-headers", **machine)
    assert 'source file "cuda/atomic"' in without.stderr
    assert "cpp-headers" in python.booted(program + STATUS, **machine).value["repairs"]


def test_the_cpp_library_may_come_from_another_toolkit_than_the_wheels(gpu):
    """As torch leaves it: NVRTC and the runtime's headers as wheels, without that library."""
    wheels = cache.wheels("nvidia-cuda-nvrtc==13.0.*", "nvidia-cuda-runtime==13.0.*")
    machine = {**gpu(), "CUDA_HOME": setups.whole_toolkit("13.0"), "NUMBA_CUDA_ENABLE_NRT": 1}
    machine["path"] = [cache.wheels("numba-cuda==0.14.1"), wheels]
    python = installs.NUMBA_CUDA._replace(toolkits="").get()
    report = python.booted(subjects.ALLOCATING + STATUS, **machine).value
    assert report["libraries"]["nvrtc"]["path"].startswith(str(wheels))
    assert "cpp-headers" in report["repairs"]


def test_the_trial_compiles_a_float_atomic_for_a_declared_gpu():
    python, options = installs.NUMBA_CUDA_12.get(), ("doctor", "--machine", "B200@580")
    assert python.cli(*options).returncode == 0
    result = python.cli(*options, NUMBA_BOOTSTRAP_DISABLE="atomics-check")
    assert result.returncode == 1 and "ERROR_INVALID_IR" in result.stdout


@EACH
def test_an_inner_function_may_have_annotations_on_python_3_14(target, gpu):
    program = LEND_ROW_STACK + on_target(ANNOTATED, target)
    assert_repaired(BOTH_ON_3_14.get(), program, "unreachable", "inner-annotations", **gpu())


@pytest.mark.parametrize(
    "install",
    [BOTH_ON_3_14, installs.Install("3.15", installs.NEWEST_NUMBA, "pip 12.9")],
    ids=["its own interpreter", "Numba's interpreter"],
)
def test_a_kernel_loops_over_a_long_tuple(install, gpu):
    """A kernel that does use a list gets the same error, so `explain` cannot know it."""
    python, program = install.get(), subjects.LONG_TUPLE
    assert "'append' of type list" in python.stock(program, is_setup=False, **gpu()).stderr
    assert "long-tuples" in python.booted(program + STATUS, **gpu()).value["repairs"]


@pytest.mark.parametrize(
    "install",
    [BOTH_ON_3_14, installs.Install("3.14", "0.65.0", "pip 12.9")],
    ids=["its own arithmetic", "Numba's arithmetic"],
)
def test_complex_division_follows_python_3_14(install, gpu):
    """A stand-in computes nothing, so our part runs on the CPU. NumPy keeps the old rule."""
    check = """
import json, numba
from numba_bootstrap._cuda.repairs.complex_division import recovered
stock, ours = numba.njit(lambda a, b: a / b), numba.njit(recovered)

def old(a, b):
    with numpy.errstate(all="ignore"):
        return complex(numpy.complex128(a) / b)

lost = [(a, b) for a, b in pairs if repr(old(a, b)) == "(nan+nanj)"]
differing = [sum(repr(f(a, b)) != repr(a / b) for a, b in lost)
             for f in (old, lambda a, b: ours(old(a, b), a, b))]
stock(1j, 2j)
has_ours = [["recovered" in code for code in f.inspect_llvm().values()] for f in (kernel, stock)]
print(json.dumps([differing, has_ours]))
"""
    program = subjects.COMPLEX_DIVISION + check
    (old, ours), (in_kernels, on_cpu) = install.get().booted(program, **gpu()).value
    assert old > 100 and ours == 0
    assert in_kernels == [True, True] and on_cpu == [False]


def test_16_bit_maths_compiles_for_a_gpu_that_nvrtc_lacks(old_built_in, gpu):
    error, machine = (
        "NVRTC_ERROR_INVALID_OPTION",
        {**gpu(release="570.86", cc=(12, 0)), **subjects.home("12.4")},
    )
    assert_repaired(old_built_in, subjects.WITH_HALF, error, "cpp-architecture", **machine)


def test_a_device_array_is_sent_with_the_newest_bindings(numba_cuda, gpu):
    machine = {**gpu(), **subjects.newest_bindings()}
    assert_repaired(numba_cuda, subjects.SENT_ARRAY, "'reserved'", "ipc-handles", **machine)


@pytest.mark.parametrize(
    "install, error, code",
    [(installs.NUMBA_CUDA, "readonly", "host-arrays"), (installs.MLIR, "name 'bool'", "bool-type")],
    ids=["numba-cuda", "numba-cuda-mlir"],
)
def test_boolean_and_read_only_arrays_serve_with_numpy_1(install, error, code, gpu):
    program = on_target(subjects.HOST_ARRAYS, "numba-cuda-mlir" if install.mlir else "")
    program = program.replace("cuda.In", "cuda.to_device") if install.mlir else program
    program += "assert not hasattr(np, 'bool')"  # for other packages, NumPy stays as it is
    assert_repaired(install.get(), program, error, code, **gpu(), **subjects.numpy_1())


@pytest.mark.full
@EACH
def test_the_selftest_passes_on_python_3_14(target):
    document, _ = selftest(BOTH_ON_3_14.get(), "--target", target)
    assert document["ok"] and document["report"]["target"]["name"] == target


def test_allocating_compiles_with_todays_llvmlite(gpu):
    machine = {**gpu(), **nrt()}
    assert_repaired(matrix.DRIFTED.get(), WITH_NRT, "attr 'nocapture'", "no-capture", **machine)


def test_an_older_numba_cuda_counts_references_with_todays_numba(gpu):
    python = installs.Install("3.12", installs.NEWEST_NUMBA, "", "0.6.0").get()
    program = LOAD.replace("math.sin(x[1])", "x[1:][x.size - 2]")
    machine = {**gpu(), "CUDA_HOME": setups.whole_toolkit("12.4"), "NUMBA_CUDA_ENABLE_NRT": 1}
    without = python.booted(program, NUMBA_BOOTSTRAP_DISABLE="no-capture", **machine)
    assert "parse expected ')' at end of argument list" in without.stderr
    assert "no-capture" in python.booted(program + STATUS, **machine).value["repairs"]


def test_an_older_numba_cuda_allocates_with_todays_numba(gpu):
    python = installs.Install("3.12", installs.NEWEST_NUMBA, "", "0.8.0").get()
    on_the_cpu = "import numba; assert numba.njit(lambda: np.ones(3).sum())() == 3"
    program = subjects.ALLOCATING + on_the_cpu
    machine = {**gpu(), "CUDA_HOME": setups.whole_toolkit("12.4"), "NUMBA_CUDA_ENABLE_NRT": 1}
    log = python.booted(program, NUMBA_BOOTSTRAP_DISABLE="allocator", **machine).stderr
    assert "allocator" in [case.fault.code for case in logs.faults_of_the_set_up(log)]
    assert "allocator" in python.booted(program + STATUS, **machine).value["repairs"]


def test_a_kernel_names_a_member_of_the_newest_bindings_enums(gpu):
    extra = ("cuda-bindings==13.5.1", "cuda-core==0.7.0", "numpy<2.5")
    python = installs.NUMBA_CUDA._replace(numba="0.64.0", numba_cuda="0.28.2", extra=extra).get()
    program = "from cuda.bindings.runtime import cudaRoundMode" + LOAD
    program = program.replace("math.sin(x[1])", "cudaRoundMode.cudaRoundPosInf.value")
    assert_repaired(python, program, "FastEnumMetaclass", "binding-enums", **gpu())


@EACH
def test_bfloat16_mixes_with_other_numbers(target, gpu):
    python = (installs.MLIR if "mlir" in target else installs.NUMBA_CUDA).get()
    program = on_target(WITH_BFLOAT16, target)
    assert_repaired(python, program, "RecursionError", "mixed-bfloat16", **gpu())


def test_bfloat16_may_be_the_second_of_two_numbers(numba_cuda, gpu):
    program = WITH_BFLOAT16.replace("max(x[1], 0)", "max(numpy.int8(0), x[1])")
    assert_repaired(numba_cuda, program, "as a NumPy dtype", "mixed-bfloat16", **gpu())


@pytest.mark.full
def test_a_jax_array_gets_a_type(numba_cuda):
    """The array is in the CPU's memory, and only says that it is on a GPU. JAX refuses alike."""
    program = """
import json, jax.numpy as jnp
from numba.cuda.typing.typeof import typeof
x = jnp.arange(3.0)
type(x).__dlpack_device__ = lambda self: (2, 0)
print(json.dumps(str(typeof(x))))
"""
    path = [cache.wheels("jax==0.11.2", "jaxlib==0.11.2", "ml-dtypes", "opt-einsum", "scipy")]
    assert "JaxRuntimeError" in numba_cuda.stock(program, is_setup=False, path=path).stderr
    assert numba_cuda.booted(program, path=path).value == "array(float32, 1d, C)"


def test_each_target_has_a_verdict_and_one_can_be_chosen(gpu):
    python = BOTH_ON_3_14.get()
    lines = python.cli("doctor", **gpu()).stdout.splitlines()
    assert [line.split(":")[0] for line in lines if line.startswith("numba-cuda")] == [
        "numba-cuda",
        "numba-cuda-mlir",
    ]
    report = json.loads(
        python.cli("doctor", "--json", "--target", "Numba_CUDA_MLIR", **gpu()).stdout
    )
    assert [*report["verdicts"]] == [report["target"]["name"]] == ["numba-cuda-mlir"]


@pytest.mark.parametrize(
    "options, error",
    [
        ("doctor --target numba-cuda-mlir", "is not installed"),
        ("fix --target built-in", "takes the place of the built-in target"),
        ("selftest --target cuda", "invalid choice"),
    ],
)
def test_a_target_that_is_not_here_is_refused(numba_cuda, options, error):
    result = numba_cuda.cli(*options.split())
    assert result.returncode == 2 and error in result.stderr


def test_install_runs_the_line_where_all_imports_are_lazy():
    python = installs.Install("3.15", installs.NEWEST_NUMBA, "pip 12.9").get()
    program = (
        "import json, sys, numba_bootstrap\n{}\nprint(json.dumps('numba_bootstrap' in sys.modules))"
    )
    assert python.call("-X", "lazy_imports=all", "-c", program.format("")).value is False
    program = f"import numba_bootstrap; numba_bootstrap.install()\n{COMPILE}"
    log = python.call("-X", "lazy_imports=all", "-c", program).stderr
    assert "lazy-name" in python.cli("explain", "--json", input=log).stdout
    program = program.replace("def kernel", "math.pi\ndef kernel")
    assert python.call("-X", "lazy_imports=all", "-c", program).value["release"] == "12.9"
