"""The packages to refactor. Each has a set-up that works stock, and some that need repairs."""

import os
from typing import NamedTuple

from .. import matrix
from ..support import cache, installs, programs, standins

# Compiles, links, loads and launches, and passes most of what the repairs wrap.
KERNEL = """
import math
from numba import cuda
import numba, numpy
assert cuda.is_available() and cuda.gpus[cuda.get_current_device().id]

def kernel(x):
    x[0] = math.sin(x[1])

assert ".entry" in cuda.compile_ptx(kernel, (numba.float32[:],))[0]
cuda.jit(kernel)[1, 1](cuda.to_device(numpy.ones(2, "float32")))
cuda.synchronize()
"""
WITH_MAX = KERNEL.replace("math.sin(x[1])", "max(x[0], x[1])")
WITH_COPYSIGN = KERNEL.replace("math.sin(x[1])", "math.copysign(x[0], x[1])")
_LOAD = programs.LEND_ROW_STACK + programs.LOAD
WITH_ATOMIC = _LOAD.replace("x[0] = math.sin(x[1])", "cuda.atomic.add(x, 0, x[1])")
WITH_BFLOAT16 = _LOAD.replace("math.sin(x[1])", "max(x[1], 0)").replace(
    '@cuda.jit("void(float32[:])")', "@cuda.jit((cuda.types.bfloat16[:],))"
)
WITH_HALF = _LOAD.replace('"void(float32[:])"', '"void(float16[:])"')
# Prints how many quotients of special values differ from Python's, in each precision.
COMPLEX_DIVISION = f"""{programs.LEND_ROW_STACK}
import itertools, math
from numba import cuda

@cuda.jit
def kernel(a, b, out):
    out[cuda.grid(1)] = a[cuda.grid(1)] / b[cuda.grid(1)]

parts = [0.0, -0.0, 2.0, -0.5, math.inf, -math.inf, math.nan]
numbers = [complex(*pair) for pair in itertools.product(parts, parts)]
pairs = [(a, b) for a in numbers for b in numbers if b]
expected, wrong = numpy.array([a / b for a, b in pairs]).view("f8"), []
for kind in ("complex64", "complex128"):
    a, b = (numpy.array(column, kind) for column in zip(*pairs))
    out = numpy.zeros_like(a)
    kernel[len(a), 1](a, b, out)
    same = numpy.isclose(out.astype("complex128").view("f8"), expected, equal_nan=True)
    wrong.append(int((~same).sum()))
print(wrong)
"""
LONG_TUPLE = f"""{programs.LEND_ROW_STACK}
from numba import cuda

@cuda.jit
def kernel(x):
    n = x[0]
    for value in ({", ".join(f"n + {i}" for i in range(32))}):
        x[0] += value

x = numpy.ones(1)
kernel[1, 1](x)
print(x.tolist())
"""
HOST_ARRAYS = """
import json, numpy as np
from numba import cuda

@cuda.jit
def kernel(mask, x, out):
    out[0], mask[1] = x[1] if mask[0] else 0, True

mask, x, out = np.array([True, False]), np.array([1.5, 2.5]), np.zeros(1)
x.flags.writeable = False
kernel[1, 1](mask, cuda.In(x), out)
print(json.dumps([*mask.tolist(), *out]))
"""
SENT_ARRAY = f"""{programs.LEND_ROW_STACK}
import pickle
from numba import cuda
x = cuda.to_device(numpy.arange(3.0))
sent = pickle.dumps(x.get_ipc_handle())
assert pickle.loads(sent)._ipc_handle.size == 24
"""
# This repair only saves time, so it may step aside in silence, but the program must still work.
CACHED_FOR_BOTH = f"""{programs.LEND_ROW_STACK}
import numba, pathlib
from numba import cuda
pathlib.Path("both.py").write_text("def scale(x): x[0] *= 2")
from both import scale
for jit in (numba.njit, cuda.jit, numba.njit):
    jit(cache=True)(scale).compile("void(float32[:])")
"""
AWKWARD = """
import awkward
awkward.numba.register_and_check()
def total(values, out):
    for value in values:
        out[0] += value
cuda.compile_ptx(total, (numba.typeof(awkward.Array([1.5])), numba.float64[:]))
"""
ROC = """
import math, types
from numba import roc
from numba.roc.hsadrv import devices
for name in [name for name in vars(devices) if name.startswith("get_context")]:
    setattr(devices, name, lambda *_, **more: types.SimpleNamespace(agent=types.SimpleNamespace(name=b"gfx906")))

@roc.jit("void(float32[:])")
def kernel(x):
    x[0] = math.sin(x[1])

assert kernel.binary
"""
# What a user could do by hand, whatever the names have become.
OLD_TYPES_BY_HAND = """
import numba, numpy, sys
numpy.row_stack, numpy.trapz, numpy.in1d = (lambda: None for _ in range(3))
def module(start):
    return next(m for name, m in sys.modules.items() if name.startswith(start))
for name, kind in vars(module("numba.np.types.datetime")).items():
    if "NP" in name:
        setattr(module("numba.core.types.scalars"), name.replace("_v2", ""), kind)
"""
WITH_NRT = OLD_TYPES_BY_HAND + programs.LOAD.replace("math.sin(x[1])", "x.min()")
ALLOCATING = """
import json, numpy as np
from numba import cuda

@cuda.jit
def kernel(x, out):
    copy = x.copy()
    x[2] = 0
    out[0], out[1] = copy[2], np.full(4, x[1])[3]

out = np.zeros(2)
kernel[1, 1](np.array([3.0, -2.0, 7.0]), out)
print(json.dumps(out.tolist()))
"""
ROC_TOOLS_BY_HAND = """
import sys
from numba import roc
tools, library = ([m for name, m in sys.modules.items() if name.count(".") == 3 and name.split(".")[3].startswith(start)][0] for start in ("hlc", "libhlc"))
vars(library).update({name: kind for name, kind in vars(tools).items() if name.startswith("Module")})
"""
HEADER = str(cache.REPO / "examples/bfloat.cuh")
PARSE = f"import ast_canopy\nassert ast_canopy.parse_declarations_from_source({HEADER!r}, [{HEADER!r}], 'sm_80').structs"
NEMO = """
from nemo.core.utils import numba_utils
(ask,) = (f for name, f in vars(numba_utils).items() if name.startswith("is_numba_cuda_fp16"))
"""


