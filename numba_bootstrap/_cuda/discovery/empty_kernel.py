"""A program that has a libNVVM compile nothing, and prints the PTX: `python -S FILE LIBRARY`.

It tells what a release writes without loading it into the user's process, where it would stay.
"""

import ctypes
import sys

_IR = """
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-\
f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
define void @nothing() { ret void }
!nvvmir.version = !{!0}
!0 = !{i32 %d, i32 %d}
"""


def main(library: str) -> None:
    """Print the PTX, if there is any."""
    nvvm, program, size = ctypes.CDLL(library), ctypes.c_void_p(), ctypes.c_size_t()
    version = [ctypes.c_int() for _ in range(4)]
    nvvm.nvvmIRVersion(*map(ctypes.byref, version))
    source = (_IR % (version[0].value, version[1].value)).encode()
    nvvm.nvvmCreateProgram(ctypes.byref(program))
    nvvm.nvvmAddModuleToProgram(program, source, ctypes.c_size_t(len(source)), b"nothing")
    nvvm.nvvmCompileProgram(program, 0, None)
    nvvm.nvvmGetCompiledResultSize(program, ctypes.byref(size))
    ptx = ctypes.create_string_buffer(size.value + 1)
    nvvm.nvvmGetCompiledResult(program, ptx)
    print(ptx.value.decode("ascii", "ignore"))


if __name__ == "__main__":
    main(sys.argv[1])
