"""The traits that a CUDA target may have, and the hooks that it has names of its own for.

Each target's file gives the values. On Windows this module is on the import path.
"""

from ..._runtime.target import Trait

# How it finds libraries.
SEARCHES_HOME = Trait("CUDA_HOME")
SEARCHES_WHEELS = Trait()
USES_PATHFINDER = Trait("load_nvidia_dynamic_lib")
# What it asks for the architectures and the version of CUDA.
ASKS_CUDART = Trait("cudaRuntimeGetVersion")
ASKS_NVRTC = Trait("nvrtcGetSupportedArchs")
ASKS_CUDART_AT_IMPORT = Trait("getLocalRuntimeVersion")
NEEDS_CUDA_11_2 = Trait()
NEEDS_NVRTC_12 = Trait()
# How it links.
LINKS_BY_DRIVER = Trait("cuLinkCreate")
LINKS_BY_NVJITLINK = Trait("nvjitlink")
LINKS_FROM_MEMORY = Trait()
LINKS_CPP_BY_NVJITLINK = Trait()
# How it reaches the driver: through ctypes, or through cuda-python, "the binding".
HAS_CTYPES = Trait()
WRAPS_NVRTC = Trait()  # with ctypes
READS_BINDING_VARIABLE = Trait()
PREFERS_BINDING = Trait()
OLD_BINDING_NAME = Trait("fromcudaimportcuda")
# What else it can do.
RUNS_NUMBAST = Trait()
HAS_SIMULATOR = Trait()

# The old settings that it obeys.
READS_COMPATIBILITY = Trait("ptxcompiler")
READS_PYNVJITLINK = Trait()
REFUSES_PYNVJITLINK = Trait()
# Its own faults. Where one is still open, the repair asks the live objects.
CALLS_V2_SYMBOLS = Trait()
OVERLOADS_NUMPY = Trait()
ASKS_ROW_STACK = Trait()
SEEKS_OLD_TYPES = Trait()
IMPORTS_BOOL = Trait()
FILTERS_REGISTRY = Trait()
LACKS_STAR_ARGS = Trait()  # which Numba's `min` and `max` take from 0.66
VERIFIES_LIBDEVICE = Trait()
INDEXES_BY_ID = Trait()
USES_NUMBAS_PASSES = Trait()
ASKS_ARGUMENT_TYPES = Trait()
READS_BYTECODE = Trait()  # with a copy of Numba's reader
INTERPRETS_BYTECODE = Trait()  # with a copy of that reader's second half alone
DIVIDES = Trait()  # complex numbers, with a copy of an older Numba's code
WRITES_NOCAPTURE = Trait()  # by itself, or through Numba's code for allocating
BORROWS_ALLOCATOR = Trait()  # from Numba
TAKES_BINDING_ENUMS = Trait()  # and has no type for their new kind
HAS_BFLOAT16 = Trait()
TYPES_ARE_ONE_FILE, TYPES_ARE_A_PACKAGE = Trait(), Trait()
TYPES_BY_DLPACK, COPIES_BY_DLPACK = Trait(), Trait()
COMPUTES_SHUFFLE_MODE, REPEATS_DEBUG_TABLES = Trait(), Trait()
MISSES_CCCL = Trait()
STAMPS_CACHE = Trait()  # by itself, in an index that it shares with Numba
VERIFIES_FIRST = Trait()  # in a step of its own


# The keys of a target's `names`.
TYPES_KERNEL, COMPILES_KERNEL, READS_CACHE, WRITES_CACHE = "type", "compile", "read", "write"
DECLARES_BARRIER, LOWERS_BARRIER = "declare the barrier", "lower the barrier"
TAKES_LTO_FLAG, TAKES_LTO_OPTION = "an argument `lto`", "a dictionary `targetoptions`"
