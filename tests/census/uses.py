"""A user's program: `python uses.py (check | compile) (all | first) [USE ...]`.

Each use is a function. Its values are compared with NumPy's, unless the driver is a stand-in and
computes nothing. A line of JSON comes before and after each, so that a crash is put down to its use.
"""

import cmath
import gc
import json
import math
import os
import sys
import tempfile
import traceback
import warnings

import numpy as np

CHECK = sys.argv[1] == "check"
USES = {}


class Undocumented(Exception):
    """This release does not offer the use: its manual lacks it, or it says that it is not implemented."""


def use(function):
    USES[function.__name__] = function
    return function


def same(got, expected, tolerance=1e-5):
    got = got.copy_to_host() if hasattr(got, "copy_to_host") else got
    if CHECK:
        np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance)


def evaluate(expressions, x, y, kind, tolerance=1e-5, reference=None, **scope):
    """One kernel works out these expressions of `a` and `b`, and so does Python."""
    lines = [f"    out[i, {n}] = {text}" for n, text in enumerate(expressions)]
    scope.update(math=math, cmath=cmath, cuda=cuda, np=np)
    head = "def kernel(x, y, out):\n    i = cuda.grid(1)\n    a, b = x[i], y[i]\n"
    exec(head + "\n".join(lines), scope)
    out = cuda.to_device(np.zeros((len(x), len(expressions)), kind))
    cuda.jit(scope["kernel"])[1, len(x)](cuda.to_device(x), cuda.to_device(y), out)
    pairs = [{**scope, "a": a, "b": b} for a, b in zip(x.tolist(), y.tolist())]
    same(
        out, [[eval(text, pair) for text in reference or expressions] for pair in pairs], tolerance
    )


MATH = """acos asin atan asinh atanh cos sin tan cosh sinh tanh erf erfc exp expm1 fabs gamma lgamma
log log2 log10 log1p sqrt ceil floor trunc degrees radians isnan isinf isfinite"""
MATH_OF_TWO = "atan2 hypot remainder pow copysign fmod"
CMATH = "acos acosh asin asinh atan atanh cos cosh exp log log10 sin sinh sqrt tan tanh"
X, Y = np.array([0.25, 0.5, 0.75]), np.array([-1.5, 2.0, 3.0])


@use
def math_functions():
    expressions = [f"math.{name}(a)" for name in MATH.split()]
    expressions += [f"math.{name}(a, b)" for name in MATH_OF_TWO.split()]
    expressions += ["math.acosh(a + 1)", "math.frexp(b)[0]", "math.frexp(b)[1]", "math.modf(b)[0]"]
    expressions += ["math.ldexp(a, 3)"]
    if hasattr(math, "nextafter") and is_declared("nextafter"):
        expressions.append("math.nextafter(a, b)")
    if hasattr(math, "exp2") and is_declared("exp2"):
        expressions.append("math.exp2(a)")
    for kind in (np.float32, np.float64):
        evaluate(expressions, X.astype(kind), Y.astype(kind), np.float64)


@use
def cmath_functions():
    expressions = [
        f"cmath.{name}(a)" for name in (*CMATH.split(), "phase", "isnan", "isinf", "isfinite")
    ]
    expressions += ["cmath.polar(a)[0]", "cmath.rect(a.real, b.real)"]
    evaluate(expressions, X + 1j * Y, Y + 0j, np.complex128)


@use
def complex_arithmetic():
    expressions = ["a + b", "a - b", "a * b", "a / b", "a ** 2", "-a", "abs(a)", "a.conjugate()"]
    evaluate(expressions, (X + 1j * Y).astype("F"), (Y - 1j * X).astype("F"), np.complex64)


@use
def half_arithmetic():
    pairs = {"a + b": "a + b", "a * b": "a * b", "-a": "-a", "a / b": "a / b", "a < b": "a < b"}
    pairs.update({"cuda.fp16.hfma(a, b, a)": "a * b + a", "cuda.fp16.hmax(a, b)": "max(a, b)"})
    pairs.update({"cuda.fp16.hsin(a)": "math.sin(a)", "math.sqrt(a)": "math.sqrt(a)"})
    if NUMBA < (0, 58) and not IS_NVIDIAS:
        raise Undocumented  # without cuda-python
    evaluate(list(pairs), X.astype("e"), Y.astype("e"), np.float32, 2e-3, list(pairs.values()))


