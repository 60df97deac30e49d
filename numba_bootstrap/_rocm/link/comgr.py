"""comgr, the library that has ROCm's compiler in it."""

from __future__ import annotations

import ctypes
from ctypes import byref, c_size_t, c_uint64
from functools import cached_property

from ..._core import files, loader

_BITCODE = 6  # a kind of data
# comgr 3, of ROCm 6.4, closed the gaps in two of its enums. These are the numbers before that.
ACTIONS_OF_2 = {
    "LINK_BC_TO_BC": 4, "CODEGEN_BC_TO_RELOCATABLE": 6, "CODEGEN_BC_TO_ASSEMBLY": 7,
    "LINK_RELOCATABLE_TO_RELOCATABLE": 8, "LINK_RELOCATABLE_TO_EXECUTABLE": 9,
    "ASSEMBLE_SOURCE_TO_RELOCATABLE": 10, "DISASSEMBLE_RELOCATABLE_TO_SOURCE": 11,
    "DISASSEMBLE_EXECUTABLE_TO_SOURCE": 12, "DISASSEMBLE_BYTES_TO_SOURCE": 13,
    "COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC": 15, "COMPILE_SOURCE_TO_RELOCATABLE": 16,
    "COMPILE_SOURCE_TO_EXECUTABLE": 17, "UNBUNDLE": 18,
}  # fmt: skip
LANGUAGES_OF_2 = {"HIP": 4, "LLVM_IR": 5}


class Comgr:
    """A loaded copy. What it hands out here is small, and is not given back."""

    def __init__(self, path: str) -> None:
        self._library = ctypes.CDLL(path)
        major, minor = c_size_t(), c_size_t()
        self._library.amd_comgr_get_version(byref(major), byref(minor))
        self.major = major.value

    @property
    def shared_llvm(self) -> str:
        """The LLVM library that it is linked to. AMD's builds before 7.9 have theirs inside."""
        return loader.file_with(self._library, "LLVMContextCreate")

    @cached_property
    def has_foreign_option(self) -> bool:
        """Whether it would give its LLVM an option that is unknown there, and end the process."""
        option = b"relink-builtin-bitcode-postop"
        if self.major > 2 or not self.shared_llvm:
            return False
        own = files.read(loader.file_with(self._library, "amd_comgr_get_version"))
        return option in own and option not in files.read(self.shared_llvm)

    def rewritten(self, module: bytes) -> bytes:
        """A module's text or bitcode, as its own LLVM writes that; empty if it cannot read it."""
        library = self._library
        data, inputs, outputs, options, result = (c_uint64() for _ in range(5))
        library.amd_comgr_create_data(_BITCODE, byref(data))
        library.amd_comgr_set_data(data, c_size_t(len(module)), module)
        library.amd_comgr_set_data_name(data, b"probe.bc")
        library.amd_comgr_create_data_set(byref(inputs))
        library.amd_comgr_create_data_set(byref(outputs))
        library.amd_comgr_data_set_add(inputs, data)
        library.amd_comgr_create_action_info(byref(options))
        link = ACTIONS_OF_2["LINK_BC_TO_BC"] if self.major < 3 else 3
        if library.amd_comgr_do_action(link, options, inputs, outputs):
            return b""
        size = c_size_t()
        library.amd_comgr_action_data_get_data(outputs, _BITCODE, c_size_t(0), byref(result))
        library.amd_comgr_get_data(result, byref(size), None)
        written = ctypes.create_string_buffer(size.value)
        library.amd_comgr_get_data(result, byref(size), written)
        return written.raw
