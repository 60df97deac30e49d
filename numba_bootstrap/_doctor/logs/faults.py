"""The kinds of fault that only a log shows. `doctor` meets none of them by these signs."""

from ..._core.findings import BY_IMPORT, Fault, FixedBy

_DOCTOR = "run `numba-bootstrap doctor` on that machine"

# Faults of the set-up.
NOT_STARTED = Fault("cuinit-failed",
    cause="The driver did not start in this process.",
    fix=_DOCTOR,
    causes=(
        ("The process was forked after its parent had used the GPU",
         "only workers fail", "start them with multiprocessing's `spawn` method"),
        ("The driver is too old for the GPU, or is in a bad state",
         "a fresh Python fails too", "update the driver, and reboot"),
    ),
    errors=("CUDA error: initialization error", "CUDA driver initialization failed"))  # fmt: skip
OLD_DRIVER = Fault("driver-too-old",
    cause="The driver is older than the CUDA that a package was built for, or is not there.",
    fix="update the driver, or install packages for the CUDA version that `nvidia-smi` shows",
    errors=("Driver missing function", "CUDA driver version is insufficient", 'Function "cu...'
            '" not found', "libcuda.so...: undefined symbol: cu"),
)  # fmt: skip
DRIVER_INCOMPLETE = Fault("cuinit-failed",
    cause="The driver cannot find one of its own parts.",
    fix=_DOCTOR,
    causes=(
        ("A container under WSL 2 was started by an old NVIDIA Container Toolkit",
         "it works outside the container", "update Docker Desktop, or that toolkit"),
        ("The driver's libraries are of two releases",
         "`ldconfig -p | grep libcuda` shows two", "remove the older, or reinstall the driver"),
    ),
    errors=("Error 500: named symbol not found",))  # fmt: skip
NO_ADDRESS_SPACE = Fault("cuinit-failed",
    cause="The driver cannot reserve memory as it starts.",
    fix="lift the limit of `ulimit -v`, and run without AddressSanitizer; in WSL with several "
    "GPUs, name one in CUDA_VISIBLE_DEVICES")  # fmt: skip
NO_SUCH_DEVICE = Fault("no-such-device",
    cause="The program asks for a GPU by a number that this process does not have.",
    fix="count from 0 among the GPUs that CUDA_VISIBLE_DEVICES leaves; `nvidia-smi -L` has all",
    errors=("invalid device ordinal",))  # fmt: skip
NOT_LICENSED = Fault("not-licensed",
    cause="This virtual GPU has no licence.",
    fix="see `nvidia-smi -q`, and ask whoever runs the virtual machine")  # fmt: skip
HARDWARE = Fault("hardware",
    cause="The GPU's memory or one of its links has an error that cannot be corrected.",
    fix="take the node out of use, look for Xid in `dmesg`, and have the GPU reset",
    errors=("uncorrectable ECC error", "uncorrectable NVLink error", "has fallen off the bus"),
)  # fmt: skip
NO_JIT = Fault("no-ptx-compiler",
    cause="The driver's compiler for PTX is missing, or is switched off.",
    fix="unset CUDA_DISABLE_PTX_JIT; install libnvidia-ptxjitcompiler of the driver's release",
    errors=("PTX JIT compiler library not found",))  # fmt: skip
UNSUPPORTED = Fault("unsupported",
    cause="This GPU or platform lacks a feature, as a virtual GPU may lack managed memory.",
    fix="see which call failed, and do without that feature",
    errors=("CUDA error: operation not supported",))  # fmt: skip
MPS = Fault("mps",
    cause="The server of CUDA's Multi-Process Service cannot be reached, or is full.",
    fix="restart `nvidia-cuda-mps-control`, or unset CUDA_MPS_PIPE_DIRECTORY")  # fmt: skip
NO_KERNEL_IMAGE = Fault("no-kernel-image",
    cause="A package has no code for this GPU: it was built for older or newer ones.",
    fix="install a build for this GPU of the package in the traceback, such as torch",
    errors=("no kernel image is available", "is not compatible with the current PyTorch"),
)  # fmt: skip
NVVM_REFUSES = Fault("nvvm-refuses",
    cause="libNVVM does not compile what Numba has written.",
    fix=_DOCTOR,
    causes=(
        ("The toolkit is too old or too new for this Numba, or its libdevice is damaged",
         "every kernel fails", "run `numba-bootstrap fix`"),
        ("The kernel uses something that the GPU target lacks",
         "a plain kernel works", "read libNVVM's lines below the error"),
    ),
    errors=("NvvmError: Failed to compile", "NvvmError: Failed to verify"))  # fmt: skip
