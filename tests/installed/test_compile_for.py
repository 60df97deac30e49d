"""`compile_for`, on each CUDA target, on a machine with no driver."""

import re

import pytest

from ..judge.draw import GPUS
from ..support import cache, installs
from ..support.programs import on_target
from .test_repairs import home

TARGETS = {
    "built-in": installs.BUILT_IN,
    "numba-cuda": installs.NUMBA_CUDA,
    "numba-cuda-mlir": installs.MLIR,
}
EACH = pytest.mark.parametrize("target", TARGETS)
START = """
import json, math, numpy as np
from numba import cuda
from numba import float32
from numba_bootstrap import compile_for
x = np.ones(3, "float32")

def error(*arguments):
    try:
        compile_for(*arguments)
    except Exception as raised:
        return f"{type(raised).__name__}: {raised}"
"""
KERNELS = """
@cuda.jit(device=True)
def twice(value):
    return 2 * value

@cuda.jit
def kernel(x, n):
    shared, local = cuda.shared.array(64, float32), cuda.local.array(100, float32)
    for i in range(x.size):
        local[i] = x[i] * i
    shared[cuda.threadIdx.x] = twice(x[0])
    cuda.syncthreads()
    x[0] = shared[n] + local[n]

def misspelt(x):
    x[0] = math.sqroot(x[0])

forms = {"T4": (x, 1), "H100": "void(float32[::1], int64)", "rtx 5090": (float32[::1], 1)}
results = [compile_for(kernel, args, gpu) for gpu, args in forms.items()]
assert all(".entry" in r.ptx and 0 < r.registers < 256 for r in results)
assert not kernel.overloads and not twice.overloads
figures = [[r.architecture, r.shared_bytes, r.local_bytes] for r in results]
print(json.dumps([figures, error(misspelt, (x,), "T4")]))
"""
LINKED = """
with open("thrice.cu", "w") as file:
    file.write('extern "C" __device__ int thrice(float* out, float a) { *out = 3 * a; return 0; }')
thrice = cuda.declare_device("thrice", float32(float32))

def kernel(x):
    x[0] = thrice(x[1])

linked = cuda.jit(link=["thrice.cu"])(kernel)
assert compile_for(linked, (x,), "A100").assembled and linked.targetoptions["link"] == ["thrice.cu"]
print(json.dumps(error(kernel, (x,), "A100")))
"""
# No file; a barrier's; and one that is named by the kernel, by the function that it calls, or by both.
WAYS_TO_LINK = """
with open("one.cu", "w") as file:
    file.write('extern "C" __device__ int one(float* out) { *out = 1; return 0; }')

def calling(link):
    one = cuda.declare_device("one", float32(), link=link)
    def kernel(x): x[0] = one()
    return kernel

def plain(x): x[0] = 1
def waiting(x): cuda.cg.this_grid().sync()
linking = cuda.jit(link=["one.cu"])
kernels = plain, waiting, linking(calling([])), cuda.jit(calling(["one.cu"])), linking(calling(["one.cu"]))
print(json.dumps([compile_for(kernel, (x,), GPU).assembled for kernel in kernels]))
"""


@EACH
def test_it_gives_the_figures_of_each_gpu_and_numbas_own_error(target):
    figures, error = TARGETS[target].get().booted(on_target(START + KERNELS, target)).value
    assert figures == [[f"sm_{number}", 256, 400] for number in (75, 90, 120)]
    assert error == "AttributeError: module 'math' has no attribute 'sqroot'"


@pytest.mark.parametrize("target", list(TARGETS)[1:])
def test_it_links_the_kernels_files_and_misses_one_that_is_left_out(target):
    assert "thrice" in TARGETS[target].get().booted(on_target(START + LINKED, target)).value


@pytest.mark.parametrize("target", [*TARGETS, "built-in with nvJitLink"])
def test_it_starts_no_driver_and_a_later_launch_is_for_the_real_gpu(target, gpu, log):
    """nvJitLink and NVRTC would start it by themselves."""
    linker = [] if target in TARGETS else [cache.wheels("nvidia-nvjitlink-cu12==12.9.*")]
    program = f"""
import glob, pathlib
pathlib.Path("empty.cu").write_text("__device__ void f() {{}}")
pathlib.Path("mine.py").write_text('''from numba import cuda
@cuda.jit(device=True)
def one(): return 1
@cuda.jit(cache=True)
def kernel(x): x[0] = one()
''')
from mine import kernel
compile_for(cuda.jit(link=["empty.cu"])(kernel.py_func), (x,), "T4")
assert compile_for(kernel, (x,), "B200").architecture == "sm_100"
assert "cuInit" not in open({str(log)!r}).read() and not glob.glob("**/*.nb?", recursive=True)
kernel.compile("void(float32[::1])")
assert ".target sm_75" in compile_for(kernel, (x,), "T4").ptx
print(json.dumps(list(kernel.inspect_asm().values())))
"""
    python = TARGETS[target.split()[0]].get()
    (ptx,) = python.booted(on_target(START + program, target), path=linker, **gpu()).value
    assert ".target sm_86" in ptx