class World(NamedTuple):
    """A program, and what it runs on."""

    python: object
    program: str
    machine: dict


class Subject(NamedTuple):
    """The package `folder` of `site` is copied, and the files below `parts` are refactored.

    `sound` works stock, which shows that a refactor has broken nothing.
    """

    distribution: str
    site: object
    folder: str
    parts: tuple
    sound: World
    needy: dict
    is_needy_anyway: bool = False  # no real set-up works stock, so `sound` is run only stock


def driver(release, **description):
    return {"LD_LIBRARY_PATH": str(standins.shared_driver(release, **description))}


def home(cuda):
    return {"CUDA_HOME": installs.system_toolkit(cuda)}


def nrt():
    """Lets kernels allocate. The code for that is C++, which needs CCCL's headers."""
    headers = cache.wheels("nvidia-cuda-cccl-cu12==12.9.*") / "nvidia/cuda_cccl/include"
    return {"NUMBA_CUDA_ENABLE_NRT": 1, "NUMBA_CUDA_NVRTC_EXTRA_SEARCH_PATHS": headers}


def numpy_1():
    return {"path": [cache.wheels("numpy==1.26.4")]}


def newest_bindings():
    return {"path": [cache.wheels("cuda-bindings==13.5.1")]}


def numba_0_61():
    python = installs.OLD_BUILT_IN.get()
    stubs = cache.conda("cuda-driver-dev", "cuda-version=12.4") / "targets/x86_64-linux/lib/stubs"
    everything = {
        "LD_LIBRARY_PATH": f"{stubs}:{driver('580.65')['LD_LIBRARY_PATH']}",
        "NUMBA_CUDA_ENABLE_MINOR_VERSION_COMPATIBILITY": 1,
        "NUMBA_CUDA_MEMORY_MANAGER": "rmm.allocators.numba",
    }
    binding = {
        "path": [cache.wheels("cuda-bindings==13.3.1", "cuda-pathfinder==1.8.1")],
        "NUMBA_CUDA_USE_NVIDIA_BINDING": 1,
    }
    linker = {"path": [cache.wheels("nvidia-nvjitlink-cu12==12.9.*")]}
    needy = {
        "wheels, a stub and old settings": everything,
        "CUDA 13 and its binding": {**driver("580.65"), **home("13.0"), **binding},
        "an old driver": {**driver("525.60"), **home("12.4")},
        "an old driver and nvJitLink": {**driver("525.60"), **home("12.4"), **linker},
    }
    newer = driver("580.65")["LD_LIBRARY_PATH"]
    shared = {**driver("570.86"), **home("12.4"), "FIRST_NODE": newer}
    more = {
        "libNVVM 12.9": World(python, WITH_COPYSIGN, {**driver("580.65"), **home("12.9")}),
        "a GPU that NVRTC lacks": World(
            python, WITH_HALF, {**driver("580.65", cc=(12, 0)), **home("12.4")}
        ),
        "another node's cache": World(python, programs.TWO_NODES, shared),
    }
    return Subject(
        "numba", python.site, "numba", ("cuda", "core/config.py"),
        World(python, KERNEL, {**driver("570.86"), **home("12.4")}),
        {**{name: World(python, KERNEL, machine) for name, machine in needy.items()}, **more},
    )  # fmt: skip