CPP_FAILED = Fault("nvrtc-refuses",
    cause="NVRTC does not compile some CUDA C++.",
    fix="read its log below the error",
    causes=(
        ("CUDA's headers are missing, or are of another release than NVRTC",
         "the log names one of them", "install the runtime and CCCL of NVRTC's release"),
        ("The source has an error", "the log names your file", "correct it"),
    ),
    errors=("NVRTC Compilation failure", "Unable to find cuda_runtime.h", "cannot open source file",
            "could not open source file", "NvrtcCompilationError"))  # fmt: skip
FOREIGN_CONTEXT = Fault("foreign-context",
    cause="Another library has made a CUDA context of its own, and Numba needs the primary one.",
    fix="have that library take the primary context, as `pycuda.autoprimaryctx` does",
    errors=("Numba cannot operate on non-primary CUDA context",))  # fmt: skip
STALE_DRIVER_VARIABLE = Fault("invalid-setting", fixed_by=FixedBy.IMPORT,
    cause="NUMBA_CUDA_DRIVER is stale: it names no driver.",
    fix="ignores the variable, and finds the driver",
    errors=("NUMBA_CUDA_DRIVER ... is not a valid",))  # fmt: skip
OLD_DRIVER_VARIABLE = Fault("old-setting",
    cause="NUMBAPRO_CUDA_DRIVER, which only very old releases of Numba read, names no driver.",
    fix="unset it, and upgrade Numba; start a container with `--gpus all`",
    errors=("NUMBAPRO_CUDA_DRIVER ... is not a valid",))  # fmt: skip
NO_SUCH_INDEX = Fault("no-such-device",
    cause="Numba's list of GPUs has none with this number.",
    fix=_DOCTOR,
    causes=(
        ("Numba misreads the current device from driver 580 or later",
         "it began with an update of the driver", BY_IMPORT),
        ("The program asks for a GPU that this process does not have",
         "`nvidia-smi -L` or CUDA_VISIBLE_DEVICES has fewer", "count from 0 among those"),
    ))  # fmt: skip
UNLOADABLE_DRIVER = Fault("driver-broken",
    cause="A file with the driver's name is there, and does not load.",
    fix=f"{_DOCTOR}; it names the file, which may be empty or for another processor",
    errors=("CUDA driver libraries are found but error occurred during load",
            "libcuda.so...: file too short", "libcuda.so...: wrong ELF class"))  # fmt: skip
MISSING_LIBRARY = Fault("missing-library",
    cause="A CUDA library of the release in its name is not installed, or is not on the path.",
    fix="install that release's library, or a build of the package for the CUDA that you have",
    errors=tuple(
        f"lib{name}.so...cannot open shared object file"
        for name in ("cudart", "cublas", "cufft", "curand", "cusparse", "cusolver", "cudnn",
                     "nvrtc", "nvJitLink", "nvidia-ml")
    ))  # fmt: skip
NO_LINKER_PACKAGE = Fault("missing-dependency",
    cause="A package, such as an older cuDF, needs a linker package for this series of CUDA.",
    fix="install its build for the CUDA that `nvidia-smi` shows, with all its dependencies",
    errors=tuple(f"No module named '{name}'" for name in ("pynvjitlink", "cubinlinker",
                                                          "ptxcompiler")))  # fmt: skip
TYPING_IN_PACKAGE = Fault("version-skew",
    cause="Numba cannot compile a function of an installed package.",
    fix=_DOCTOR,
    causes=(
        ("That package does not suit this release of Numba or NumPy",
         "its own examples fail too", "upgrade it, or install the releases that it was made for"),
        ("It was given a type that it does not take", "its examples work", "look at your call"),
    ))  # fmt: skip
NUMBAST_IS_EMPTY = Fault("numbast",
    cause="Numbast lacks one of its own names.",
    fix=_DOCTOR,
    causes=(
        ("numba-cuda has failed to import, and Numbast hides that error",
         "`import numba.cuda` or any kernel fails too", BY_IMPORT),
        ("This release of Numbast does not have the name", "kernels work", "see its changelog"),
    ),
    errors=("cannot import name '...' from 'numbast'",))  # fmt: skip
UNFIT_PYTHON = Fault("version-skew",
    cause="This Numba does not support the Python, or the SciPy, that is installed.",
    fix="upgrade Numba and llvmlite; if none supports this Python yet, use an older Python",
    errors=("Numba needs Python ... or greater", "Numba requires SciPy version",
            "Cannot install on Python version ... only versions",
            "No matching distribution found for numba", "Failed building wheel for numba",
            "No matching distribution found for llvmlite"))  # fmt: skip
