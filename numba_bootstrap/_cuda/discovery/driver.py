"""Which of the files called libcuda is NVIDIA's driver."""

from __future__ import annotations

import ctypes
import os
from typing import Iterator

from ..._core import binaries, files, loader, log
from ..._core.binaries import Defect
from ..._core.host import Host
from ..._core.trust import Trust
from ..._core.value import NamedTuple
from ..._core.versions import Version, numbers
from ..._faults import Finding
from ..._faults.settings import invalid_setting
from . import layouts

SETTING = "NUMBA_CUDA_DRIVER"
_VERSION = """import ctypes, sys
version = ctypes.c_int()
ctypes.CDLL(sys.argv[1]).cuDriverGetVersion(ctypes.byref(version))
print("\\nversion", version.value)"""


class DriverFile(NamedTuple):
    """The library to load, if there is one, and those before it that must not be."""

    path: str = ""
    passed_over: tuple[tuple[str, str], ...] = ()
    findings: tuple[Finding, ...] = ()
    final: bool = False  # else nothing is wrong, and the loader decides


def find(host: Host, versioned_first: bool = False) -> DriverFile:
    """The driver that the loader would give, unless that is a stub or, in WSL, a native one."""
    findings = []
    if host.get(SETTING) == "0":
        return DriverFile(final=True)
    if host.get(SETTING):
        for path in host.named(SETTING):
            for meant in _in_folders(host, [path], True) if os.path.isdir(path) else [path]:
                if not _defect(host, meant):
                    if not files.same_file(meant, host.absolute(host.environ[SETTING])):
                        findings.append(invalid_setting(host, SETTING, "that is no file", meant))
                    return DriverFile(meant, (), tuple(findings), final=True)
        findings.append(invalid_setting(host, SETTING, "that is not the driver's library"))

    candidates = _in_folders(host, loader.folders(host, ("libcuda.so",)), versioned_first)
    wsl = _in_folders(host, [host.system(layouts.WSL_DRIVER_FOLDER)], True) if host.wsl else []
    wsl = [path for path in wsl if not _defect(host, path)]
    found, passed_over = "", []
    for path in _then_hidden(host, candidates + wsl):
        defect = _defect(host, path)
        if not defect and wsl and not any(_same_library(path, other) for other in wsl):
            defect = "is a native Linux driver, which sees no GPU in WSL"
        if not defect and _is_outdated_compat(host, path, _then_hidden(host, candidates)):
            defect = "is a forward-compatibility library that is older than the host's driver"
        log.debug("driver: %s %s", path, defect)
        if not defect:
            found = path
            break
        passed_over.append((path, defect))
    return DriverFile(found, tuple(passed_over), tuple(findings), bool(findings or passed_over))


def settled(host: Host, file: DriverFile, versioned_first: bool) -> DriverFile:
    """Load the driver by the names that Numba will use, and return the file that the system chose.

    The loader follows things that we cannot see, so it decides unless we have found a fault.
    """
    if file.final or host.windows:
        return file
    for name in _names(host, versioned_first):
        try:
            ctypes.CDLL(name)
        except OSError:
            continue
        return file._replace(path=host.absolute(loader.loaded(host, name, name)), final=True)
    return file


def _then_hidden(host: Host, candidates: list[str]) -> Iterator[str]:
    """The candidates, then drivers in folders that the loader does not search."""
    yield from candidates
    if not host.windows:
        for pattern in layouts.DRIVER_FOLDERS:
            folders = files.expand(host.root, pattern.format(machine=host.machine))
            paths = _in_folders(host, folders, True)
            yield from (path for path in paths if Trust(host).covers(path, os.path.dirname(path)))
        yield from _in_folders(host, loader.added_later(host), True)


def _is_outdated_compat(host: Host, path: str, others: Iterator[str]) -> bool:
    """An image's `compat` libcuda serves an older driver. With a newer one, cuInit fails."""
    if not _is_compat(path):
        return False
    hosts = next(
        (other for other in others if not _is_compat(other) and not _defect(host, other)), ""
    )
    if not hosts:
        return False
    ours, theirs = numbers(release_in_name(path)), numbers(release_in_name(hosts))
    if not (ours and theirs):
        ours, theirs = _ask_version(host, path), _ask_version(host, hosts)
    return bool(ours) and ours < theirs


def _is_compat(path: str) -> bool:
    folders = os.path.dirname(os.path.realpath(path)).split(os.sep)[-2:]  # or compat/lib.real
    return any("compat" in folder.split("-") for folder in folders)


def release_in_name(path: str) -> str:
    """As in "580.65.06" for a link to libcuda.so.580.65.06; empty where the name does not tell."""
    release = os.path.basename(os.path.realpath(path)).partition(".so.")[2]
    return release if numbers(release) > (99,) else ""


def _ask_version(host: Host, path: str) -> Version:
    """Its CUDA version, from a child process: the first libcuda that this one loads would stay."""
    from ..._core import child

    return numbers(
        "".join(child.lines(host, ["-I", "-S", "-c", _VERSION, path], "version", seconds=5))
    )


def _names(host: Host, versioned_first: bool) -> list[str]:
    names = ["nvcuda.dll"] if host.windows else ["libcuda.so", "libcuda.so.1"]
    return names[::-1] if versioned_first else names


def _in_folders(host: Host, folders: list[str], versioned_first: bool) -> list[str]:
    paths = (os.path.join(f, name) for name in _names(host, versioned_first) for f in folders)
    return [path for path in paths if os.path.lexists(path)]


def _same_library(path: str, wsl: str) -> bool:
    """WSL's folder holds copies where links should be, and containers get theirs mounted."""
    return os.path.getsize(path) == os.path.getsize(wsl) and files.read(path) == files.read(wsl)


def _defect(host: Host, path: str) -> str:
    defect = binaries.defect(host, path)
    if not defect and not host.windows and os.path.getsize(path) < 1 << 20:
        # A copy of the stub has every entry point, and does not even need the C library.
        data = files.read(path)
        if b"cuGLInit" in data and b"libc.so" not in data:
            return Defect.STUB
    return defect
