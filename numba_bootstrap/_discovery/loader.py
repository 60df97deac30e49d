"""Where the system's dynamic loader would look, and what it has loaded."""

from __future__ import annotations

import ctypes
import os
import struct

from .._host import Host
from .files import read

_CACHE_MAGIC = b"glibc-ld.so.cache1.1"


def folders(host: Host, libraries: tuple[bytes, ...]) -> list[str]:
    """The loader's folders, in its order. Of its cache, those that hold one of `libraries`."""
    if host.windows:
        system = host.get_paths("SYSTEMROOT") or host.get_paths("SystemRoot")
        return [os.path.join(root, "System32") for root in system]
    triplet = f"{host.machine}-linux-gnu"
    defaults = (f"/usr/lib/{triplet}", "/usr/lib64", "/usr/lib")
    system = [host.system(folder) for folder in (*_cached(host, libraries), *defaults)]
    return list(dict.fromkeys(host.get_paths("LD_LIBRARY_PATH") + system))


def _cached(host: Host, libraries: tuple[bytes, ...]) -> list[str]:
    data = read(host.system("/etc/ld.so.cache"))
    data = data[max(data.find(_CACHE_MAGIC), 0) :]
    if not data.startswith(_CACHE_MAGIC) or len(data) < 48:
        return []
    count = min(struct.unpack_from("=I", data, 20)[0], (len(data) - 48) // 24)
    return [
        os.path.dirname(os.fsdecode(data[path : data.find(b"\0", path)]))
        for name, path in struct.iter_unpack("=4xII12x", data[48 : 48 + 24 * count])
        if data.startswith(libraries, name)
    ]


def loaded(host: Host, linux_name: str, windows_name: str) -> str:
    """The file of a library that this process has loaded, by its own name; else empty."""
    if host.windows:
        kernel32 = ctypes.WinDLL("kernel32")  # type: ignore[attr-defined]
        kernel32.GetModuleHandleW.restype = ctypes.c_void_p
        handle = kernel32.GetModuleHandleW(windows_name)
        buffer = ctypes.create_unicode_buffer(32768)
        if handle:
            kernel32.GetModuleFileNameW(ctypes.c_void_p(handle), buffer, len(buffer))
        return buffer.value
    try:
        handle = ctypes.CDLL(linux_name, mode=os.RTLD_NOLOAD)._handle
    except OSError:
        return ""
    # A handle is the loader's `link_map`, whose second field is the file's name.
    return os.fsdecode(ctypes.cast(handle, ctypes.POINTER(ctypes.c_char_p))[1])
