"""Faults of the CUDA toolkit."""

from . import BY_FIX, BY_IMPORT, REFUSED_IMAGE_CAUSES, Fault, FixedBy, Level, Results

_A_TOOLKIT = "install a CUDA toolkit, or set CUDA_HOME to where it is"

DAMAGED_FILE = Fault("damaged-file", fixed_by=FixedBy.IMPORT, level=Level.WARNING,
    results=Results.UNAFFECTED,
    cause="A library or libdevice was cut short, or a git-LFS pointer stands in its place.",
    fix="passes it over with a warning, and takes the next",
    causes=(
        ("The file is damaged, and another toolkit is installed",
         "`numba-bootstrap doctor` only warns of it", BY_IMPORT),
        ("The only copy is damaged", "`numba-bootstrap doctor` finds a fault", BY_FIX),
    ),
    errors=("libnvvm.so...: file too short", "libnvvm.so...: invalid ELF header",
            "Unchecked Expected<T> contained error"))
WORKAROUND = Fault("last-resort", fixed_by=FixedBy.FIX, level=Level.WARNING,
    cause="Kernels run, but in a way that NVIDIA does not support.",
    fix="install a toolkit that fits",
    errors=("which NVIDIA does not support",))
NO_NVCC = Fault("no-nvcc", level=Level.NOTE,
    cause="The wheel nvidia-cuda-nvcc-cu12 has libNVVM and ptxas, but no nvcc. Numba needs none.",
    fix="for CUDA C++ builds, install NVIDIA's toolkit",
    errors=("nvcc: command not found", "nvcc: not found"))
LIBNVVM_MISSING = Fault("libnvvm-missing", fixed_by=FixedBy.FIX,
    cause="No libNVVM is installed; torch's wheels have none.",
    fix=_A_TOOLKIT,
    errors=("libNVVM, the compiler that Numba uses, is not in",))
LIBDEVICE_MISSING = Fault("libdevice-missing", fixed_by=FixedBy.FIX,
    cause="No libdevice is installed.",
    fix=_A_TOOLKIT,
    errors=("libdevice.10.bc is not in",))
LIBNVVM_UNFIT = Fault("libnvvm-unfit", fixed_by=FixedBy.FIX,
    cause="The toolkit has dropped this GPU, is older than it, or is too new for a Numba "
    "before 0.57.",
    fix="install a toolkit that suits the GPU and Numba",
    errors=("-arch=compute_... is an unsupported option", "unsupported option -arch=compute_",
            "GPU compute capability ... is not supported",
            "CUDA_ERROR_NO_BINARY_FOR_GPU", "nvJitLinkError: ERROR_UNRECOGNIZED_OPTION",
            "invalid value for --gpu-architecture", "has compute capability < ",
            "is less than the minimum supported by NVRTC", "incompatible with current version 2.0",
            "NotImplementedError: CUDA ... is not supported", "runtime missing function",
            "libNVVM ... cannot compile for", "libNVVM ... is too old: ",
            "libNVVM ... needs Numba ... or later"))
LIBNVVM_REFUSED = Fault("libnvvm-refused", fixed_by=FixedBy.FIX,
    cause="libNVVM is newer than the linker, and strict mode refuses the unsupported workarounds.",
    fix="install an older libNVVM",
    errors=("libNVVM ... which refuses its output", "libNVVM ... accepts at most"))
OTHER_ARCHITECTURE = Fault("build-architecture",
    cause="A build asks for a GPU that this CUDA does not know, or that lacks what the code uses.",
    fix="install a CUDA that knows the GPU, or build only for architectures that both support",
    errors=("Unsupported gpu architecture '", "Value 'sm_...' is not defined for option",
            "Unknown CUDA arch (", "not supported on .target 'sm_"))
OLD_ASSEMBLER = Fault("old-assembler",
    cause="An assembler other than the driver's is older than the compiler that wrote the PTX.",
    fix="install it in the compiler's release of CUDA; updating the driver will not help")
INVALID_PTX = Fault("invalid-ptx",
    cause="The driver refuses the PTX: the toolkit is too new for it or too old for the GPU, "
    "or the kernel needs more than the GPU has.",
    fix="see the lines from ptxas below the error, and run `numba-bootstrap doctor`",
    errors=("CUDA_ERROR_INVALID_PTX",))
NVJITLINK_TOO_NEW = Fault("nvjitlink-too-new", fixed_by=FixedBy.FIX,
    cause="nvJitLink is of a later major version than the driver, which cannot load its code.",
    fix="update the driver",
    causes=REFUSED_IMAGE_CAUSES,
    errors=("CUDA_ERROR_INVALID_IMAGE", "device kernel image is invalid",
            "nvJitLink ... writes code that ... cannot load",
            "Failed to load CUDA library from binary data"))
PARTIAL_TOOLKIT = Fault("partial-toolkit", fixed_by=FixedBy.FIX, level=Level.NOTE,
    cause="NVRTC, its builtins or another piece of the toolkit is not installed.",
    fix="install the whole of this CUDA toolkit",
    errors=("NVRTC is missing", "failed to open libnvrtc-builtins",
            "failed to open nvrtc-builtins",
            "NvrtcBuiltinOperationFailure",
            "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE"))
NO_SHORT_NAME = Fault("ansi-paths/no-short-name", level=Level.NOTE,
    cause="A path has a letter outside ASCII and no short name, so CUDA C++ and 16-bit maths fail.",
    fix="move it to a folder with an ASCII name, or turn on `Use Unicode UTF-8` in Windows' "
    "settings for the system's locale")
NVVM_REFUSES = Fault("nvvm-refuses",
    cause="libNVVM does not compile what Numba has written.",
    causes=(
        ("The toolkit is too old or too new for this Numba, or its libdevice is damaged",
         "every kernel fails", "run `numba-bootstrap fix`"),
        ("libNVVM 12.9 refuses a float `cuda.atomic.add` for a Blackwell GPU",
         "only such kernels fail, and only on that GPU", BY_IMPORT),
        ("The kernel uses something that the GPU target lacks",
         "a plain kernel works", "read libNVVM's lines below the error"),
        ("The kernel is from a package that was made for another release of Numba",
         "it began with an upgrade", "run `numba-bootstrap fix --check` with your command"),
    ),
    errors=("NvvmError: Failed to compile", "NvvmError: Failed to verify"))
CPP_FAILED = Fault("nvrtc-refuses",
    cause="NVRTC does not compile some CUDA C++.",
    fix="read its log below the error",
    causes=(
        ("CUDA's headers are missing, or are of another release than NVRTC",
         "the log names one of them", "install the runtime and CCCL of NVRTC's release"),
        ("The source has an error", "the log names your file", "correct it"),
    ),
    errors=("NVRTC Compilation failure", "Unable to find cuda_runtime.h", "cannot open source file",
            "could not open source file", "NvrtcCompilationError"))
MISSING_LIBRARY = Fault("missing-library",
    cause="A library of CUDA's is not installed in the release asked for, or is not on the path.",
    fix="install that release's library, or a build of the package for the CUDA that you have",
    errors=("CUDA runtime library not found", "ERROR: can't locate lib",
            "CUDA_HOME environment variable is not set"))
