"""nvJitLink through ctypes: PTX and other inputs in, machine code out."""

import ctypes
from typing import Any, Callable, Sequence

from ..discovery.toolkit import Piece
from ..plan.choice import Plan
from . import libraries

# nvJitLink's input types, by the extensions in Numba's FILE_EXTENSION_MAP.
_INPUTS = {"cubin": 1, "ptx": 2, "fatbin": 4, "o": 5, "a": 6, "lib": 6}
NO_CACHE_SINCE = (12, 5)


class Link:
    """One use of nvJitLink. Where it fails, it raises `error`."""

    uses_cache = True  # the driver's, for which it starts the driver

    def __init__(
        self,
        plan: Plan,
        piece: Piece,
        capability: Sequence[int],
        options: Sequence[str] = (),
        error: Callable[[str], Exception] = RuntimeError,
    ) -> None:
        self._handle = ctypes.c_void_p()
        self._library, self._piece, self._error = libraries.load(plan, piece), piece, error
        # sm_90a takes PTX for sm_90 too, and runs on the same GPUs.
        suffix = "a" if tuple(capability[:2]) == (9, 0) else ""
        options = [f"-arch=sm_{capability[0]}{capability[1]}{suffix}", *options]
        options += ["-no-cache"] * (not self.uses_cache and piece.version >= NO_CACHE_SINCE)
        array = (ctypes.c_char_p * len(options))(*map(str.encode, options))
        self._check(self._call("Create", ctypes.byref(self._handle), len(options), array))

    def __del__(self) -> None:
        if self._handle:
            self._call("Destroy", ctypes.byref(self._handle))

    def add(self, data: bytes, extension: str, name: str) -> None:
        """Add an input, of the kind that has this extension."""
        size = ctypes.c_size_t(len(data))
        self._check(
            self._call("AddData", self._handle, _INPUTS[extension], data, size, name.encode())
        )

    def complete(self) -> bytes:
        """The machine code."""
        self._check(self._call("Complete", self._handle))
        return self._fetch("LinkedCubin")

    def log(self, kind: str) -> str:
        """The "Info" or the "Error" log."""
        return self._fetch(f"{kind}Log").rstrip(b"\0").decode("utf-8", "replace")

    def _call(self, name: str, *args: object) -> Any:
        return getattr(self._library, f"__nvJitLink{name}_{self._piece.version[0]}_0")(*args)

    def _fetch(self, what: str) -> bytes:
        size = ctypes.c_size_t()
        self._call(f"Get{what}Size", self._handle, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value + 1)
        self._call(f"Get{what}", self._handle, buffer)
        return buffer.raw[: size.value]

    def _check(self, result: int) -> None:
        if result != 0:
            raise self._error(f"{self._piece.name} gives error {result}\n{self.log('Error')}")
