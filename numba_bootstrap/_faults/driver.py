"""Faults of NVIDIA's driver, the GPU and WSL."""

from . import BY_DOCTOR, BY_IMPORT, Fault, FixedBy, Level

_REBOOT = "reboot, or reload the nvidia kernel modules"

NO_GPU = Fault("no-gpu", level=Level.NOTE,
    cause="No GPU is here.",
    fix="to use a GPU, install its driver; start a container with `--gpus all`")
SMI_HIDDEN = Fault("wsl-path", level=Level.NOTE,
    cause="`nvidia-smi` is not on PATH; WSL keeps it with the driver. Install no Linux driver.",
    fix="add /usr/lib/wsl/lib to PATH",
    errors=("nvidia-smi: command not found", "Command 'nvidia-smi' not found"))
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
            "Failed to dlopen libcuda.so", "Failed to LoadLibraryEx nvcuda.dll",
            'Failure finding "libcuda.so', '"cuda" is an NVIDIA driver library'))
NO_DXG = Fault("wsl-no-gpu",
    cause="There is no /dev/dxg: this is WSL 1, or Windows' driver is too old for WSL.",
    fix="in Windows, run `wsl --set-version DISTRIBUTION 2`, and update NVIDIA's driver there")
DRIVER_BROKEN = Fault("driver-broken",
    cause="The driver crashes, hangs or does not load.",
    fix="reboot; then look at `dmesg`")
NVML_SILENT = Fault("nvml-silent", level=Level.NOTE,
    cause="NVML, the library behind `nvidia-smi`, did not answer in time. Numba does not use it.",
    fix="if `nvidia-smi` is slow too, turn the driver's persistence mode on")
DRIVER_TOO_OLD = Fault("driver-too-old",
    cause="The declared driver is older than a declared GPU.",
    fix="declare the driver that its machine has")
FORKED = Fault("cuinit-failed/forked",
    cause="The parent process used the GPU, and then forked.",
    fix="start workers with multiprocessing's `spawn` method, or fork before using the GPU",
    errors=("CUDA initialized before forking", "Cannot re-initialize CUDA in forked subprocess"))
INITIALISED_EARLY = Fault("initialised-early", level=Level.WARNING,
    cause="Something starts the driver as Python starts, in sitecustomize or a .pth file: a "
    "forked worker will fail with `CUDA initialized before forking`.",
    fix=FORKED.fix)
NO_DEVICE = Fault("cuinit-failed/no-device",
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
            "No CUDA GPUs are available"))
NO_RUNTIME_HOOK = Fault("container-runtime",
    cause="The container cannot be given the GPU: NVIDIA's Container Toolkit is missing, or the "
    "image needs a newer driver.",
    fix="install that toolkit and restart Docker; or take an image for the driver's CUDA",
    errors=("could not select device driver", "nvidia-container-cli: requirement error",
            "nvidia-container-cli: initialization error", "invalid runtime name: nvidia"))
NOT_READY = Fault("cuinit-failed/not-ready",
    cause="The fabric manager is not running.",
    fix="sudo systemctl start nvidia-fabricmanager",
    errors=("CUDA_ERROR_SYSTEM_NOT_READY", "system not yet initialized"))
MODULE_MISMATCH = Fault("cuinit-failed/module-mismatch",
    cause="The kernel module and libcuda differ in version.",
    fix=_REBOOT,
    causes=(
        ("The driver was updated, and the old kernel module is still loaded",
         "`nvidia-smi` fails too", _REBOOT),
        ("An image's old `compat` libcuda hides the host's driver",
         "`nvidia-smi` works, and a `compat` folder is on the loader's path", BY_IMPORT),
    ),
    errors=("CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "Driver/library version mismatch",
            "unsupported display driver / cuda driver combination"))
NO_COMPATIBILITY = Fault("cuinit-failed/no-compatibility",
    cause="A forward-compatibility libcuda is in use, which this GPU does not support.",
    fix="take the `compat` folder off the loader's path, or reboot after an update",
    errors=("CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", "forward compatibility was attempted"))
