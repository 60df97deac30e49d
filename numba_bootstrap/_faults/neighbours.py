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
NO_KERNEL_IMAGE = Fault("no-kernel-image",
    cause="A package has no code for this GPU: it was built for older or newer ones.",
    fix="install a build for this GPU of the package in the traceback, such as torch",
    errors=("no kernel image is available", "is not compatible with the current PyTorch"))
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
