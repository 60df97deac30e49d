"""Faults of what is used beside Numba: NeMo, torch, Numbast and the profiler."""

from . import BY_IMPORT, Fault, FixedBy, Level

COUNTERS_ON_WINDOWS = (
    "in Windows' NVIDIA Control Panel, under Developer, allow all users the GPU's "
    "performance counters; WSL also needs Windows build 19044 or later"
)
COUNTERS_ON_LINUX = (
    "profile as root, or load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0"
)

TORCH_BUILD = Fault("torch-build", level=Level.NOTE,
    cause="nvcc and torch differ in major version, ninja is missing, or TORCH_CUDA_ARCH_LIST "
    "is wrong.",
    fix="set the variables that `numba-bootstrap env --build` prints",
    errors=("The detected CUDA version ... mismatches",
            "Ninja is required to load C++ extensions"))
OLD_NCU = Fault("ncu-old", level=Level.NOTE,
    cause="An old ncu is first on PATH, or is too old to profile in WSL.",
    fix="install a current Nsight Compute",
    errors=("No kernels were profiled",))
NO_PROFILING = Fault("ncu-old/no-profiling", level=Level.NOTE,
    cause="This ncu cannot profile this GPU, as is common in WSL.",
    causes=(
        ("In WSL, ncu, Windows or its driver is too old", "`ncu --version` is before 2023",
         "put a current Nsight Compute first on PATH; update Windows and its NVIDIA driver"),
        ("In WSL, the counters are not allowed", "a current ncu fails too", COUNTERS_ON_WINDOWS),
        ("ncu does not support this GPU, as with Pascal or a virtual one",
         "`ncu --list-chips` lacks it", "use `nsys`, as `selftest --profile` does"),
    ),
    errors=("Profiling is not supported on device", "Profiling is not supported on this device"))
NO_COUNTERS = Fault("ncu-permission", level=Level.NOTE,
    cause="ncu gives ERR_NVGPUCTRPERM unless you may read the GPU's performance counters.",
    fix=f"{COUNTERS_ON_LINUX}; {COUNTERS_ON_WINDOWS}",
    errors=("ERR_NVGPUCTRPERM",))
NEMO_CHECK = Fault("nemo-check", level=Level.NOTE,
    cause="NeMo's check of Numba swallows every error, and accepts only some versions of CUDA.",
    fix="if `numba-bootstrap doctor` finds no fault, STRICT_NUMBA_COMPAT_CHECK=0 ends the check",
    errors=("Numba cuda test is being skipped", "Numba CUDA is not supported"))
NO_CLANG_HEADERS = Fault("numbast/no-clang-headers", level=Level.NOTE,
    cause="Numbast lacks clang's headers.",
    fix="install libclang-common-19-dev (Debian, Ubuntu) or clang (conda-forge), 17 or later",
    errors=("'__clang_cuda_runtime_wrapper.h' file not found",))
NO_CXX_HEADERS = Fault("numbast/no-cxx-headers", level=Level.NOTE,
    cause="Numbast lacks libstdc++'s headers.",
    fix="install your distribution's g++",
    errors=("'cmath' file not found",))
NO_CRT_HEADERS = Fault("numbast/no-crt-headers", fixed_by=FixedBy.FIX, level=Level.NOTE,
    cause="Numbast lacks CUDA's crt headers.",
    fix="install nvidia-cuda-crt, or a whole toolkit",
    errors=("'crt/...' file not found",))
NVJITLINK_SHADOWED = Fault("nvjitlink-shadowed",
    cause="An older nvJitLink on LD_LIBRARY_PATH hides torch's, so `import torch` fails.",
    fix="take that folder off LD_LIBRARY_PATH",
    errors=("undefined symbol: __nvJitLink",))
TORCH_TOO_NEW = Fault("torch-too-new", level=Level.NOTE,
    cause="torch is built for a later series of CUDA than the driver's.",
    fix="install a torch for the driver's CUDA, or update the driver",
    errors=("The NVIDIA driver on your system is too old",))
NO_TORCH = Fault("no-torch", level=Level.NOTE, package="torch",
    cause="torch is not installed, or is a build without CUDA.",
    fix="install the CUDA build that `numba-bootstrap doctor` names",
    errors=("Torch not compiled with CUDA enabled",))
EXTENSION_MISMATCH = Fault("version-skew/extension",
    cause="A compiled extension was built against another release of a library, such as torch.",
    fix="rebuild or reinstall the package that holds that file, for the libraries that you have",
    errors=(".so: undefined symbol: _Z",))
NOT_BUILT = Fault("not-built",
    cause="A package's compiled extension is missing: it was never built, or for another Python.",
    fix="install the package from a wheel, or build it; and run from outside its source folder")
UNLINKED_SHIM = Fault("numbast/unlinked-shim",
    cause="A kernel calls a C++ function, as a Numbast binding does, whose code is not linked in.",
    fix="pass the binding's shim in `link=`, with the file that defines the function; a header "
    "that only declares it is not enough",
    errors=("Undefined symbol: _Z", "Undefined reference to '_Z", "Unresolved extern function '_Z"))
NO_KERNEL_IMAGE = Fault("no-kernel-image",
    cause="A package has no code for this GPU: it was built for older or newer ones.",
    fix="install a build for this GPU of the package in the traceback, such as torch",
    errors=("no kernel image is available", "is not compatible with the current PyTorch",
            "CUDA error: invalid device function", "are not compatible with this GPU"))
FOREIGN_CONTEXT = Fault("foreign-context",
    cause="Another library has made a CUDA context of its own, and Numba needs the primary one.",
    fix="have that library take the primary context, as `pycuda.autoprimaryctx` does",
    errors=("Numba cannot operate on non-primary CUDA context",))
NUMBAST_IS_EMPTY = Fault("numbast/numbast-is-empty",
    cause="Numbast lacks one of its own names.",
    causes=(
        ("numba-cuda has failed to import, and Numbast hides that error",
         "`import numba.cuda` or any kernel fails too", BY_IMPORT),
        ("This release of Numbast does not have the name", "kernels work", "see its changelog"),
    ),
    errors=("cannot import name '...' from 'numbast'",))