def numba_newest():
    python = installs.NO_TOOLKIT.get()
    alone = {"path": [cache.wheels("nvidia-cuda-nvcc-cu12==12.4.*")], **driver("580.65")}
    return Subject(
        "numba", python.site, "numba", ("cuda", "core/config.py", "cpython/builtins.py"),
        World(python, KERNEL, {**driver("580.65"), **home("12.4")}),
        {"max, and libNVVM alone": World(python, WITH_MAX, alone),
         "no cudadevrt": World(python, programs.LOAD_BARRIER, {**driver("580.65"), **home("12.4")})},
    )  # fmt: skip


def _too_new():
    extra = (*installs.toolkit_wheels("13.0", linker=True)[1:], "nvidia-nvvm==13.5.*")
    return installs.NUMBA_CUDA._replace(toolkits="", extra=extra + installs.NUMBA_CUDA.extra).get()


def _without_cudart():
    wheels = cache.wheels("nvidia-nvjitlink==13.0.*", "nvidia-cuda-nvrtc==13.0.*")
    nvvm = cache.wheels("nvidia-nvvm==13.0.*") / "nvidia/cu13/lib/libnvvm.so.4"
    machine = {"path": [wheels], "NUMBAPRO_NVVM": nvvm, **driver("580.65")}
    return World(installs.NUMBA_CUDA._replace(toolkits="").get(), KERNEL, machine)


def numba_cuda():
    python = installs.NUMBA_CUDA.get()
    awkward = {"path": [cache.wheels("awkward==2.15.1", "awkward-cpp==59", "fsspec")]}
    old_core = {"path": [cache.wheels("cuda-core==0.7.0")], **driver("580.65"), **home("13.0")}
    needy = {
        "too new a libNVVM, and Awkward": World(_too_new(), KERNEL + AWKWARD, {**driver("580.65"), **awkward}),
        "NeMo's variable": _without_cudart(),
        "cuda-core 0.7, and no nvJitLink": World(_without_cudart().python, KERNEL, old_core),
        "bfloat16": World(python, WITH_BFLOAT16, driver("580.65")),
        "a cache for the CPU too": World(python, CACHED_FOR_BOTH, driver("580.65")),
        "NumPy 1": World(python, HOST_ARRAYS, {**driver("580.65"), **numpy_1()}),
        "the newest bindings": World(python, SENT_ARRAY, {**driver("580.65"), **newest_bindings()}),
        "Blackwell": World(installs.NUMBA_CUDA_12.get(), WITH_ATOMIC, driver("580.65", cc=(12, 0))),
    }  # fmt: skip
    sound = World(python, programs.LEND_ROW_STACK + KERNEL, driver("580.65"))
    return Subject("numba_cuda", python.site, "numba_cuda", ("numba/cuda",), sound, needy)


def pathfinder():
    sound = numba_cuda().sound
    return Subject(
        "cuda_pathfinder", sound.python.site, "cuda", ("pathfinder",), sound,
        {"NeMo's variable": _without_cudart()},
    )  # fmt: skip


def numba_for_a_pinned_numba_cuda():
    python, machine = matrix.DRIFTED.get(), driver("580.65")
    sound = World(python, OLD_TYPES_BY_HAND + KERNEL, machine)
    needy = {
        "numba-cuda 0.24": World(python, KERNEL, machine),
        "allocating": World(python, WITH_NRT, {**machine, **nrt()}),
    }
    return Subject("numba", python.site, "numba", ("np/types", "core/types"), sound, needy)


