"""Gives NVIDIA's libraries on Windows a spelling in ASCII of each path.

NVRTC, nvJitLink and the driver read a path in the ANSI code page, and Numba writes it in UTF-8.
"""

from __future__ import annotations

import ctypes
import os
import sys
from typing import Any, Callable

from ..._core.files import short_name
from ..._faults import BY_IMPORT, Fault, FixedBy
from ..._runtime.calls import Original, caller
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda

NOT_ASCII = Fault("ansi-paths", fixed_by=FixedBy.IMPORT,
    cause="On Windows, NVRTC and the linkers cannot open a path with a letter such as é in it.",
    fix="hands them the path's short name",
    causes=(
        ("On Windows, the path has a letter outside ASCII", "look at the environment's", BY_IMPORT),
        ("CUDA's headers are not installed",
         "no cuda_fp16.h is in the environment or the toolkit", "install its cudart package"),
    ),
    errors=('cannot open source file "cuda_fp16.h"',))  # fmt: skip

_UTF_8 = 65001


def _on_windows(question: Callable[[Cuda], bool | None]) -> Callable[[Cuda], bool | None]:
    def where(cuda: Cuda) -> bool | None:
        is_ansi = sys.platform == "win32" and ctypes.WinDLL("kernel32").GetACP() != _UTF_8
        return is_ansi and question(cuda)

    return where


BY_CTYPES = Repair(NOT_ASCII, _on_windows(lambda c: c.target.has(traits.WRAPS_NVRTC)))
BY_CUDA_CORE = Repair(NOT_ASCII, _on_windows(lambda cuda: cuda.target.uses_nvjitlink))
LINKING = Repair(NOT_ASCII, _on_windows(lambda cuda: True))


def _in_ascii(cuda: Cuda, path: Any) -> Any:
    """Its short name; on a volume without those, the way to it from the current folder."""
    if not isinstance(path, str) or path.isascii() or not os.path.exists(path):
        return path
    is_on_this_drive = os.path.splitdrive(path)[0].lower() == os.getcwd()[:2].lower()
    for spelling in (short_name(path), os.path.relpath(path) if is_on_this_drive else ""):
        if spelling and spelling.isascii():
            cuda.applied(LINKING, "NVRTC and the linkers are given paths in ASCII")
            return spelling
    from ..._faults.toolkit import NO_SHORT_NAME

    cuda.session.record([NO_SHORT_NAME.seen(found=path)])
    return path


@BY_CTYPES.wraps(".cudadrv.nvrtc", "NVRTC.compile_program")
def _compile(cuda: Cuda, original: Original, options: list[str]) -> Any:
    in_ascii = [f"-I{_in_ascii(cuda, o[2:])}" if o.startswith("-I") else o for o in options]
    return original(options=in_ascii)


@BY_CUDA_CORE.wraps(".cudadrv.nvrtc", "ProgramOptions.__init__")
def _set_options(cuda: Cuda, original: Original, include_path: Any) -> Any:
    if not isinstance(include_path, list) or not cuda.owns(caller()):  # the class is cuda.core's
        return original()
    return original(include_path=[_in_ascii(cuda, path) for path in include_path])


@LINKING.wraps(".cudadrv.driver", "*.add_file")
def _add_file(cuda: Cuda, original: Original, path: Any) -> Any:
    return original(path=_in_ascii(cuda, path))