@use
def built_ins():
    expressions = [
        "abs(b)",
        "bool(a)",
        "float(int(b))",
        "complex(a, b).imag",
        "min(a, b)",
        "max(a, b, 1)",
    ]
    expressions += ["pow(a, 2)", "round(b)", "round(a + 0.01, 1)", "len((a, b))"]
    expressions += [] if IS_MLIR else ["max((a, b))"]
    evaluate(expressions, X, Y, np.float64)
    if IS_MLIR:
        return  # it has no `zip`

    @cuda.jit
    def loops(x, y, out):
        for index, (a, b) in enumerate(zip(x, y)):
            for _ in range(index + 1):
                out[0] += a * b

    out = cuda.to_device(np.zeros(1))
    loops[1, 1](cuda.to_device(X), cuda.to_device(Y), out)
    same(out, [(X * Y) @ [1, 2, 3]])


@use
def atomics():
    @cuda.jit
    def kernel(real, whole):
        i = cuda.grid(1)
        cuda.atomic.add(real, 0, 0.5)
        cuda.atomic.sub(real, 1, 1.0)
        cuda.atomic.max(real, 2, i)
        cuda.atomic.nanmin(real, 3, -i)
        cuda.atomic.or_(whole, 1, 1 << (i % 8))
        cuda.atomic.xor(whole, 2, i)
        cuda.atomic.inc(whole, 3, 1000)
        cuda.atomic.exch(whole, 4, 7)
        cuda.atomic.compare_and_swap(whole, 0, 5)

    real, whole = cuda.to_device(np.zeros(4)), cuda.to_device(np.zeros(5, np.uint32))
    kernel[2, 32](real, whole)
    same(real, [32, -64, 63, -63])
    same(whole, [5, 255, 0, 64, 7])


@use
def warp_operations():
    @cuda.jit
    def kernel(out):
        lane, everyone = cuda.laneid, 0xFFFFFFFF
        out[lane, 0] = cuda.shfl_sync(everyone, lane, 3)
        out[lane, 1] = cuda.shfl_xor_sync(everyone, lane, 1)
        out[lane, 2] = cuda.popc(np.uint32(cuda.ballot_sync(everyone, lane < 5)))
        out[lane, 3] = cuda.any_sync(everyone, lane == 9)
        cuda.syncwarp(everyone)

    out, lanes = cuda.to_device(np.zeros((32, 4))), np.arange(32)
    kernel[1, 32](out)
    same(out, np.stack([0 * lanes + 3, lanes ^ 1, 0 * lanes + 5, 0 * lanes + 1], 1))


@use
def shared_local_and_constant_arrays():
    table = np.arange(8.0)

    @cuda.jit
    def kernel(out):
        i = cuda.threadIdx.x
        shared, sized_at_launch = cuda.shared.array(8, np.float64), cuda.shared.array(0, np.float32)
        local, constant = cuda.local.array(2, np.float64), cuda.const.array_like(table)
        shared[i], sized_at_launch[i], local[1] = constant[i], 10 * i, 100
        cuda.syncthreads()
        out[i] = shared[7 - i] + sized_at_launch[7 - i] + local[1]

    out = cuda.to_device(np.zeros(8))
    kernel[1, 8, 0, 32](out)
    same(out, 11 * table[::-1] + 100)


@use
def records():
    @cuda.jit
    def kernel(points):
        point = points[cuda.grid(1)]
        point["y"] = point.x * point.n

    points = np.array(
        [(1.5, 0, 2), (2.5, 0, 3)], np.dtype([("x", "f8"), ("y", "f8"), ("n", "i4")], align=True)
    )
    kernel[1, 2](points)
    same(points["y"], [3, 7.5])


@use
def ufuncs():
    if IS_MLIR:
        raise Undocumented

    @vectorize(["float64(float64, float64)"], target="cuda")
    def add(a, b):
        return a + b

    same(add(X, Y), X + Y)
    same(add(cuda.to_device(X), 1.0), X + 1)


@use
def gufuncs():
    if IS_MLIR:
        raise Undocumented

    @guvectorize(["void(float64[:], float64[:])"], "(n)->()", target="cuda")
    def total(row, out):
        out[0] = 0
        for value in row:
            out[0] += value

    same(total(np.stack([X, Y])), [X.sum(), Y.sum()])


@use
def reductions():
    if IS_MLIR:
        raise Undocumented
    same(cuda.reduce(lambda a, b: a + b)(np.arange(300.0)), 299 * 150)


@use
def random_numbers():
    if IS_MLIR:
        raise Undocumented
    from numba.cuda import random

    uniform, normal = random.xoroshiro128p_uniform_float32, random.xoroshiro128p_normal_float64

    @cuda.jit
    def kernel(states, out):
        i = cuda.grid(1)
        for j in range(out.shape[2]):
            out[0, i, j], out[1, i, j] = uniform(states, i), normal(states, i)

    out = cuda.to_device(np.zeros((2, 32, 512)))
    kernel[1, 32](random.create_xoroshiro128p_states(32, seed=1), out)
    drawn = out.copy_to_host().reshape(2, -1)
    same([*drawn.mean(1), *drawn.std(1)], [0.5, 0, 12**-0.5, 1], 0.03)


