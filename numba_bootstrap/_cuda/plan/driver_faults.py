"""Why the driver cannot be used, and the fix."""

from ..._core.faults import NO_GPU
from ..._core.findings import BY_IMPORT, Fault, Finding, Level
from ..discovery.driver import DriverFile
from ..discovery.gpus import Machine, named_devices

_UPDATE_WINDOWS = "update NVIDIA's driver in Windows; never install a Linux driver inside WSL"
_REBOOT = "reboot, or reload the nvidia kernel modules"

DRIVER_MISSING = Fault("driver-missing",
    cause="The driver's library, libcuda.so.1 or nvcuda.dll, is not there.",
    fix="install the driver's user-space libraries; start a container with `--gpus all`",
    causes=(
        ("No driver is installed, or a container was started without it",
         "`nvidia-smi` fails there", "install NVIDIA's driver; pass `--gpus all`"),
        ("The driver is in a folder that the loader does not search, as in WSL or Colab",
         "`nvidia-smi` works there", BY_IMPORT),
    ),
    errors=("CUDA driver library cannot be found", "libcuda.so...: cannot open shared object file",
            "Could not find module 'nvcuda.dll", "Found no NVIDIA driver on your system",
            "Failed to dlopen libcuda.so"),
)  # fmt: skip
NO_DXG = Fault("wsl-no-gpu",
    cause="There is no /dev/dxg: this is WSL 1, or Windows' driver is too old for WSL.",
    fix="in Windows, run `wsl --set-version DISTRIBUTION 2`, and update NVIDIA's driver there",
)  # fmt: skip
DRIVER_BROKEN = Fault("driver-broken",
    cause="The driver crashes, hangs or does not load.",
    fix="reboot; then look at `dmesg`")  # fmt: skip
NVML_SILENT = Fault("nvml-silent", level=Level.NOTE,
    cause="NVML, the library behind `nvidia-smi`, did not answer in time. Numba does not use it.",
    fix="if `nvidia-smi` is slow too, turn the driver's persistence mode on")  # fmt: skip
DRIVER_TOO_OLD = Fault("driver-too-old",
    cause="The declared driver is older than a declared GPU.",
    fix="declare the driver that its machine has")  # fmt: skip
FORKED = Fault("cuinit-failed",
    cause="The parent process used the GPU, and then forked.",
    fix="start workers with multiprocessing's `spawn` method, or fork before using the GPU",
    errors=("CUDA initialized before forking", "Cannot re-initialize CUDA in forked subprocess"),
)  # fmt: skip
INITIALISED_EARLY = Fault("initialised-early", level=Level.WARNING,
    cause="Something starts the driver as Python starts, in sitecustomize or a .pth file: a "
    "forked worker will fail with `CUDA initialized before forking`.",
    fix=FORKED.fix)  # fmt: skip
NO_DEVICE = Fault("cuinit-failed",
    cause="The driver sees no device, or CUDA_VISIBLE_DEVICES hides it.",
    fix="check `nvidia-smi`; give a container `--gpus all`; ask the scheduler for a GPU",
    causes=(
        ("The job or container was given no GPU, or CUDA_VISIBLE_DEVICES hides it",
         "`nvidia-smi -L` lists none there, or that variable is empty or names no GPU",
         "ask the scheduler for a GPU, pass `--gpus all`, or unset the variable"),
        ("In WSL, a Linux driver's libcuda hides the one from Windows",
         "`nvidia-smi` works, and a libcuda.so.1 lies outside /usr/lib/wsl", BY_IMPORT),
        ("The machine has no NVIDIA GPU, or its kernel module is not loaded",
         "`nvidia-smi` fails outside any container too", "install the driver, and reboot"),
    ),
    errors=("CUDA_ERROR_NO_DEVICE", "no CUDA-capable device is detected",
            "No CUDA GPUs are available"))  # fmt: skip
NOT_READY = Fault("cuinit-failed",
    cause="The fabric manager is not running.",
    fix="sudo systemctl start nvidia-fabricmanager",
    errors=("CUDA_ERROR_SYSTEM_NOT_READY", "system not yet initialized"))  # fmt: skip
MISMATCH = Fault("cuinit-failed",
    cause="The kernel module and libcuda differ in version.",
    fix=_REBOOT,
    causes=(
        ("The driver was updated, and the old kernel module is still loaded",
         "`nvidia-smi` fails too", _REBOOT),
        ("An image's old `compat` libcuda hides the host's driver",
         "`nvidia-smi` works, and a `compat` folder is on the loader's path", BY_IMPORT),
    ),
    errors=("CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "Driver/library version mismatch",
            "unsupported display driver / cuda driver combination"))  # fmt: skip
NO_COMPATIBILITY = Fault("cuinit-failed",
    cause="A forward-compatibility libcuda is in use, which this GPU does not support.",
    fix="take the `compat` folder off the loader's path, or reboot after an update",
    errors=("CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", "forward compatibility was attempted"),
)  # fmt: skip
BAD_STATE = Fault("cuinit-failed",
    cause="The driver is in a bad state, or the container was started without the GPU.",
    fix=f"{_REBOOT} (nvidia_uvm first); start a container with `--gpus all`",
    errors=("cuInit results in CUDA_ERROR_UNKNOWN", "CUDA unknown error",
            "couldn't communicate with the NVIDIA driver", "Failed to initialize NVML: Unknown"),
)  # fmt: skip
REFUSED = Fault("cuinit-failed",
    cause="The system refuses a call of the driver's, as a container's or a sandbox's limits may.",
    fix="check `nvidia-smi` in the same container, and that /dev/nvidia* can be opened",
    errors=("cuInit results in CUDA_ERROR_OPERATING_SYSTEM",))  # fmt: skip
