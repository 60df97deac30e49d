"""Says why the driver cannot be used, with the fix that suits this platform."""

from ..._faults import Fault, Finding
from ..._faults.driver import (
    BAD_STATE,
    CALL_REFUSED,
    DRIVER_BROKEN,
    DRIVER_MISSING,
    FORKED,
    MODULE_MISMATCH,
    NO_COMPATIBILITY,
    NO_DEVICE,
    NO_GPU,
    NOT_READY,
)
from ..discovery.driver import DriverFile
from ..discovery.gpus import Machine, named_devices

_UPDATE_WINDOWS = "update NVIDIA's driver in Windows; never install a Linux driver inside WSL"

_BY_RESULT = {
    3: FORKED,
    34: NO_DEVICE._replace(cause="The library is a toolkit's stub.", fix="install NVIDIA's driver"),
    100: NO_DEVICE,
    101: NO_DEVICE,
    304: CALL_REFUSED,
    802: NOT_READY,
    803: MODULE_MISMATCH,
    804: NO_COMPATIBILITY,
    999: BAD_STATE,
}

# The faults' own fixes are for a Linux PC or server. These take their place elsewhere.
_PASS_GPU = "start the container with `--gpus all`; a step of `docker build` has no GPU"
_JETSON_CONTAINER = "start a container with `--runtime=nvidia`"
_ON_JETSON = {
    NO_GPU: _JETSON_CONTAINER,
    DRIVER_MISSING: f"{_JETSON_CONTAINER}; outside one, install JetPack, which has the driver",
    NO_DEVICE: f"{_JETSON_CONTAINER}; be in the group `video`; `tegrastats` shows the GPU",
    BAD_STATE: f"{_JETSON_CONTAINER}; be in the group `video`; else reboot",
    MODULE_MISMATCH: "use an image for this JetPack; after an upgrade of JetPack, reboot",
    CALL_REFUSED: f"{_JETSON_CONTAINER}; be in the group `video`",
}
_ON_WINDOWS = {
    NO_GPU: "to use a GPU, install NVIDIA's driver",
    NO_DEVICE: "check `nvidia-smi`, and that Device Manager shows the GPU as enabled",
    **dict.fromkeys((DRIVER_BROKEN, BAD_STATE), "restart Windows; then reinstall the driver"),
}
_IN_WSL = {
    NO_GPU: f"to use a GPU, {_UPDATE_WINDOWS}",
    **dict.fromkeys(
        (NO_DEVICE, MODULE_MISMATCH, BAD_STATE),
        f"run `wsl --update` and `wsl --shutdown`; then {_UPDATE_WINDOWS}",
    ),
}
_WHEN_CUT_OFF = dict.fromkeys((NO_GPU, DRIVER_MISSING, NO_DEVICE, BAD_STATE), _PASS_GPU)


def here(machine: Machine, fault: Fault) -> Fault:
    """Return the fault with the fix that suits this platform."""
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
    is_linuxs = fault in (
        FORKED,
        BAD_STATE,
        MODULE_MISMATCH,
        CALL_REFUSED,
        NOT_READY,
        NO_COMPATIBILITY,
    )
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