@use
def grid_sync():
    @cuda.jit
    def kernel(x):
        i = cuda.grid(1)
        x[0, i] = i
        cuda.cg.this_grid().sync()
        x[1, i] = x[0, 63 - i]

    x = cuda.to_device(np.zeros((2, 64)))
    kernel[2, 32](x)
    same(x, [np.arange(64), np.arange(64)[::-1]])


@use
def linked_cpp():
    if NUMBA < (0, 58) and not IS_NVIDIAS:
        raise Undocumented  # without cuda-python
    with open("twice.cu", "w") as file:
        file.write(
            'extern "C" __device__ int twice(float *out, float x) { *out = 2 * x; return 0; }'
        )
    twice = cuda.declare_device("twice", "float32(float32)")

    @cuda.jit(link=["twice.cu"])
    def kernel(x):
        x[0] = twice(x[0])

    x = cuda.to_device(np.array([4], "f"))
    kernel[1, 1](x)
    same(x, [8])


def cached(x):
    x[0] += 1


@use
def caching():
    x = cuda.to_device(np.zeros(1))
    kernels = [cuda.jit(cache=True)(cached) for _ in range(2)]
    for kernel in kernels:
        kernel[1, 1](x)
    same(x, [2])
    assert sum(kernels[1].stats.cache_hits.values()) == 1


@use
def debug_builds():
    @cuda.jit(device=True, debug=True, opt=False)
    def half(value):
        return value / 2

    @cuda.jit(debug=True, opt=False)
    def kernel(x):
        x[0] = half(x[0])
        assert x[0] < 10

    x = cuda.to_device(np.array([8.0]))
    kernel[1, 1](x)
    same(x, [4])
    if CHECK:
        np.testing.assert_raises(AssertionError, kernel[1, 1], cuda.to_device(np.array([80.0])))


@use
def streams():
    stream, start, end = cuda.stream(), cuda.event(), cuda.event()
    pinned = cuda.pinned_array(1)
    pinned[0] = 1
    start.record(stream)
    x = cuda.to_device(pinned, stream=stream)
    cuda.jit(cached)[1, 1, stream](x)
    x.copy_to_host(pinned, stream=stream)
    end.record(stream)
    stream.synchronize()
    same(pinned, [2])
    assert start.elapsed_time(end) >= 0


@use
def array_methods():
    host = np.arange(12.0).reshape(3, 4)
    x = cuda.to_device(host)
    same(x.reshape(4, 3), host.reshape(4, 3))
    same(x.ravel()[2:7], host.ravel()[2:7])
    same(cuda.as_cuda_array(x)[1], host[1])
    same(x.transpose(), host.T)
    x[0] = 5
    same(x[0], [5] * 4)

    @cuda.jit
    def kernel(x, out):
        out[0] = x.size + x.ndim + x.strides[1] + x[1:, 2].shape[0] + x.shape[1]

    out = cuda.to_device(np.zeros(1))
    kernel[1, 1](x, out)
    same(out, [12 + 2 + 8 + 2 + 4])


@use
def device_selection():
    device = cuda.select_device(0)
    with cuda.gpus[device.id]:
        assert int(cuda.get_current_device().id) == 0 < len(cuda.list_devices())
    cuda.synchronize()
    assert cuda.is_available() and cuda.current_context().get_memory_info().total > 0


def is_declared(function):
    """Whether the target declares this function of `math`, which came late."""
    from importlib import import_module

    module = "typing_lowering.math" if cuda.__name__ == "numba.hip" else "cudamath"
    return (
        IS_MLIR or f"math.{function}" in open(import_module(f"numba.cuda.{module}").__file__).read()
    )


def say(**fields):
    print("\n" + json.dumps(fields), flush=True)


def main(until, *names):
    for name in names or USES:
        say(use=name)
        try:
            USES[name]()
            say(use=name, error="")
        except Undocumented:
            say(use=name, error="")
        except Exception as error:
            traceback.print_exc()
            say(use=name, error=f"{type(error).__name__}: {error}")
            if until == "first":
                return


if __name__ == "__main__":
    gc.disable()  # it would take a tenth of the time
    warnings.simplefilter("ignore")
    warnings.filterwarnings("always", "numba_bootstrap")
    IS_MLIR = "CENSUS_MLIR" in os.environ
    if IS_MLIR:
        from numba_cuda_mlir import cuda

        NUMBA, IS_NVIDIAS = (), True
    else:
        import numba
        from numba import cuda, guvectorize, vectorize

        NUMBA = tuple(numba.version_info[:2])
        IS_NVIDIAS = getattr(cuda, "implementation", "") == "NVIDIA"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(*sys.argv[2:])
        os.chdir("..")  # Windows cannot remove the current folder
