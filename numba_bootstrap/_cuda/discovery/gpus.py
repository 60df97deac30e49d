"""What the driver tells of itself and of the GPUs, without our ever starting it."""

from __future__ import annotations

import ctypes
import os
import re
from itertools import takewhile
from typing import Any

from ..._core import binaries, loader, log
from ..._core.host import WSL_DEVICE, Host
from ..._core.value import NamedTuple
from ..._core.versions import Version
from ..._runtime.locks import TimedLock
from .. import has_device
from . import layouts
from .driver import release_in_name

NVML_SECONDS = 5
# From a command to its child processes; users have flags. Numba reloads on a name with its prefix.
DECLARED = "_NUMBA_BOOTSTRAP_MACHINE"
_MAJOR, _MINOR = 75, 76  # the attributes of a compute capability
_listings: dict[str, list[str]] = {}  # each NVML is asked once in a process
_asking = TimedLock(seconds=NVML_SECONDS + 2)


class Gpu(NamedTuple):
    name: str
    capability: Version
    uuid: str = ""
    driver: Version = ()  # the CUDA version of its own machine's, where one is declared with it


class Driver(NamedTuple):
    """A driver's CUDA version and release and, once `counted`, the GPUs that we may use."""

    path: str = ""
    cuda: Version = ()
    release: str = ""
    gpus: tuple[Gpu, ...] = ()
    error: str = ""
    counted: bool = False
    declared: bool = False  # by the user, for another machine


class Machine(NamedTuple):
    """What the fix of a fault depends on."""

    windows: bool = False
    wsl: bool = False
    has_device: bool = False
    visible_devices: str | None = None
    arm: bool = False
    jetson: bool = False
    is_cut_off: bool = False  # in WSL 2 with no way to the GPU, as a container may be


def machine(host: Host) -> Machine:
    return Machine(
        windows=host.windows,
        wsl=host.wsl,
        has_device=has_device(host),
        visible_devices=host.environ.get("CUDA_VISIBLE_DEVICES"),
        arm=host.machine == "aarch64",
        jetson="tegra" in host.kernel or any(map(host.has, layouts.JETSON_SIGNS)),
        is_cut_off="microsoft-standard" in host.kernel and not host.has(WSL_DEVICE),
    )


def from_json(fields: list[Any]) -> Driver:
    """Rebuild the driver's answer from a child process's JSON."""
    path, cuda, release, gpus, *rest = fields
    devices = tuple(Gpu(name, tuple(capability), uuid) for name, capability, uuid, _ in gpus)
    return Driver(path, tuple(cuda), release, devices, *rest)


def ask(path: str) -> Driver:
    """Load the driver, as Numba does anyway. If it has been started, it lists the GPUs too."""
    if not path:
        return Driver()
    version, count = ctypes.c_int(), ctypes.c_int()
    try:
        library = ctypes.CDLL(path)
        library.cuDriverGetVersion(ctypes.byref(version))
        started = library.cuDeviceGetCount(ctypes.byref(count)) == 0
        gpus = tuple(_device(library, index) for index in range(count.value if started else 0))
    except (OSError, AttributeError) as error:
        return Driver(path, error=str(error))
    cuda = (version.value // 1000, version.value % 1000 // 10) if version.value else ()
    return Driver(path, cuda, release_in_name(path), gpus, counted=started)


def _device(library: ctypes.CDLL, index: int) -> Gpu:
    device, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    name = ctypes.create_string_buffer(96)
    library.cuDeviceGet(ctypes.byref(device), index)
    library.cuDeviceGetName(name, len(name) - 1, device)
    library.cuDeviceGetAttribute(ctypes.byref(major), _MAJOR, device)
    library.cuDeviceGetAttribute(ctypes.byref(minor), _MINOR, device)
    return Gpu(name.value.decode("utf-8", "replace"), (major.value, minor.value))


def completed(host: Host, driver: Driver) -> Driver:
    """Add the release and the GPUs to the driver's answer, by asking NVML in a child process."""
    if not driver.path or driver.error or (driver.counted and driver.release):
        return driver
    name = "nvml.dll" if host.windows else "libnvidia-ml.so.1"
    folders = [os.path.dirname(driver.path), *loader.folders(host, (name,))]
    folders += [os.path.join(base, layouts.NVSMI) for base in host.get_paths("PROGRAMFILES")]
    paths = (os.path.join(folder, name) for folder in folders)
    path = next((path for path in paths if not binaries.defect(host, path)), "")
    lines = _listing(host, path) if path else []
    if not lines:
        return driver
    if driver.counted:
        return driver._replace(release=lines[0])
    rows = (line.split("\t") for line in lines[1:])
    gpus = [Gpu(row[3], (int(row[0]), int(row[1])), row[2]) for row in rows if len(row) == 4]
    return driver._replace(release=lines[0], gpus=visible(host, gpus), counted=True)


def _listing(host: Host, library: str) -> list[str]:
    from ..._core import child
    from . import nvml

    with _asking:
        if library not in _listings:
            log.debug("asking %s, in a child process", library)
            arguments = ["-S", nvml.__file__, library, str(NVML_SECONDS)]
            _listings[library] = child.lines(host, arguments, nvml.MARK, NVML_SECONDS + 1)
        return _listings[library]


def visible(host: Host, gpus: list[Gpu]) -> tuple[Gpu, ...]:
    """The GPUs that CUDA_VISIBLE_DEVICES may leave.

    NVML lists them by bus. CUDA's own order is not documented, so a number may mean any of them.
    """
    are_alike = len({gpu.capability for gpu in gpus}) == 1
    in_order = are_alike or host.get("CUDA_DEVICE_ORDER") == "PCI_BUS_ID"
    if "CUDA_VISIBLE_DEVICES" not in host.environ or "MIG-" in host.get("CUDA_VISIBLE_DEVICES"):
        return tuple(gpus)
    chosen: list[Gpu] = []
    seen = set()
    for entry in named_devices(host.environ["CUDA_VISIBLE_DEVICES"]):
        named = [i for i, g in enumerate(gpus) if entry == str(i) or g.uuid.startswith(entry)]
        if not named:
            break  # as CUDA does, at the first entry that names nothing
        if (named[0], entry.isdigit()) in seen:
            return ()  # the driver refuses to start
        seen.add((named[0], entry.isdigit()))
        chosen += [gpus[named[0]]] if in_order or not entry.isdigit() else gpus
    return tuple(chosen if in_order else (gpu for gpu in gpus if gpu in chosen))


def named_devices(value: str) -> list[str]:
    """The numbers and the UUIDs that the driver reads in CUDA_VISIBLE_DEVICES."""
    matches = (
        re.match(r"\s*(GPU-[0-9a-fA-F-]{1,36})|\s*[-+]?[0-9]{1,9}", e) for e in value.split(",")
    )
    return [match[1] or str(int(match[0])) for match in filter(None, takewhile(bool, matches))]


def is_all_declared(host: Host) -> bool:
    """Whether nothing is left to ask of the real machine."""
    answer = as_declared(host, Driver())
    return bool(answer.cuda and answer.gpus)


def as_declared(host: Host, real: Driver) -> Driver:
    """Put the declared driver and GPUs in place of the real machine's."""
    if DECLARED not in host.environ:
        return real
    import json

    cuda, release, listed = json.loads(host.environ[DECLARED])
    devices = (
        tuple(Gpu(name, tuple(cc), uuid, tuple(own)) for name, cc, uuid, own in listed) or real.gpus
    )
    if cuda:
        real = Driver(cuda=tuple(cuda), release=release)
    return real._replace(gpus=devices, counted=True, declared=True)
