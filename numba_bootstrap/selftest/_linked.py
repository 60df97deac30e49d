"""The stages that link CUDA C++ into a Numba kernel: by hand through NVRTC, and through Numbast."""

from __future__ import annotations

import os
from importlib.util import find_spec
from typing import Any

import numpy as np

from .._cuda.discovery import traits
from .._cuda.discovery.kinds import Kind
from . import _kernels
from ._compare import agree
from ._compile import compile_kernel, gpus
from ._environment import capability, current_plan
from ._kernels import Array
from ._kernels.target import cuda, float32, target
from ._stages import COMPILER, GPU, Skip
from ._torch import cuda_torch

_FOLDER = os.path.dirname(_kernels.__file__)


def _skip_without_nvrtc() -> None:
    if Kind.NVRTC not in current_plan().pieces:
        raise Skip("NVRTC is not installed")
    if find_spec(f"{target.module}.cudadrv.nvrtc") is None:
        raise Skip("this Numba has no interface to NVRTC; 0.58 has")


def cuda_cxx(name: str, where: str) -> str:
    """Compile a device function with NVRTC, and call it from a kernel."""
    _skip_without_nvrtc()
    path = os.path.join(_FOLDER, "blend.cu")
    blend = cuda.declare_device("blend", float32(float32, float32))

    def kernel(x: Array, out: Array) -> None:
        i = cuda.grid(1)
        out[i] = blend(x[i], x[x.size - 1 - i])

    x = np.random.default_rng().standard_normal(64).astype(np.float32)
    if where == COMPILER:
        return str(compile_kernel(cuda.jit(link=[path])(kernel), (x, x), gpus()[0]))
    out = cuda.device_array_like(x)
    cuda.jit(link=[path])(kernel)[1, x.size](cuda.to_device(x), out)
    return agree(out.copy_to_host(), 0.25 * x + x[::-1].clip(0, 1), 1e-6)


def numbast(name: str, where: str) -> str:
    """Bind a header's 16-bit number type, and compute with it, on a torch tensor if possible."""
    if find_spec("numbast") is None:
        raise Skip("Numbast is not installed")
    if not target.has(traits.RUNS_NUMBAST):
        raise Skip(f"Numbast needs numba-cuda, and this is the {target.name} target")
    _skip_without_nvrtc()
    gpu = capability() if where == GPU else gpus()[0].capability
    shims, fixed16, twice = _bind(os.path.join(_FOLDER, "fixed16.cuh"), gpu)

    def kernel(x: Array, out: Array) -> None:
        i = cuda.grid(1)
        out[i] = float32(twice(fixed16(x[i])) + fixed16(float32(0.5)))

    x = np.random.default_rng().uniform(-30, 30, 64).astype(np.float32)
    if where == COMPILER:
        return str(compile_kernel(cuda.jit(link=shims.links())(kernel), (x, x), gpus()[0]))
    torch = cuda_torch()
    source = torch.from_numpy(x).cuda() if torch else cuda.to_device(x)
    out = cuda.device_array_like(x)
    cuda.jit(link=shims.links())(kernel)[1, x.size](cuda.as_cuda_array(source), out)
    verdict = agree(out.copy_to_host(), 2 * np.trunc(x * 256) / 256 + 0.5, 0)
    return f"fixed16 on a {'torch tensor' if torch else 'device array'}: {verdict}"


def _bind(header: str, capability: tuple[int, ...]) -> tuple[Any, Any, Any]:
    from ast_canopy import parse_declarations_from_source
    from numba import types
    from numba.cuda.datamodel import PrimitiveModel
    from numbast import MemoryShimWriter, bind_cxx_functions, bind_cxx_struct

    found = parse_declarations_from_source(header, [header], f"sm_{capability[0]}{capability[1]}")
    with open(header, encoding="utf-8") as file:
        shims = MemoryShimWriter(file.read().replace("#pragma once", ""))
    fixed16 = bind_cxx_struct(shims, found.structs[0], types.Number, PrimitiveModel)
    functions = bind_cxx_functions(shims, found.functions)
    return shims, fixed16, next(f for f in functions if getattr(f, "__name__", "") == "twice")