_BY_RESULT = {
    3: FORKED,
    34: NO_DEVICE._replace(cause="The library is a toolkit's stub.", fix="install NVIDIA's driver"),
    100: NO_DEVICE,
    101: NO_DEVICE,
    304: REFUSED,
    802: NOT_READY,
    803: MISMATCH,
    804: NO_COMPATIBILITY,
    999: BAD_STATE,
}

# The fixes above are for a Linux PC or server. These take their place elsewhere.
_PASS_GPU = "start the container with `--gpus all`; a step of `docker build` has no GPU"
_JETSON_CONTAINER = "start a container with `--runtime=nvidia`"
_ON_JETSON = {
    NO_GPU: _JETSON_CONTAINER,
    DRIVER_MISSING: f"{_JETSON_CONTAINER}; outside one, install JetPack, which has the driver",
    NO_DEVICE: f"{_JETSON_CONTAINER}; be in the group `video`; `tegrastats` shows the GPU",
    BAD_STATE: f"{_JETSON_CONTAINER}; be in the group `video`; else reboot",
    MISMATCH: "use an image for this JetPack; after an upgrade of JetPack, reboot",
    REFUSED: f"{_JETSON_CONTAINER}; be in the group `video`",
}
_ON_WINDOWS = {
    NO_GPU: "to use one, install NVIDIA's driver",
    NO_DEVICE: "check `nvidia-smi`, and that Device Manager shows the GPU as enabled",
    **dict.fromkeys((DRIVER_BROKEN, BAD_STATE), "restart Windows; then reinstall the driver"),
}
_IN_WSL = {
    NO_GPU: f"to use one, {_UPDATE_WINDOWS}",
    **dict.fromkeys(
        (NO_DEVICE, MISMATCH, BAD_STATE),
        f"run `wsl --update` and `wsl --shutdown`; then {_UPDATE_WINDOWS}",
    ),
}
_WHEN_CUT_OFF = dict.fromkeys((NO_GPU, DRIVER_MISSING, NO_DEVICE, BAD_STATE), _PASS_GPU)


def here(machine: Machine, fault: Fault) -> Fault:
    """The fault, with the fix that suits this platform."""
    platforms = (
        (machine.windows, _ON_WINDOWS),
        (machine.jetson, _ON_JETSON),
        (machine.is_cut_off, _WHEN_CUT_OFF),
        (machine.wsl, _IN_WSL),
    )
    fixes = next((fixes for applies, fixes in platforms if applies), {})
    return fault._replace(fix=fixes.get(fault, fault.fix))


def update_driver(machine: Machine, needed: str) -> str:
    """How to get a newer driver here."""
    if machine.jetson:
        return f"upgrade JetPack, which has the driver, to one that supports {needed}"
    return _UPDATE_WINDOWS if machine.wsl else f"update the driver to one that supports {needed}"


def missing_driver(machine: Machine, file: DriverFile, error: str = "") -> Finding:
    """Why there is no driver to use. On a machine with no GPU, that is no fault."""
    seen = "; ".join(f"{path}, which {why}" for path, why in file.passed_over)
    if error:
        text = f"NVIDIA's driver does not load: {error}"
        return DRIVER_BROKEN.seen(text, file.path, fix=update_driver(machine, "this GPU"))
    if machine.is_cut_off:
        text = "No GPU is passed to this container: there is no /dev/dxg."
    elif machine.wsl:
        text = "No NVIDIA GPU is here: Windows has put no driver in /usr/lib/wsl/lib."
    elif machine.has_device:
        text = "An NVIDIA GPU is here, but the driver's library, libcuda.so.1, is not."
        return here(machine, DRIVER_MISSING).seen(text, seen)
    else:
        text = "No NVIDIA GPU or driver is here."
    return here(machine, NO_GPU).seen(text, seen)


def failed_init(machine: Machine, result: int) -> Finding:
    """What a result of cuInit means."""
    fault = _BY_RESULT.get(result)
    is_linuxs = fault in (FORKED, BAD_STATE, MISMATCH, REFUSED, NOT_READY, NO_COMPATIBILITY)
    if fault is None or (is_linuxs and machine.windows):
        fault = here(machine, BAD_STATE)._replace(cause="The driver refused.")
    elif fault is NO_DEVICE:
        fault = _no_device(machine)
    else:
        fault = here(machine, fault)
    return fault.seen(f"{fault.cause.rstrip('.')} (cuInit gives {result}).")


def none_listed(machine: Machine) -> Finding:
    """The driver has not been started, but NVML leaves this process no GPU."""
    return _no_device(machine).seen()


def _no_device(machine: Machine) -> Fault:
    if machine.visible_devices is None:
        return here(machine, NO_DEVICE)
    setting = f"CUDA_VISIBLE_DEVICES={machine.visible_devices!r}"
    named = named_devices(machine.visible_devices)
    if len(set(named)) < len(named):
        cause = f"{setting} names a GPU twice, so the driver does not start."
        return NO_DEVICE._replace(cause=cause, fix="name each GPU once")
    cause = f"{setting} hides every GPU."
    return NO_DEVICE._replace(cause=cause, fix="unset CUDA_VISIBLE_DEVICES")