BROKEN_LLVMLITE = Fault("damaged-package",
    cause="llvmlite's library does not load, or was never built.",
    fix="reinstall llvmlite from a wheel, with a current pip; on Windows, also install "
    "Microsoft's Visual C++ runtime",
    errors=("load shared object file: libllvmlite", "load shared object file: llvmlite",
            "load shared object file 'libllvmlite", "load shared object file 'llvmlite",
            "llvm-config failed executing", "Failed building wheel for llvmlite",
            "No such file or directory: 'llvm-config'", "Building wheel for llvmlite...error"),
)  # fmt: skip
BROKEN_NUMBA = Fault("damaged-package",
    cause="One of Numba's compiled modules does not load.",
    fix="reinstall Numba for this Python; on Windows, also install Microsoft's Visual C++ "
    "runtime, and on Linux a newer libstdc++ if the error names it",
    errors=("Numba could not be imported", "DLL load failed while importing _typeconv",
            "cannot import name '_typeconv' from 'numba.core.typeconv'"))  # fmt: skip
IMPORT_FAILS = Fault("version-skew",
    cause="Numba, or a package below it, fails as it is imported.",
    fix=_DOCTOR,
    causes=(
        ("Its release does not suit the installed NumPy, llvmlite, Python or NVIDIA's packages",
         "it began with an upgrade", "run `numba-bootstrap fix`, or upgrade them together"),
        ("Its files are damaged, mixed from two installs, or need a system library",
         "a fresh environment works", "reinstall the package that the traceback ends in"),
    ))  # fmt: skip
NO_CACHE_FOLDER = Fault("no-cache-folder",
    cause="A `cache=True` function has no folder that it may write to, or lies in an archive.",
    fix="set NUMBA_CACHE_DIR to a folder of yours; install that package unzipped",
    errors=("cannot cache function ... no locator available",))  # fmt: skip
NUMPY_ABI = Fault("version-skew",
    cause="A compiled package, perhaps Numba, was built for another version of NumPy.",
    fix="upgrade the package that the traceback names, or install the NumPy that it asks for",
    errors=("numpy.core.multiarray failed to import", "compiled using NumPy 1.x cannot be run",
            "module compiled against API version", "numpy.dtype size changed",
            "_ARRAY_API not found"))  # fmt: skip
CONFLICTING_SETTINGS = Fault("old-setting",
    cause="Settings for Numba's linker or memory manager do not suit each other, or this release.",
    fix="unset the NUMBA_CUDA_* variables that the error names; for LTO, install nvJitLink",
    errors=("and CUDA_ENABLE_PYNVJITLINK at the same time", "LTO and additional flags require",
            "EMM Plugin interface has version", "NVRTC objects should not be used with"),
)  # fmt: skip
OUT_OF_STEP = Fault("version-skew",
    cause="A package asks for a name that the installed Numba, NumPy or llvmlite does not have.",
    fix="upgrade the package that asks; or install the release that it was made for")  # fmt: skip
BUILT_FOR_OTHER = Fault("version-skew",
    cause="A package was made for another release of one that it uses.",
    fix="upgrade the package that the error names, and the one that the traceback ends in",
    errors=("Cannot patch Numba", "cuda.bindings... does not export expected C function",
            "cuda.ccuda... does not export expected C function",
            "C function cuda... has wrong signature", "libnvJitLink.so... is too old",
            "module 'coverage.types' has no attribute"))  # fmt: skip
REFUSED_VALUE = Fault("refused-value",
    cause="The driver refuses a pointer, a handle or a context.",
    fix=_DOCTOR,
    causes=(
        ("The program passes an array that is empty, was never allocated or is not on this GPU, "
         "or uses something after `cuda.close()`, a fork, or a change of GPU or thread",
         "`numba-bootstrap selftest` passes, and it never worked", "look at the call that failed"),
        ("Numba is out of step with the driver, or with a package that hands it arrays",
         "it began with an upgrade, or works elsewhere", "upgrade them together"),
    ))  # fmt: skip
UNKNOWN_ERROR = Fault("driver-error",
    cause="The driver has started, and then fails without saying why.",
    fix=_DOCTOR,
    causes=(
        ("An earlier kernel has failed, or has run out of time or memory",
         "a small kernel works in a fresh process", "run it under `compute-sanitizer`"),
        ("The driver is in a bad state, or its libraries do not suit each other or the toolkit",
         "every kernel fails", "reboot; then reinstall the driver"),
    ))  # fmt: skip
NOT_THE_DRIVER = Fault("driver-broken",
    cause="The file that Numba has loaded as the driver is another library, or is empty.",
    fix="unset NUMBA_CUDA_DRIVER and NUMBAPRO_CUDA_DRIVER; start a container with `--gpus all`",
    errors=("Driver missing function: cuInit",))  # fmt: skip
