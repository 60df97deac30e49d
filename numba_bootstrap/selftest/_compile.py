"""Compiling a kernel with the real libNVVM, with or without a GPU."""

from __future__ import annotations

import re
from types import SimpleNamespace
from typing import Any, Sequence

from numba import cuda, typeof
from numba.cuda import dispatcher

from .._runtime.patches import Patches


def to_ptx(kernel: Any, args: Sequence[Any], capability: tuple[Any, ...] = (8, 0)) -> str:
    """The kernel's PTX for arguments like these."""
    patches = Patches()
    # Numba asks for the current device whenever a kernel calls another function.
    device = SimpleNamespace(compute_capability=capability[:2])
    patches.set(dispatcher, "get_current_device", lambda: device)
    try:
        ptx: str = cuda.compile_ptx(kernel.py_func, tuple(map(typeof, args)), cc=capability)[0]
    finally:
        patches.undo()
    if ".entry" not in ptx:
        raise AssertionError("libNVVM's output has no kernel in it")
    return ptx


def summary(ptx: str) -> str:
    """As in "PTX 8.4 for sm_80, 120 lines"."""
    version, target = re.findall(r"^\.(?:version|target) +(\S+)", ptx, re.MULTILINE)[:2]
    return f"PTX {version} for {target}, {ptx.count(chr(10))} lines"
