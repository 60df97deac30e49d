"""Faults of ROCm and Hygon's DTK."""

from . import Fault, FixedBy, Level, Results

MISSING_DEPENDENCY = Fault("missing-dependency", level=Level.WARNING,
    cause="A library needs another that is not installed.",
    fix="install what it names, from the release that it was built for; for conda's libstdc++, put "
    "`import numba_bootstrap` above your other imports",
    errors=("version `GLIBCXX_...not found (required by ...libamd",
            "version `CXXABI_...not found (required by ...libamd"))
KFD_MISSING = Fault("kfd-missing",
    cause="A GPU is here, but /dev/kfd is not.",
    fix="load the GPU's kernel driver; give a container /dev/kfd and /dev/dri",
    errors=("HSA_STATUS_ERROR_OUT_OF_RESOURCES",))
KFD_PERMISSION = Fault("kfd-permission",
    cause="You may not read and write /dev/kfd.",
    fix="sudo usermod -aG render,video $USER, and log in again",
    errors=("Unable to open /dev/kfd read-write",))
ROCM_IN_WSL = Fault("rocm-wsl", level=Level.NOTE,
    cause="In WSL, ROCm reaches the GPU through /dev/dxg. `rocminfo` tells whether it finds one.",
    fix="if it does not, install ROCm as AMD's guide for WSL says; with librocdxg and a ROCm "
    "before 7.13, set HSA_ENABLE_DXG_DETECTION=1",
    errors=("hsa_init Failed, possibly no supported GPU devices",))
HIP_WORKAROUND = Fault("last-resort/numba-hip", level=Level.WARNING, results=Results.UNKNOWN,
    cause="numba-hip runs on another ROCm than its bindings are for, which AMD does not support.",
    fix="install the ROCm that they are for",
    errors=("which AMD does not support",))
ROCM_TOO_OLD = Fault("rocm-mismatch",
    cause="numba-hip needs ROCm 6 or later.",
    fix="install ROCm 6 or later, or use numba.roc of Numba 0.53.1",
    errors=("dlsym ...hipGetDevicePropertiesR0600",))
BROKEN_COMGR = Fault("rocm-mismatch/comgr", fixed_by=FixedBy.FIX,
    cause="conda-forge's comgr 6.1 cannot compile HIP: it gives LLVM an unknown option.",
    fix="install conda-forge's hip-runtime-amd 6.3 or later",
    errors=("Unknown command line argument '-relink-builtin-bitcode-postop'",
            "comgr 6.1 cannot compile HIP"))
UNKNOWN_GPU = Fault("rocm-mismatch/gpu",
    cause="This ROCm is older than the GPU, and cannot compile for it.",
    fix="install a newer ROCm",
    errors=("This ROCm cannot compile for gfx", "has nothing for gfx"))
NO_FITTING_LLVM = Fault("rocm-mismatch/llvm", fixed_by=FixedBy.FIX,
    cause="numba-hip has no LLVM that suits this ROCm.",
    fix="install the release of rocm-llvm-python that has this ROCm's version")
NO_TARGET = Fault("no-rocm-target", fixed_by=FixedBy.FIX,
    cause="This Numba has neither numba.roc nor numba.hip.",
    fix="install numba==0.53.1, the last with numba.roc, on Python 3.8 or 3.9",
    errors=("This Numba has neither numba.roc nor numba.hip",))
NO_ROC = Fault("no-rocm-target/no-roc",
    cause="`numba.roc` was removed in Numba 0.54.",
    fix="on a Hygon DCU, install DTK's own build of Numba; on an AMD GPU, install numba-hip and "
    "write `from numba import hip`",
    errors=("cannot import name 'roc' from 'numba'", "cannot import name 'roc'",
            "No module named 'numba.roc'", "module 'numba' has no attribute 'roc'"))
NO_ROCMLITE_FILE = Fault("rocm-missing/no-rocmlite",
    cause="`numba.roc` does not find librocmlite.so, which comes apart from ROCm and DTK.",
    causes=(
        ("It is installed, in a folder that Numba does not search",
         "`find / -name librocmlite.so` finds it",
         "set ROCMLITE_LIBRARY_PATH to its folder, and add `import numba_bootstrap`"),
        ("It is not installed", "there is no such file",
         "on DTK, unpack `numba_install_dep`; with Numba 0.53, the import uses LLVM's tools"),
    ),
    errors=("librocmlite.so: cannot open shared object file", "librocmlite.so...not found",
            "No such file or directory: ...librocmlite.so"))
HIP_REFUSES = Fault("hip-status",
    cause="AMD's HIP runtime has refused a call, even if that has one of CUDA's names.",
    causes=(
        ("This ROCm lacks the call, or the package was made for another ROCm",
         "the status is `hipErrorNotSupported`", "upgrade the package, such as numba-hip"),
        ("HIP sees no GPU, or the package has no code for this one",
         "the status names a device, a binary or a device function",
         "check `rocminfo` and /dev/kfd; install a build for this `gfx` architecture"),
        ("The program has passed a wrong value, or a kernel has failed",
         "a small kernel works", "look at the call, and at the kernel before it"),
    ),
    errors=("HipAPIError: [", "HIP error: ", "hipErrorNotSupported", "hipErrorNoBinaryForGpu",
            "hipErrorNoDevice", "hipErrorInvalidDevice"))
HIP_LACKS = Fault("hip-lacks", fixed_by=FixedBy.PROGRAM,
    cause="numba-hip lacks a part of `numba.cuda` that the program uses, such as float16, atomics "
    "on arrays, dynamic shared memory, `debug` or `lineinfo`.",
    fix="do without it; the page on ROCm in our docs has the list",
    errors=("module 'numba.hip' has no attribute", "cannot import name '...' from 'numba.hip'",
            "Unknown attribute '...' of type Module(<module 'numba.hip'",
            "type object 'atomic' has no attribute", "numba.hip: no support for",
            "No implementation of function Function(<class 'numba.hip.",
            "No definition for lowering <built-in function print>",
            "ld.lld: error: undefined symbol: numba_", "due to HIPRTC limitations",
            "'numba.core.debuginfo' has no attribute 'finalize'", "Unsupported target: hip",
            "has no attribute 'CU_DEVICE_ATTRIBUTE_compute_capability'",
            "numba/hip/target.py...in generate_kernel_wrapper...NotImplementedError",
            "numba/hip/typing_lowering/models.py...NotImplementedError"))
PART_MISSING = Fault("rocm-missing",
    cause="A part of ROCm is not installed.",
    fix="install ROCm or DTK, or set ROCM_PATH to where it is",
    errors=("HSA driver library cannot be found",))
LLVM_TOO_OLD = Fault("llvm-too-old",
    cause="LLVM is older than the device bitcode.",
    fix="install the bitcode's LLVM and lld")