CRASH_IN_NUMBA = Fault("crash",
    cause="The process has crashed inside Numba, or a library that it had called.",
    fix=f"{_DOCTOR}; its trial survives a crash, and names the step")  # fmt: skip
SETTING_UP = Fault("numba-broken",
    cause="Numba could not set up the GPU, and the log does not tell why.",
    fix=_DOCTOR,
    errors=("CudaSupportError", "NvvmSupportError", "NvrtcSupportError", "CCSupportError",
            "DynamicLibNotFoundError", "CudaRuntimeError", "CudaDriverError",
            "Error at driver init", "Can't determine search priority",
            "when calling nvrtcVersion()", "Driver returned device ... instead of",
            "NvrtcError: Failed to call", "NotImplementedError: Unsupported platform"))  # fmt: skip
NEW_STATUS = Fault("unknown-status",
    cause="One of NVIDIA's libraries gives a status that is newer than our table.",
    fix=f"look it up in that library's header, and {_DOCTOR}")  # fmt: skip

# Faults of the program.
OUT_OF_MEMORY = Fault("out-of-memory", fixed_by=FixedBy.PROGRAM,
    cause="The GPU's memory is full.",
    fix="look at the batch's size, and at other processes in `nvidia-smi`",
    errors=("CUDA out of memory", "CUDA error: out of memory", "std::bad_alloc: out_of_memory",
            "OutOfMemoryError: Out of memory allocating"))  # fmt: skip
HOST_MEMORY = Fault("out-of-memory", fixed_by=FixedBy.PROGRAM,
    cause="A compiler has run out of the machine's memory or threads.",
    fix="look at the job's limits, and at the kernel's size")  # fmt: skip
KERNEL_FAILED = Fault("kernel-failed", fixed_by=FixedBy.PROGRAM,
    cause="A kernel has failed as it ran, most often by an index out of bounds.",
    fix="look at the kernel launched before this call, under `compute-sanitizer` or with "
    "NUMBA_ENABLE_CUDASIM=1",
    errors=("an illegal memory access was encountered", "device-side assert triggered",
            "unspecified launch failure"))  # fmt: skip
BAD_LAUNCH = Fault("bad-launch", fixed_by=FixedBy.PROGRAM,
    cause="A launch asks for no blocks, or for more threads, registers or memory than a block has.",
    fix="look at the numbers in `kernel[blocks, threads]`",
    errors=("too many resources requested for launch", "invalid configuration argument",
            "Kernel launch configuration was not specified", "uses too much shared data"),
)  # fmt: skip
WATCHDOG = Fault("launch-timeout", fixed_by=FixedBy.PROGRAM,
    cause="A kernel ran longer than the system allows a GPU that drives a display.",
    fix="look for a loop that does not end, or split the kernel",
    errors=("the launch timed out and was terminated",))  # fmt: skip
LINK_FAILED = Fault("link-failed", fixed_by=FixedBy.PROGRAM,
    cause="The linker lacks a file or a function, or cannot read one of its inputs.",
    fix="look at its lines below the error, and at the kernel's `link=`",
    errors=("Unresolved extern function", "Undefined reference to '...' in '<cudapy"))  # fmt: skip
WRONG_CONTEXT = Fault("wrong-context", fixed_by=FixedBy.PROGRAM,
    cause="An array, a stream or a kernel is used after its context has ended, or in another one.",
    fix="look for `cuda.close()` or `reset()`, and for a change of GPU or of thread",
    errors=("Cannot switch CUDA-context", "Memory manager requires a context"))  # fmt: skip
WRONG_ARGUMENTS = Fault("wrong-arguments", fixed_by=FixedBy.PROGRAM,
    cause="A kernel was launched, or a device function called, with the wrong number of arguments.",
    fix="look at the call in the traceback, beside the function's parameters",
    errors=("Signature mismatch: ... argument types given",))  # fmt: skip
TYPING = Fault("typing", fixed_by=FixedBy.PROGRAM,
    cause="Numba cannot compile a function for these types, or for the GPU.",
    fix="look at the line that the error points to, and at what this release of Numba supports",
    errors=("TypingError: Failed in", "Untyped global name", "NRT required but not enabled"),
)  # fmt: skip
NOT_IMPORTED = Fault("not-imported", fixed_by=FixedBy.PROGRAM,
    cause="`import numba` does not import its CUDA target.",
    fix="add `from numba import cuda`")  # fmt: skip
MISUSE = Fault("misuse", fixed_by=FixedBy.PROGRAM,
    cause="A call was given a value that it does not take, or was made at the wrong time.",
    fix="look at the call that the error names, and at its arguments",
    errors=("requires Compute Capability to be specified", "requires CC to be specified",
            "`cc` must be a list or tuple", "Invalid architecture suffix"))  # fmt: skip
