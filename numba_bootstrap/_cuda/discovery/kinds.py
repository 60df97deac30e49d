"""The pieces that a toolkit has, and the ways in which one is found. JSON shows these names."""

PIN = "NUMBA_BOOTSTRAP_TOOLKIT"
HOMES = ("CUDA_HOME", "CUDA_PATH")
# NeMo's install message still recommends these two, which Numba stopped reading long ago.
NUMBAPRO_NVVM, NUMBAPRO_LIBDEVICE = "NUMBAPRO_NVVM", "NUMBAPRO_LIBDEVICE"
SETTINGS = (PIN, NUMBAPRO_NVVM, NUMBAPRO_LIBDEVICE, *HOMES)


class Kind:
    """What a piece is."""

    NVVM = "nvvm"
    LIBDEVICE = "libdevice"
    CUDART = "cudart"
    NVRTC = "nvrtc"
    BUILTINS = "builtins"
    NVJITLINK = "nvjitlink"
    CUDADEVRT = "cudadevrt"
    HEADERS = "headers"
    CUBLAS = "cublas"


class Origin:
    """How a piece was found: in one of these ways, or by the variable of that name."""

    PROGRAM = "program"  # the program has patched or edited Numba's search
    PIP = "pip"
    TORCH = "torch"
    CONDA = "conda"
    SYSTEM = "system"
    LOADER = "loader"
    TRITON = "triton"
    DRIVER = "driver"
    NAMED = (PROGRAM, *SETTINGS)
    BEST_FIRST = (PIN, PROGRAM, *SETTINGS[1:], PIP, TORCH, CONDA, SYSTEM, LOADER, TRITON, DRIVER)
    ENVIRONMENT = (PIP, CONDA)
    UNSUPPORTED = (TRITON, DRIVER)
