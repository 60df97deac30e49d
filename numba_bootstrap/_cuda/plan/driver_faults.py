"""Why the driver cannot be used, and the cure."""

from __future__ import annotations

from ... import _backends as _backend
from ..._core.findings import Finding
from ..._core.host import Host
from ..discovery.driver import DriverFile

FORKED = "start workers with multiprocessing's `spawn` method, or fork before using the GPU"
_UPDATE_WINDOWS = "update NVIDIA's driver in Windows; never install a Linux driver inside WSL"


def update_driver(host: Host, needed: str) -> str:
    """How to get a newer driver here."""
    return _UPDATE_WINDOWS if host.wsl else f"update the driver to one that supports {needed}"


def missing_driver(host: Host, file: DriverFile, error: str = "") -> Finding:
    """Why there is no driver to use. On a machine with no GPU, that is no fault."""
    seen = "; ".join(f"{path}, which {why}" for path, why in file.passed_over)
    if error:
        text = f"NVIDIA's driver does not load: {error}"
        return Finding("fault", "driver-broken", text, file.path, update_driver(host, "this GPU"))
    if host.wsl:
        text = "No NVIDIA GPU is here: Windows has put no driver in /usr/lib/wsl/lib."
        return Finding("note", "no-gpu", text, seen, f"to use one, {_UPDATE_WINDOWS}")
    if _backend.has_nvidia_device(host):
        text = "An NVIDIA GPU is here, but the driver's library, libcuda.so.1, is not."
        fix = "install the driver's user-space libraries; start a container with `--gpus all`"
        return Finding("fault", "driver-missing", text, seen, fix)
    fix = "to use one, install NVIDIA's driver; start a container with `--gpus all`"
    return Finding("note", "no-gpu", "No NVIDIA GPU or driver is here.", seen, fix)


def failed_init(host: Host, code: int) -> Finding:
    """What a result of cuInit means."""
    hidden = host.environ.get("CUDA_VISIBLE_DEVICES")
    reboot = "reboot, or reload the nvidia kernel modules"
    causes = {
        3: ("CUDA was initialized before forking", FORKED),
        34: ("the library is a toolkit's stub, not the driver", "install NVIDIA's driver"),
        100: ("the driver sees no device",
              "check `nvidia-smi`; give a container `--gpus all`; ask the scheduler for a GPU"),
        802: ("the fabric manager is not running", "sudo systemctl start nvidia-fabricmanager"),
        803: ("the kernel module and libcuda differ in version", reboot),
        804: ("a forward-compatibility libcuda is in use, which this GPU does not support",
              "take the `compat` folder off the loader's path, or reboot after an update"),
        999: ("the driver is in a bad state, or the container was started without the GPU",
              f"{reboot} (nvidia_uvm first); start a container with `--gpus all`"),
    }  # fmt: skip
    cause, fix = causes.get(code, ("the driver refused", "check `nvidia-smi`"))
    if code in (100, 101) and hidden is not None:
        cause, fix = (
            f"CUDA_VISIBLE_DEVICES={hidden!r} hides every GPU",
            "unset CUDA_VISIBLE_DEVICES",
        )
    elif code in (100, 803, 999) and host.wsl:
        fix = f"run `wsl --update` and `wsl --shutdown`; then {_UPDATE_WINDOWS}"
    return Finding("fault", "cuinit-failed", f"cuInit gives {code}: {cause}.", fix=fix)