BAD_STATE = Fault("cuinit-failed/bad-state",
    cause="The driver is in a bad state, or the container was started without the GPU.",
    fix=f"{_REBOOT} (nvidia_uvm first); start a container with `--gpus all`",
    errors=("cuInit results in CUDA_ERROR_UNKNOWN", "CUDA unknown error",
            "couldn't communicate with the NVIDIA driver", "Failed to initialize NVML: Unknown"))
CALL_REFUSED = Fault("cuinit-failed/call-refused",
    cause="The system refuses a call of the driver's, as a container's or a sandbox's limits may.",
    fix="check `nvidia-smi` in the same container, and that /dev/nvidia* can be opened",
    errors=("cuInit results in CUDA_ERROR_OPERATING_SYSTEM",))
CONTEXT_REFUSED = Fault("context-refused",
    cause="The driver refuses a context: the GPU is in use in exclusive mode, prohibited, or full.",
    fix="end the process that `nvidia-smi` shows on it, or choose another with "
    "CUDA_VISIBLE_DEVICES; an administrator's `nvidia-smi -c DEFAULT` shares it",
    causes=(
        ("The GPU is in use in exclusive mode, is prohibited, or is full",
         "`nvidia-smi` shows a process on it, or a compute mode other than Default",
         "end that process, or choose another GPU with CUDA_VISIBLE_DEVICES"),
        ("The driver is in a bad state; in WSL, Windows or its driver may be at fault",
         "nothing uses the GPU", "reboot; in WSL, update Windows and its NVIDIA driver"),
    ),
    errors=("CUDA_ERROR_DEVICE_UNAVAILABLE", "is/are busy or unavailable",
            "[46] Call to cuDevicePrimaryCtxRetain"))
NOT_STARTED = Fault("cuinit-failed/not-started",
    cause="The driver did not start in this process.",
    causes=(
        ("The process was forked after its parent had used the GPU",
         "only workers fail", "start them with multiprocessing's `spawn` method"),
        ("The driver is too old for the GPU, or is in a bad state",
         "a fresh Python fails too", "update the driver, and reboot"),
    ),
    errors=("CUDA error: initialization error", "CUDA driver initialization failed"))
OLD_DRIVER = Fault("driver-too-old/old-driver",
    cause="The driver is older than the CUDA that a package was built for, or is not there.",
    fix="update the driver, or install packages for the CUDA version that `nvidia-smi` shows",
    errors=("Driver missing function", "CUDA driver version is insufficient", 'Function "cu...'
            '" not found', "libcuda.so...: undefined symbol: cu"))
DRIVER_INCOMPLETE = Fault("cuinit-failed/driver-incomplete",
    cause="The driver cannot find one of its own parts.",
    causes=(
        ("A container under WSL 2 was started by an old NVIDIA Container Toolkit",
         "it works outside the container", "update Docker Desktop, or that toolkit"),
        ("The driver's libraries are of two releases",
         "`ldconfig -p | grep libcuda` shows two", "remove the older, or reinstall the driver"),
    ),
    errors=("Error 500: named symbol not found",))
NO_ADDRESS_SPACE = Fault("cuinit-failed/no-address-space",
    cause="The driver cannot reserve memory as it starts.",
    fix="lift the limit of `ulimit -v`, and run without AddressSanitizer; in WSL with several "
    "GPUs, name one in CUDA_VISIBLE_DEVICES")
NO_SUCH_DEVICE = Fault("no-such-device",
    cause="The program asks for a GPU by a number that this process does not have.",
    fix="count from 0 among the GPUs that CUDA_VISIBLE_DEVICES leaves; `nvidia-smi -L` has all",
    errors=("invalid device ordinal",))
NOT_LICENSED = Fault("not-licensed",
    cause="This virtual GPU has no licence.",
    fix="see `nvidia-smi -q`, and ask whoever runs the virtual machine")
