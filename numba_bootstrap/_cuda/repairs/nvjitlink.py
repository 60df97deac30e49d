"""A linker for Numba that uses nvJitLink, so that the driver is given machine code, not PTX."""

from __future__ import annotations

import ctypes
import sys
from typing import Any

from .. import libraries
from ..discovery.toolkit import Piece
from ..plan.choice import Plan

# nvJitLink's input types, by the extensions in Numba's FILE_EXTENSION_MAP.
_INPUTS = {"cubin": 1, "ptx": 2, "fatbin": 4, "o": 5, "a": 6, "lib": 6}


def linker_class(plan: Plan, piece: Piece) -> type:
    """A subclass of the loaded target's `Linker`, which brings `add_cu` and the like."""
    driver: Any = sys.modules["numba.cuda.cudadrv.driver"]
    library = libraries.load(plan, piece)

    def function(name: str) -> Any:
        return getattr(library, f"__nvJitLink{name}_{piece.version[0]}_0")

    class NvJitLinker(driver.Linker):
        lto = False

        def __init__(
            self, max_registers: int = 0, lineinfo: bool = False, cc: Any = None, **_: Any
        ):
            self._handle = ctypes.c_void_p()
            cc = cc or sys.modules["numba.cuda"].get_current_device().compute_capability
            options = [f"-arch=sm_{cc[0]}{cc[1]}"]
            if lineinfo:
                options.append("-lineinfo")
            if max_registers:
                options.append(f"-maxrregcount={max_registers}")
            array = (ctypes.c_char_p * len(options))(*map(str.encode, options))
            self._check(function("Create")(ctypes.byref(self._handle), len(options), array))

        def __del__(self) -> None:
            if self._handle:
                function("Destroy")(ctypes.byref(self._handle))

        @property
        def info_log(self) -> str:
            return self._fetch("InfoLog").rstrip(b"\0").decode("utf-8", "replace")

        @property
        def error_log(self) -> str:
            return self._fetch("ErrorLog").rstrip(b"\0").decode("utf-8", "replace")

        def add_ptx(self, ptx: bytes, name: str = "<cudapy-ptx>") -> None:
            self.add_data(ptx + b"\0", driver.FILE_EXTENSION_MAP["ptx"], name)

        def add_file(self, path: str, kind: object) -> None:
            try:
                with open(path, "rb") as file:
                    self.add_data(file.read(), kind, path)
            except FileNotFoundError:
                raise driver.LinkerError(f"{path} not found") from None

        def add_data(self, data: bytes, kind: object, name: str | None = None) -> None:
            code = next(c for e, c in _INPUTS.items() if driver.FILE_EXTENSION_MAP.get(e) == kind)
            size, label = ctypes.c_size_t(len(data)), (name or "<data>").encode()
            self._check(function("AddData")(self._handle, code, data, size, label))

        def complete(self) -> bytes:
            self._check(function("Complete")(self._handle))
            return self._fetch("LinkedCubin")

        def _fetch(self, what: str) -> bytes:
            size = ctypes.c_size_t()
            function(f"Get{what}Size")(self._handle, ctypes.byref(size))
            buffer = ctypes.create_string_buffer(size.value + 1)
            function(f"Get{what}")(self._handle, buffer)
            return buffer.raw[: size.value]

        def _check(self, result: int) -> None:
            if result != 0:
                raise driver.LinkerError(f"{piece.name} gives error {result}\n{self.error_log}")

    return NvJitLinker