def numba_0_63():
    site = installs.numba_0_63_0()
    python, machine = (
        installs.NO_TOOLKIT.get(),
        {"path": [site], **driver("580.65"), **home("12.4")},
    )
    by_hand = "from numba.core.codegen import CodeLibrary; CodeLibrary._reload_init = set()\n"
    needy = {"as it is": World(python, KERNEL, machine)}
    sound = World(python, by_hand + KERNEL, machine)
    return Subject("numba", site, "numba", ("cuda/codegen.py",), sound, needy, is_needy_anyway=True)


def old_numba_cuda():
    python, site = installs.NO_TOOLKIT.get(), cache.wheels("numba-cuda==0.0.18")
    machine = {"path": [site], **driver("570.86"), **home("12.4")}
    program = WITH_MAX + "cuda.jit(kernel).forall(1)(cuda.device_array(2))\n"
    program = f"import _numba_cuda_redirector\n{program}"
    needy = World(python, program, {**machine, "NUMBA_CUDA_ENABLE_PYNVJITLINK": 1})
    return Subject(
        "numba_cuda", site, "numba_cuda", ("numba/cuda",),
        World(python, "import _numba_cuda_redirector\n" + KERNEL, machine),
        {"max, forall and an old setting": needy},
    )  # fmt: skip


def mlir():
    python, machine = installs.MLIR.get(), driver("580.65")
    extra = (*installs.MLIR.extra, *installs.toolkit_wheels("13.0", linker=True)[1:])
    lacking = installs.MLIR._replace(toolkits="", extra=extra).get()
    too_new = {"path": [cache.wheels("nvidia-nvvm==13.5.79")], **machine}
    needy = {
        "a quoted CUDA_HOME": {"CUDA_HOME": f'"{installs.system_toolkit("13.0")}"', **machine},
        "too new a libNVVM": too_new,
        "NumPy 1": {**machine, **home("13.0"), **numpy_1()},
    }
    parts = ("numba_cuda/cudadrv", "numba_cuda/cuda_paths.py", "linker.py", "mlir_optimization.py")
    return Subject(
        "numba_cuda_mlir", python.site, "numba_cuda_mlir", parts,
        World(python, programs.LOAD_MLIR, machine),
        {name: World(lacking, programs.LOAD_MLIR, machine) for name, machine in needy.items()},
    )  # fmt: skip


def roc():
    if not os.path.exists("/usr/lib/llvm-15/bin/ld.lld"):
        raise cache.Unavailable("Debian's llvm-15, lld-15 and rocm-device-libs are not installed")
    python = installs.ROC.get()

    def build(folder):
        """Tools that take 2018's options, and write what Numba reads from their output."""
        body = 'while [ "$1" != -o ]; do shift; done; echo wavefront_sgpr_count=1 workitem_vgpr_count=1 >$2'
        for tool in ("opt", "llc", "llvm-link", "ld.lld"):
            standins.script(folder / tool, body)

    sound = World(
        python, ROC_TOOLS_BY_HAND + ROC, {"HSAILBIN": cache.cached(build, "LLVM's stand-ins")}
    )
    needy = {"Debian's": World(python, ROC, {})}
    return Subject("numba", python.site, "numba", ("roc",), sound, needy, is_needy_anyway=True)


def numbast():
    installs.clang_headers()
    python = installs.NUMBAST.get()
    sound = World(python, "import ast_canopy; ast_canopy.parse_declarations_from_source", {})
    return Subject(
        "ast_canopy",
        python.site,
        "ast_canopy",
        ("api.py",),
        sound,
        {"wheels": World(python, PARSE, {})},
        is_needy_anyway=True,
    )


def nemo():
    python = installs.BUILT_IN.get()
    ours = "numba_bootstrap._runtime.session.current().variables.set('NUMBA_CUDA_USE_NVIDIA_BINDING', '1')"
    needy = World(
        python, f"{ours}\n{NEMO}assert not ask()", {"path": [installs.nemos_numba_utils()]}
    )
    sound = World(python, f"{NEMO}assert not ask()", {"path": [installs.nemos_numba_utils()]})
    return Subject(
        "nemo_toolkit",
        installs.nemos_numba_utils(),
        "nemo",
        ("core",),
        sound,
        {"our variable": needy},
    )


SUBJECTS = (
    numba_0_61, numba_0_63, numba_newest, numba_cuda, pathfinder, numba_for_a_pinned_numba_cuda, old_numba_cuda,
    mlir, roc, numbast, nemo,
)  # fmt: skip
