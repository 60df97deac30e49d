"""Has a target compile a kernel for a GPU that is not here, and leaves no trace of that."""

from __future__ import annotations

import contextlib
import copy
import itertools
import sys
import threading
from types import SimpleNamespace
from typing import Any, Iterator

from ..._core.versions import Version
from ..._faults.driver import DRIVER_MISSING
from ..._runtime.patches import Patches
from ..._runtime.repair import resolve
from ..discovery.target import CudaTarget

# Numba knows a compiled function by its `id`, so one that was freed could be taken for a later one.
_kept: list[object] = []


def build(
    target: CudaTarget, kernel: Any, args: Any, capability: Version, link: bool = False
) -> tuple[str, bytes | None, list[Any]]:
    """As `CudaTarget.build`, for a kernel or a plain function, and a signature or examples."""
    with _standing_in(target, capability):
        kernel = kernel if hasattr(kernel, "targetoptions") else target.load().jit(kernel)
        options = _for_any_gpu(kernel.targetoptions)
        files = options.get("link")
        if isinstance(files, Iterator):  # Numbast's, which must not be read before the compile
            kernel.targetoptions["link"], options["link"] = itertools.tee(files)
        elif files is not None:
            options["link"] = list(files)  # the target adds to it
        return target.build(kernel.py_func, target.argument_types(args), options, link)


@contextlib.contextmanager
def driver_optional() -> Iterator[None]:
    """In this thread, a missing driver has a version, which cuda-core before 0.7 asks for."""
    patches, thread = Patches(), threading.get_ident()
    binding: Any = sys.modules.get("cuda.bindings.driver")

    def version(original: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        try:
            return original(*args, **kwargs)
        except Exception as error:
            if threading.get_ident() != thread or not DRIVER_MISSING.search(str(error)):
                raise
            # The last of the series, since cuda-core warns of an NVRTC newer than the driver.
            return binding.CUresult.CUDA_SUCCESS, binding.CUDA_VERSION // 1000 * 1000 + 990

    try:
        if binding:
            patches.wrap(binding, "cuDriverGetVersion", version)
        yield
    finally:
        patches.undo()


def _for_any_gpu(options: dict[str, Any]) -> dict[str, Any]:
    """numba-cuda-mlir notes in them the GPU that it has first compiled for."""
    return {name: value for name, value in options.items() if name != "chip"}


@contextlib.contextmanager
def _standing_in(target: CudaTarget, capability: Version) -> Iterator[None]:
    """In this thread, the current GPU has this compute capability. Other threads keep theirs."""
    patches, thread, touched = Patches(), threading.get_ident(), set()
    context = SimpleNamespace(device=SimpleNamespace(compute_capability=capability, id=0))

    def compile_callee(original: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if threading.get_ident() == thread and id(args[0]) not in touched:
            touched.add(id(args[0]))
            _set_aside(args[0], patches)
        return original(*args, **kwargs)

    dispatchers = target.load(target.dispatchers)
    with dispatchers.global_compiler_lock:
        try:
            patches.answer_in_this_thread(target.load(".cudadrv.devices"), "get_context", context)
            for owner, name in resolve(dispatchers, target.callee_compilers):
                patches.wrap(owner, name, compile_callee)
            yield
        finally:
            patches.undo()


def _set_aside(callee: Any, patches: Patches) -> None:
    """Have a called function compile afresh, and forget that afterwards: it is for another GPU."""
    state = vars(callee)
    before = dict(state)

    def restore() -> None:
        _kept.append(dict(state))
        state.update(before)
        for name in state.keys() - before.keys():
            del state[name]

    patches.on_undo(restore)
    state.update({name: copy.copy(v) for name, v in before.items() if isinstance(v, (dict, list))})
    callee.targetoptions = _for_any_gpu(callee.targetoptions)
    if callee._can_compile:  # else it has only the signatures that it was declared with
        callee.overloads.clear()
