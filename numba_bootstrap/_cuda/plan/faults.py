"""The kinds of fault that a toolkit can have."""

from ..._core.findings import Fault, FixedBy, Level
from . import clues

_A_TOOLKIT = "install a CUDA toolkit, or set CUDA_HOME to where it is"

LIBNVVM_MISSING = Fault("libnvvm-missing", fixed_by=FixedBy.FIX,
    cause="No libNVVM is installed; torch's wheels have none.",
    fix=_A_TOOLKIT,
    errors=("libNVVM, the compiler that Numba uses, is not in",))  # fmt: skip
LIBDEVICE_MISSING = Fault("libdevice-missing", fixed_by=FixedBy.FIX,
    cause="No libdevice is installed.",
    fix=_A_TOOLKIT,
    errors=("libdevice.10.bc is not in",))  # fmt: skip
LIBNVVM_UNFIT = Fault("libnvvm-unfit", fixed_by=FixedBy.FIX,
    tells=clues.of_architecture,
    cause="The toolkit has dropped this GPU, is older than it, or is too new for a Numba "
    "before 0.57.",
    fix="install a toolkit that suits the GPU and Numba",
    errors=("-arch=compute_... is an unsupported option", "unsupported option -arch=compute_",
            "GPU compute capability ... is not supported",
            "CUDA_ERROR_NO_BINARY_FOR_GPU", "nvJitLinkError: ERROR_UNRECOGNIZED_OPTION",
            "invalid value for --gpu-architecture", "has compute capability < ",
            "is less than the minimum supported by NVRTC", "incompatible with current version 2.0",
            "NotImplementedError: CUDA ... is not supported", "runtime missing function"),
)  # fmt: skip
LIBNVVM_REFUSED = Fault("libnvvm-refused", fixed_by=FixedBy.FIX,
    cause="libNVVM is newer than the linker, and strict mode refuses the unsupported workarounds.",
    fix="install an older libNVVM")  # fmt: skip
INVALID_PTX = Fault("invalid-ptx",
    cause="The driver refuses the PTX: the toolkit is too new for it or too old for the GPU, "
    "or the kernel needs more than the GPU has.",
    fix="see the lines from ptxas below the error, and run `numba-bootstrap doctor`",
    errors=("CUDA_ERROR_INVALID_PTX",))  # fmt: skip
NVJITLINK_TOO_NEW = Fault("nvjitlink-too-new", fixed_by=FixedBy.FIX,
    cause="nvJitLink is of a later major version than the driver, which cannot load its code.",
    fix="update the driver",
    causes=clues.OF_REFUSED_IMAGE,
    errors=("CUDA_ERROR_INVALID_IMAGE", "device kernel image is invalid"))  # fmt: skip
PARTIAL_TOOLKIT = Fault("partial-toolkit", fixed_by=FixedBy.FIX, level=Level.NOTE,
    cause="NVRTC, its builtins or another piece of the toolkit is not installed.",
    fix="install the whole of this CUDA toolkit",
    errors=("NVRTC is missing", "failed to open libnvrtc-builtins",
            "failed to open nvrtc-builtins",
            "NvrtcBuiltinOperationFailure",
            "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE"))  # fmt: skip
OUTGROWN = Fault("version-skew", fixed_by=FixedBy.FIX,
    cause="numba-cuda and Numba are far apart in age, and one has moved what the other uses.",
    fix="install a Numba of the same age",
    errors=("module 'numba.core...' has no attribute '...'",
            "module 'numba.np...' has no attribute '...'",
            "module 'numba.types' has no attribute '...'",
            "module 'numba.cuda...' has no attribute '...'",
            "cannot import name '...' from 'numba.core...'",
            "cannot import name '...' from 'numba.np...'",
            "module 'llvmlite...' has no attribute '...'"))  # fmt: skip
NO_BINDINGS = Fault("bindings-missing",
    cause="numba-cuda needs NVIDIA's packages cuda-bindings and cuda-core, and one is missing.",
    fix='install "numba-cuda[cu12]", or "numba-cuda[cu13]" for CUDA 13',
    errors=("CUDA Python bindings not found", "No module named 'cuda'"))  # fmt: skip
NUMBA_MISSING = Fault("numba-missing", fixed_by=FixedBy.FIX,
    cause="Numba is not installed.",
    fix="install it as you install other packages",
    errors=("No module named 'numba'",))  # fmt: skip
FROZEN = Fault("unknown-target", level=Level.WARNING,
    cause="This frozen application lacks Numba's source, so Numba chooses its own libraries.",
    fix="freeze it with PyInstaller, in an environment where numba-bootstrap is installed",
)  # fmt: skip