HARDWARE = Fault("hardware",
    cause="The GPU's memory or one of its links has an error that cannot be corrected.",
    fix="take the node out of use, look for Xid in `dmesg`, and have the GPU reset",
    errors=("uncorrectable ECC error", "uncorrectable NVLink error", "has fallen off the bus"))
NO_JIT = Fault("no-ptx-compiler",
    cause="The driver's compiler for PTX is missing, or is switched off.",
    fix="unset CUDA_DISABLE_PTX_JIT; install libnvidia-ptxjitcompiler of the driver's release",
    errors=("PTX JIT compiler library not found",))
UNSUPPORTED = Fault("unsupported",
    cause="This GPU or platform lacks a feature, as a virtual GPU may lack managed memory.",
    fix="see which call failed, and do without that feature",
    errors=("CUDA error: operation not supported",))
MPS = Fault("mps",
    cause="The server of CUDA's Multi-Process Service cannot be reached, or is full.",
    fix="restart `nvidia-cuda-mps-control`, or unset CUDA_MPS_PIPE_DIRECTORY")
STALE_DRIVER_VARIABLE = Fault("invalid-setting/stale-driver-variable", fixed_by=FixedBy.IMPORT,
    cause="NUMBA_CUDA_DRIVER is stale: it names no driver.",
    fix="ignores the variable, and finds the driver",
    errors=("NUMBA_CUDA_DRIVER ... is not a valid",))
OLD_DRIVER_VARIABLE = Fault("old-setting/old-driver-variable",
    cause="NUMBAPRO_CUDA_DRIVER, which only very old releases of Numba read, names no driver.",
    fix="unset it, and upgrade Numba; start a container with `--gpus all`",
    errors=("NUMBAPRO_CUDA_DRIVER ... is not a valid",))
NO_SUCH_INDEX = Fault("no-such-device/no-such-index",
    cause="Numba's list of GPUs has none with this number.",
    causes=(
        ("Numba misreads the current device from driver 580 or later",
         "it began with an update of the driver", BY_IMPORT),
        ("The program asks for a GPU that this process does not have",
         "`nvidia-smi -L` or CUDA_VISIBLE_DEVICES has fewer", "count from 0 among those"),
    ))
UNLOADABLE_DRIVER = Fault("driver-broken/unloadable-driver",
    cause="A file with the driver's name is there, and does not load.",
    fix=f"{BY_DOCTOR}; it names the file, which may be empty or for another processor",
    errors=("CUDA driver libraries are found but error occurred during load",
            "libcuda.so...: file too short", "libcuda.so...: wrong ELF class"))
REFUSED_VALUE = Fault("refused-value",
    cause="The driver refuses a pointer, a handle or a context.",
    causes=(
        ("The program passes an array that is empty, was never allocated or is not on this GPU, "
         "or uses something after `cuda.close()`, a fork, or a change of GPU or thread",
         "`numba-bootstrap selftest` passes, and it never worked", "look at the call that failed"),
        ("Numba is out of step with the driver, or with a package that hands it arrays",
         "it began with an upgrade, or works elsewhere", "upgrade them together"),
    ))
UNKNOWN_ERROR = Fault("driver-error",
    cause="The driver has started, and then fails without saying why.",
    causes=(
        ("An earlier kernel has failed, or has run out of time or memory",
         "a small kernel works in a fresh process", "run it under `compute-sanitizer`"),
        ("The driver is in a bad state, or its libraries do not suit each other or the toolkit",
         "every kernel fails", "reboot; then reinstall the driver"),
    ))
NOT_THE_DRIVER = Fault("driver-broken/not-the-driver",
    cause="The file that Numba has loaded as the driver is another library, or is empty.",
    fix="unset NUMBA_CUDA_DRIVER and NUMBAPRO_CUDA_DRIVER; start a container with `--gpus all`",
    errors=("Driver missing function: cuInit",))
NEW_STATUS = Fault("unknown-status",
    cause="One of NVIDIA's libraries gives a status that is newer than our table.",
    fix=f"look it up in that library's header, and {BY_DOCTOR}")
