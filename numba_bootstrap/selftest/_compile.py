"""Compiling a kernel with the real libNVVM, with or without a GPU."""

from __future__ import annotations

import functools
import re
from typing import Any, Sequence

import numpy as np

from .._core.host import Host
from .._cuda.commands.compile_for import compile_on
from .._cuda.discovery.gpus import Driver, Gpu, as_declared
from .._cuda.link import absent_gpu
from .._report.compiled import Compiled
from ._kernels import Kernel
from ._kernels.layout import MAP_BYTES
from ._kernels.target import target


def gpus(default: tuple[int, ...] = (8, 0)) -> tuple[Gpu, ...]:
    """The GPUs to compile for where none is used: those declared, or else a nameless one."""
    return as_declared(Host.current(), Driver()).gpus or (Gpu("", default),)


def to_ptx(function: Any, args: Sequence[Any], capability: tuple[Any, ...] = (8, 0)) -> str:
    """A function's PTX as a kernel, for arguments like these. It is not linked or assembled."""
    ptx = absent_gpu.build(target, function, args, capability)[0]
    if ".entry" not in ptx:
        raise AssertionError("libNVVM's output has no kernel in it")
    return ptx


def compile_kernel(kernel: Any, args: Sequence[Any], gpu: Gpu) -> Compiled:
    """As `compile_for`, on the target that this process tests."""
    return compile_on(target, kernel, args, gpu)


@functools.lru_cache(maxsize=None)
def tensor_ptx(kernel: Kernel) -> str:
    """A tensor-core kernel's PTX, with four things that not every target can say in Python.

    They are the architecture's suffix, a name for shared memory, the tensor maps' argument, and the
    size of a block.
    """
    args = [np.int64(0)] * kernel.function.__code__.co_argcount
    ptx = to_ptx(kernel.function, args, kernel.architecture[:2])
    ptx = re.sub(r"\.target sm_\w+", ".target sm_" + "".join(map(str, kernel.architecture)), ptx)
    shared = ".extern .shared .align 1024 .b8 shared_memory[];"
    ptx = ptx.replace(".address_size 64", f".address_size 64\n{shared}")
    maps = f", .param .align 64 .b8 tensor_maps[{MAP_BYTES * kernel.maps}]" if kernel.maps else ""
    block = f".maxntid {kernel.threads}\n.minnctapersm 1"
    return re.sub(r"(\.entry [^)]*)\)", rf"\1{maps})\n{block}", ptx)


def summary(ptx: str, gpu: Gpu) -> str:
    """As in "PTX 8.4 for sm_75 (T4), 120 lines"."""
    version, target = re.findall(r"^\.(?:version|target) +(\S+)", ptx, re.MULTILINE)[:2]
    name = f" ({gpu.name})" if gpu.name else ""
    return f"PTX {version} for {target}{name}, {ptx.count(chr(10))} lines"


def for_each_gpu(function: Any, args: Sequence[Any]) -> str:
    """Compile a function for each of `gpus()`, and say so."""
    return "; ".join(summary(compile_kernel(function, args, gpu).ptx, gpu) for gpu in gpus())
