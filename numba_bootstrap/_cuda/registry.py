"""CUDA's table of repairs, and its checks. A file is loaded only where its row applies."""

from .discovery import traits

# When a file's repairs are applied.
START = "start"  # before any target loads, by `_backends.py`
ALWAYS = "always"  # as a target loads, even for the simulator
GPU = "gpu"  # as a target loads, except for the simulator
WINDOWS = "windows"  # likewise, on Windows alone
NEW_PYTHON = "new Python"  # likewise, from Python 3.14

# Each file in `repairs`, when it applies, and a trait without which a target need not load it.
# Of two repairs that wrap one function, the later is called first.
REPAIRS = {
    "redirector": (START, None),
    "windows_binding": (START, None),
    "binding_module": (ALWAYS, traits.HAS_CTYPES),
    "numpy_names": (ALWAYS, traits.OVERLOADS_NUMPY),
    "moved_types": (ALWAYS, traits.SEEKS_OLD_TYPES),
    "bool_type": (ALWAYS, traits.IMPORTS_BOOL),
    "runtime_version": (ALWAYS, None),
    "old_settings": (GPU, None),
    "driver_library": (GPU, None),
    "library_search": (GPU, None),
    "architectures": (GPU, None),
    "cpp_architecture": (GPU, traits.WRAPS_NVRTC),
    "cpp_headers": (GPU, traits.MISSES_CCCL),
    "driver_symbols": (GPU, traits.CALLS_V2_SYMBOLS),
    "assembler": (GPU, traits.LINKS_BY_DRIVER),
    "libdevice_check": (GPU, traits.VERIFIES_LIBDEVICE),
    "device_ids": (GPU, traits.INDEXES_BY_ID),
    "missing_members": (GPU, traits.USES_NUMBAS_PASSES),
    "min_max": (GPU, traits.LACKS_STAR_ARGS),
    "foreign_iterators": (GPU, traits.FILTERS_REGISTRY),
    "annotations": (GPU, None),
    "no_capture": (GPU, traits.WRITES_NOCAPTURE),
    "allocator": (GPU, traits.BORROWS_ALLOCATOR),
    "binding_enums": (GPU, traits.TAKES_BINDING_ENUMS),
    "mixed_bfloat16": (GPU, traits.HAS_BFLOAT16),
    "long_tuples": (NEW_PYTHON, None),
    "complex_division": (NEW_PYTHON, None),
    "host_arrays": (GPU, traits.COPIES_BY_DLPACK),
    "ipc_handles": (GPU, None),
    "jax_arrays": (GPU, traits.TYPES_BY_DLPACK),
    "atomics_check": (GPU, traits.VERIFIES_FIRST),
    "shuffle_mode": (GPU, traits.COMPUTES_SHUFFLE_MODE),
    "debug_tables": (GPU, traits.REPEATS_DEBUG_TABLES),
    "ptx_version": (GPU, None),
    "kernel_cache": (GPU, None),
    "shared_cache": (GPU, traits.STAMPS_CACHE),
    "link_memory": (GPU, traits.LINKS_BY_NVJITLINK),
    "ansi_paths": (WINDOWS, None),
    "grid_barrier": (GPU, None),  # it knows cudadevrt by the name that `ansi_paths` may shorten
    "explanations": (GPU, None),
}
CHECKS = ("wsl", "imports", "builds", "profiler")  # files in `checks`
