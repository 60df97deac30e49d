"""Whether an LLVM library can exchange bitcode with comgr, as numba-hip has it do."""

from __future__ import annotations

import ctypes
from ctypes import byref, c_size_t, c_void_p

from ..discovery import writer_of
from .comgr import Comgr

# Each LLVM gives its intrinsics the newest attributes, which an older one refuses.
_PROBE = b"""
declare float @llvm.fabs.f32(float)
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
"""


def fits(llvm: ctypes.CDLL, comgr: Comgr) -> bool:
    """It must be no older than comgr's LLVM, which must read what it writes."""
    ours = _as_bitcode(llvm, _PROBE)
    theirs = ours and comgr.rewritten(ours)
    return bool(theirs) and writer_of(theirs) <= writer_of(ours)


def _as_bitcode(llvm: ctypes.CDLL, text: bytes) -> bytes:
    def pointer(name: str, *args: object) -> c_void_p:
        function = llvm[name]
        function.restype = c_void_p
        return c_void_p(function(*args))

    context, module, error = pointer("LLVMContextCreate"), c_void_p(), c_void_p()
    source = pointer("LLVMCreateMemoryBufferWithMemoryRangeCopy", text, c_size_t(len(text)), b"")
    try:
        if llvm.LLVMParseIRInContext(context, source, byref(module), byref(error)):
            return b""
        written = pointer("LLVMWriteBitcodeToMemoryBuffer", module)
        start = pointer("LLVMGetBufferStart", written)
        return ctypes.string_at(start, llvm.LLVMGetBufferSize(written))
    finally:
        llvm.LLVMContextDispose(context)
