"""NVIDIA's driver: which library it is, and what it tells without being initialised."""

from __future__ import annotations

import ctypes
import os
from typing import Any, Iterator

from ..._core import files, loader, log
from ..._core.faults import invalid_setting
from ..._core.findings import Finding
from ..._core.host import Host
from ..._core.value import NamedTuple
from ..._core.versions import Version
from .. import has_device
from . import layouts

SETTING = "NUMBA_CUDA_DRIVER"


class DriverFile(NamedTuple):
    """The library to load, if there is one, and those before it that must not be."""

    path: str = ""
    passed_over: tuple[tuple[str, str], ...] = ()
    findings: tuple[Finding, ...] = ()


class Gpu(NamedTuple):
    """One GPU, as NVML describes it."""

    name: str
    capability: Version
    uuid: str = ""


class Driver(NamedTuple):
    """A driver's CUDA version and release, and the GPUs that this process may use."""

    path: str = ""
    cuda: Version = ()
    release: str = ""
    gpus: tuple[Gpu, ...] = ()
    error: str = ""


class Machine(NamedTuple):
    """What the cure of a driver's fault depends on."""

    windows: bool = False
    wsl: bool = False
    has_device: bool = False
    visible_devices: str | None = None


def machine(host: Host) -> Machine:
    """Read those facts."""
    visible_devices = host.environ.get("CUDA_VISIBLE_DEVICES")
    return Machine(host.windows, host.wsl, has_device(host), visible_devices)


def from_json(fields: list[Any]) -> Driver:
    """An answer that has come from a child process."""
    path, cuda, release, gpus, error = fields
    devices = tuple(Gpu(name, tuple(capability), uuid) for name, capability, uuid in gpus)
    return Driver(path, tuple(cuda), release, devices, error)


def find(host: Host, versioned_first: bool = False) -> DriverFile:
    """The driver that the loader would give, unless that is a stub or, in WSL, a native one."""
    findings = []
    if host.get(SETTING) == "0":
        return DriverFile()
    if host.get(SETTING):
        for path in host.get_paths(SETTING):
            for meant in _in_folders(host, [path], True) if os.path.isdir(path) else [path]:
                if not _defect(host, meant):
                    if not files.same_file(meant, host.environ[SETTING]):
                        findings.append(invalid_setting(host, SETTING, "that is no file", meant))
                    return DriverFile(meant, (), tuple(findings))
        findings.append(invalid_setting(host, SETTING, "that is not the driver's library"))

    candidates = _in_folders(host, loader.folders(host, ("libcuda.so",)), versioned_first)
    wsl = _in_folders(host, [host.system(layouts.WSL_DRIVER_FOLDER)], True) if host.wsl else []
    wsl = [path for path in wsl if not _defect(host, path)]
    passed_over: list[tuple[str, str]] = []
    for path in _then_hidden(host, candidates + wsl):
        defect = _defect(host, path)
        if not defect and wsl and not any(_same_library(path, other) for other in wsl):
            defect = "is a native Linux driver, which sees no GPU in WSL"
        if not defect:
            log.debug("driver: %s", path)
            return DriverFile(path, tuple(passed_over), tuple(findings))
        log.debug("driver: %s %s", path, defect)
        passed_over.append((path, defect))
    return DriverFile("", tuple(passed_over), tuple(findings))


def _then_hidden(host: Host, candidates: list[str]) -> Iterator[str]:
    yield from candidates
    for pattern in () if host.windows else layouts.DRIVER_FOLDERS:
        folders = files.expand(host.root, pattern.format(machine=host.machine))
        yield from _in_folders(host, folders, True)


def _in_folders(host: Host, folders: list[str], versioned_first: bool) -> list[str]:
    names = ["nvcuda.dll"] if host.windows else ["libcuda.so", "libcuda.so.1"]
    names = names[::-1] if versioned_first else names
    paths = (os.path.join(folder, name) for name in names for folder in folders)
    return [path for path in paths if os.path.lexists(path)]


def _same_library(path: str, wsl: str) -> bool:
    """WSL's folder holds copies where links should be, and containers get theirs mounted."""
    return os.path.getsize(path) == os.path.getsize(wsl) and files.read(path) == files.read(wsl)


def _defect(host: Host, path: str) -> str:
    defect = files.defect(host, path)
    if not defect and not host.windows and os.path.getsize(path) < 1 << 20:
        # A copy of the stub has every entry point, and does not even need the C library.
        data = files.read(path)
        if b"cuGLInit" in data and b"libc.so" not in data:
            return "is a stub"
    return defect


def ask(host: Host, path: str) -> Driver:
    """Load the driver, and ask it and NVML. Neither calls cuInit, so a fork stays possible."""
    if not path:
        return Driver()
    version = ctypes.c_int()
    try:
        ctypes.CDLL(path).cuDriverGetVersion(ctypes.byref(version))
    except (OSError, AttributeError) as error:
        return Driver(path, error=str(error))
    cuda = (version.value // 1000, version.value % 1000 // 10) if version.value else ()
    name = "nvml.dll" if host.windows else "libnvidia-ml.so.1"
    for folder in (os.path.dirname(path), *loader.folders(host, (name,))):
        if not files.defect(host, os.path.join(folder, name)):
            try:
                release, gpus = _ask_nvml(ctypes.CDLL(os.path.join(folder, name)))
            except (OSError, AttributeError):
                break
            return Driver(path, cuda, release, visible(host, gpus))
    return Driver(path, cuda)


def _ask_nvml(nvml: ctypes.CDLL) -> tuple[str, list[Gpu]]:
    def text(function: str, *args: object) -> str:
        buffer = ctypes.create_string_buffer(96)
        getattr(nvml, function)(*args, buffer, len(buffer))
        return buffer.value.decode("utf-8", "replace")

    if nvml.nvmlInit_v2() != 0:
        return "", []
    try:
        count, gpu, gpus = ctypes.c_uint(), ctypes.c_void_p(), []
        major, minor = ctypes.c_int(), ctypes.c_int()
        nvml.nvmlDeviceGetCount_v2(ctypes.byref(count))
        for index in range(count.value):
            failed = nvml.nvmlDeviceGetHandleByIndex_v2(index, ctypes.byref(gpu))
            capability = (ctypes.byref(major), ctypes.byref(minor))
            if not failed and nvml.nvmlDeviceGetCudaComputeCapability(gpu, *capability) == 0:
                name, uuid = text("nvmlDeviceGetName", gpu), text("nvmlDeviceGetUUID", gpu)
                gpus.append(Gpu(name, (major.value, minor.value), uuid))
        return text("nvmlSystemGetDriverVersion"), gpus
    finally:
        nvml.nvmlShutdown()


def visible(host: Host, gpus: list[Gpu]) -> tuple[Gpu, ...]:
    """The GPUs that CUDA_VISIBLE_DEVICES leaves, in CUDA's order as far as it can be known."""
    if host.get("CUDA_DEVICE_ORDER") != "PCI_BUS_ID":
        gpus = sorted(gpus, key=lambda gpu: gpu.capability, reverse=True)
    if "CUDA_VISIBLE_DEVICES" not in host.environ or "MIG-" in host.get("CUDA_VISIBLE_DEVICES"):
        return tuple(gpus)
    chosen = []
    for entry in map(str.strip, host.environ["CUDA_VISIBLE_DEVICES"].split(",")):
        named = [
            g
            for i, g in enumerate(gpus)
            if entry == str(i) or (entry[4:] and g.uuid.startswith(entry))
        ]
        if not named:
            break  # as CUDA does, at the first entry that names nothing
        chosen.append(named[0])
    return tuple(chosen)
