"""Where the system's dynamic loader would look, and what it has loaded."""

from __future__ import annotations

import ctypes
import os
import struct
from functools import lru_cache
from typing import Sequence

from .files import read
from .host import Host

_CACHE_MAGIC = b"glibc-ld.so.cache1.1"


def folders(host: Host, libraries: tuple[str, ...], defaults: bool = True) -> list[str]:
    """The loader's folders, in its order. Of its cache, those that hold one of `libraries`.

    The default folders add something only where the cache is stale.
    """
    if host.windows:
        return [os.path.join(root, "System32") for root in host.get_paths("SYSTEMROOT")]
    cached = map(os.path.split, _cached(host.system("/etc/ld.so.cache"), libraries))
    system = [folder for folder, _ in cached]
    if defaults:
        system += [f"/usr/lib/{host.machine}-linux-gnu", "/usr/lib64", "/usr/lib"]
    named = map(host.absolute, entries(host))
    return list(dict.fromkeys([*filter(None, named), *map(host.system, system)]))


@lru_cache(maxsize=1)
def variable_at_start(host: Host, name: str) -> str | None:
    """A variable as this process was given it; as it is now, where the system does not tell."""
    entries = read(host.system("/proc/self/environ")).split(b"\0")[:-1]
    if not entries or not all(b"=" in entry for entry in entries):  # setproctitle overwrites it
        return host.environ.get(name)
    start = f"{name}=".encode()
    values = [entry[len(start) :] for entry in entries if entry.startswith(start)]
    return os.fsdecode(values[-1]) if values else None


def path_at_start(host: Host) -> str:
    """LD_LIBRARY_PATH as the loader read it. Later changes reach only child processes."""
    return variable_at_start(host, "LD_LIBRARY_PATH") or ""


def entries(host: Host) -> list[str]:
    """The loader's entries of LD_LIBRARY_PATH. It takes an empty one for the current directory."""
    path = path_at_start(host)
    return path.replace(";", ":").split(":") if path else []


def added_later(host: Host) -> list[str]:
    """Folders that the user meant for the loader, and that it does not search."""
    known = set(map(host.absolute, entries(host)))
    return [folder for folder in host.get_paths("LD_LIBRARY_PATH") if folder not in known]


def _cached(cache: str, libraries: tuple[str, ...]) -> list[str]:
    """The paths in the loader's cache whose names start with one of these."""
    wanted = tuple(map(os.fsencode, libraries))
    data = read(cache)
    data = data[max(data.find(_CACHE_MAGIC), 0) :]
    if not data.startswith(_CACHE_MAGIC) or len(data) < 48:
        return []
    count = min(struct.unpack_from("=I", data, 20)[0], (len(data) - 48) // 24)
    return [
        os.fsdecode(data[path : data.find(b"\0", path)])
        for name, path in struct.iter_unpack("=4xII12x", data[48 : 48 + 24 * count])
        if data.startswith(wanted, name)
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
        return path_of(linux_name, os.RTLD_NOLOAD)
    except OSError:
        return ""


def path_of(name: str, mode: int = 0) -> str:
    """Load a Linux library by its name, and give its file."""
    handle = ctypes.CDLL(name, mode=mode)._handle
    # A handle is the loader's `link_map`, whose second field is the file's name.
    return os.fsdecode(ctypes.cast(handle, ctypes.POINTER(ctypes.c_char_p))[1])


def load_with_needs(path: str, folders: Sequence[str]) -> ctypes.CDLL:
    """Load a Linux library, after those that it needs from folders that the loader does not know.

    The loader names the first library that it misses; once that is loaded, it is found by name.
    """
    tried = set()
    while True:
        try:
            return ctypes.CDLL(path)
        except OSError as error:
            name = str(error).partition(":")[0]
            places = (os.path.join(folder, name) for folder in (os.path.dirname(path), *folders))
            needed = next(filter(os.path.isfile, places), None)
            if os.sep in name or name in tried or needed is None:
                raise
            tried.add(name)
            load_with_needs(needed, folders)


def file_with(library: ctypes.CDLL, symbol: str) -> str:
    """The file that defines this symbol, of a Linux library and those that it needs; else empty."""
    if not hasattr(library, symbol):
        return ""
    facts = (ctypes.c_char_p * 4)()  # a `Dl_info`, whose first field is the file's name
    library.dladdr(library[symbol], facts)
    return os.fsdecode(facts[0] or b"")
