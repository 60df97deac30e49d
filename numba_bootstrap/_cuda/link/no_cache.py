"""Keeps nvJitLink and NVRTC from starting the driver, which they do to reach its cache of code."""

from __future__ import annotations

import contextlib
import functools
import sys
from typing import Any, Iterator

from ..._runtime.patches import Patches
from ..discovery.kinds import Kind
from ..plan.choice import Plan
from .nvjitlink import NO_CACHE_SINCE, Link

_NVRTC_SINCE = (12, 9)


@contextlib.contextmanager
def without_cache(plan: Plan) -> Iterator[None]:
    """Pass the option, by each way in which a target reaches the two libraries."""
    patches, target = Patches(), plan.facts.target

    def set_option(module: Any, name: str) -> None:
        if hasattr(getattr(module, name, None), "no_cache"):  # a class of cuda-core's
            patches.set(module, name, functools.partial(getattr(module, name), no_cache=True))

    def compile_program(original: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return original(*args[:2], [*args[2], "-no-cache"], *args[3:], **kwargs)

    driver = target.load(".cudadrv.driver")
    with target.load(target.dispatchers).global_compiler_lock:
        try:
            patches.set(Link, "uses_cache", False)
            if plan.version(Kind.NVJITLINK) >= NO_CACHE_SINCE:
                set_option(driver, "LinkerOptions")
            nvrtc = sys.modules.get(f"{target.module}.cudadrv.nvrtc")
            if nvrtc and plan.version(Kind.NVRTC) >= _NVRTC_SINCE:
                set_option(nvrtc, "ProgramOptions")
                if hasattr(nvrtc, "NVRTC"):
                    patches.wrap(nvrtc.NVRTC, "compile_program", compile_program)
            yield
        finally:
            patches.undo()
