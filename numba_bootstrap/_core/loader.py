"""Where the system's dynamic loader would look, and what it has loaded."""

from __future__ import annotations

import ctypes
import functools
import os
import struct

from .files import read
from .host import Host

_CACHE_MAGIC = b"glibc-ld.so.cache1.1"


def folders(host: Host, libraries: tuple[str, ...], defaults: bool = True) -> list[str]:
    """The loader's folders, in its order. Of its cache, those that hold one of `libraries`.

    The default folders add something only where the cache is stale.
    """
    if host.windows:
        return [os.path.join(root, "System32") for root in host.get_paths("SYSTEMROOT")]
    cached = map(os.path.split, _cached(host.system("/etc/ld.so.cache")))
    system = [folder for folder, name in cached if name.startswith(libraries)]
    system += [f"/usr/lib/{host.machine}-linux-gnu", "/usr/lib64", "/usr/lib"] * defaults
    return list(dict.fromkeys([*host.get_paths("LD_LIBRARY_PATH"), *map(host.system, system)]))


@functools.lru_cache(maxsize=1)
def _cached(cache: str) -> list[str]:
    """The paths in the loader's cache that may be NVIDIA's."""
    data = read(cache)
    data = data[max(data.find(_CACHE_MAGIC), 0) :]
    if not data.startswith(_CACHE_MAGIC) or len(data) < 48:
        return []
    count = min(struct.unpack_from("=I", data, 20)[0], (len(data) - 48) // 24)
    return [
        os.fsdecode(data[path : data.find(b"\0", path)])
        for name, path in struct.iter_unpack("=4xII12x", data[48 : 48 + 24 * count])
        if data.startswith((b"libcuda", b"libnv"), name)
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
