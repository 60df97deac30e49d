"""NVIDIA's numba-cuda. On Windows this module is on the import path."""

from ..discovery import traits
from .built_in import BuiltIn


class NumbaCuda(BuiltIn):
    """A fork of the built-in target, which takes its place as `numba.cuda`."""

    distribution = "numba-cuda"
    title = ""
    is_part_of_numba = False
    newest = (0, 30, 4)
    oldest_numba = ()
    last_numba = (0, 68)
    # Found by trying each release with each Numba.
    numba_limits = {(0, 18): (0, 62), (0, 19): (0, 62), (0, 20): (0, 66)}
    spans = {
        traits.SEARCHES_HOME: "0-0.26",
        traits.SEARCHES_WHEELS: "0.9-0.26",
        traits.USES_PATHFINDER: "0.26-",
        traits.ASKS_CUDART: "0-0.16",
        traits.ASKS_NVRTC: "0.16-",
        traits.ASKS_CUDART_AT_IMPORT: "0.21-",
        traits.NEEDS_CUDA_11_2: "0-",
        traits.NEEDS_NVRTC_12: "0.19-",
        traits.LINKS_BY_DRIVER: "0-0.16",
        traits.LINKS_BY_NVJITLINK: "0.16-",
        traits.LINKS_FROM_MEMORY: "0.11-0.16",
        traits.HAS_CTYPES: "0-0.21",
        traits.WRAPS_NVRTC: "0-0.21",
        traits.PREFERS_BINDING: "0.15-",
        traits.OLD_BINDING_NAME: "0-0.15",
        traits.READS_COMPATIBILITY: "0-0.19",
        traits.READS_PYNVJITLINK: "0.0.18-0.16",
        traits.REFUSES_PYNVJITLINK: "0.16-0.21",
        traits.CALLS_V2_SYMBOLS: "0-0.8.1",
        traits.OVERLOADS_NUMPY: "0.21-",
        traits.SEEKS_OLD_TYPES: "0.21-0.30.4",
        traits.FILTERS_REGISTRY: "0.21-",
        traits.LACKS_STAR_ARGS: "0-0.8",
        traits.VERIFIES_LIBDEVICE: "0-0.7",
        traits.INDEXES_BY_ID: "0-0.17",
        traits.USES_NUMBAS_PASSES: "0-0.20",
        traits.ASKS_ARGUMENT_TYPES: "0-0.0.19",
        traits.READS_BINDING_VARIABLE: "0-",
        traits.HAS_SIMULATOR: "0-",
        traits.READS_BYTECODE: "0.21-",
        traits.INTERPRETS_BYTECODE: "0.20-0.21",
        traits.DIVIDES: "0.20-",
        traits.WRITES_NOCAPTURE: "0-0.30.4",
        traits.BORROWS_ALLOCATOR: "0.0.19-0.20",
        traits.TAKES_BINDING_ENUMS: "0.28-0.30.4",
        traits.HAS_BFLOAT16: "0.20-",
        traits.TYPES_ARE_ONE_FILE: "0-0.21",
        traits.TYPES_ARE_A_PACKAGE: "0.21-",
        traits.COPIES_BY_DLPACK: "0.26-",
        traits.TYPES_BY_DLPACK: "0.28-",
        traits.VERIFIES_FIRST: "0.7-",
        traits.COMPUTES_SHUFFLE_MODE: "0-0.10",
        traits.REPEATS_DEBUG_TABLES: "0-0.23",
        traits.MISSES_CCCL: "0-0.16",
        traits.STAMPS_CACHE: "0.18-",
        traits.ASKS_ROW_STACK: "0.21-",
        traits.RUNS_NUMBAST: "0-",
    }