@pytest.mark.parametrize("install", [installs.NUMBA_CUDA_12, installs.NUMBA_CUDA], ids=str)
def test_our_grid_wide_barrier_assembles_for_every_gpu(install):
    program = """
def kernel(x):
    cuda.cg.this_grid().sync()
    x[0] = 1
print(json.dumps([compile_for(kernel, (x,), gpu).assembled for gpu in GPUS]))
"""
    gpus = [gpu for gpu in ("6.1", *GPUS) if float(gpu) >= 7.5 or "12" in install.toolkits]
    assert install.get().booted(f"{START}GPUS = {gpus}{program}").value == [True] * len(gpus)


def test_it_refuses_what_it_cannot_do_and_says_why(numba_cuda):
    program = """
import numba
def kernel(x): x[0] = 1
calls = [(kernel, (x,), gpu) for gpu in ("V100", "T4,H100", "Voodoo")]
calls += [(kernel, x, "T4"), (numba.njit(kernel), (x,), "T4"), (None, (x,), "T4")]
print(json.dumps([error(*call) for call in calls]))
"""
    expected = (
        ("BootstrapError", "nvidia-cuda-nvcc-cu12"),
        ("ValueError", "several GPUs"),
        ("ValueError", "Voodoo"),
        ("TypeError", "a signature or a tuple"),
        ("TypeError", "compiled for the CPU"),
        ("TypeError", "nor a function"),
    )
    for error, (kind, words) in zip(numba_cuda.booted(START + program).value, expected):
        assert error.startswith(kind) and words in error


@pytest.mark.parametrize("target", list(TARGETS)[1:])
def test_a_gpu_that_this_process_s_linker_has_dropped_gets_another(target):
    newer = installs.toolkit_wheels("13.0", linker=True)
    python = TARGETS[target]._replace(toolkits="pip 12.9", extra=tuple(newer)).get()
    program = on_target(f"{START}GPU = 'V100'{WAYS_TO_LINK}", target)
    pin = dict(re.findall(r"Fix: +set (\w+)=(.+), which has", python.booted(program).stderr))
    assert pin == {"NUMBA_BOOTSTRAP_TOOLKIT": str(python.site / "nvidia/cuda_nvcc")}
    assert python.booted(program, **pin).value == [True] * 5


@pytest.mark.parametrize("target", list(TARGETS)[1:])
@pytest.mark.parametrize("core, compiles_cpp", [("0.5.1", True), ("0.6.0", False)])
def test_a_cuda_core_that_asks_for_the_drivers_version_needs_no_driver(target, core, compiles_cpp):
    path = [cache.wheels(f"cuda-core=={core}")]
    program = on_target(f"{START}GPU = 'H100'{WAYS_TO_LINK}", target)
    assert TARGETS[target].get().booted(program, path=path).value == [True] * 2 + [compiles_cpp] * 3


def test_without_an_assembler_it_says_that_it_stopped_at_ptx(no_toolkit):
    program = """
import numba
helper = numba.njit(lambda value: value + 1)
def kernel(x): x[0] = helper(x[1])
result = compile_for(kernel, (x,), "A100")
print(json.dumps([str(result), result.registers, ".entry" in result.ptx]))
"""
    text, registers, is_kernel = no_toolkit.booted(START + program, **home("12.4")).value
    assert "sm_80: stopped at PTX" in text and registers is None and is_kernel


def test_a_release_whose_linker_asks_the_driver_needs_none():
    more = ("cuda-core==0.3.*",)
    python = installs.Install("3.12", "0.65.1", "pip 12.9", "0.20.1", more).get()
    program = """
def kernel(x):
    def inner(a): return 2 * a
    x[0] = inner(x[1])
print(json.dumps(compile_for(kernel, (x,), "H100").assembled))
"""
    assert (
        "'annotate'"
        in python.call("-c", START + program, NUMBA_BOOTSTRAP_DISABLE="inner-annotations").stderr
    )
    assert python.booted(START + program).value is True


def test_the_oldest_numba_and_toolkit_go_as_far_as_they_can():
    program = """
open("empty.cu", "w").close()
def kernel(x): x[0] = 1
kernels = (kernel, cuda.jit(link=["empty.cu"])(kernel))
print(json.dumps([compile_for(k, (x,), "H100").assembled for k in kernels]))
"""
    python = installs.Install("3.8", "0.57.1", "pip 11.8").get()
    assert python.booted(START + program).value == [True, False]
