"""ROCm's table of repairs, and its checks. A file is loaded only where its row applies."""

from .target import COMPILES_WITH_HLC, LACKS_STAR_ARGS, USES_HIP_BINDINGS, WRITES_ARGUMENTS

# Each file in `repairs`, and the trait of the targets that need it.
REPAIRS = {
    "roc_toolchain": COMPILES_WITH_HLC,
    "rocmlite": COMPILES_WITH_HLC,
    "hidden_arguments": WRITES_ARGUMENTS,
    "hip_libraries": USES_HIP_BINDINGS,  # before those that ask the libraries
    "comgr_enums": USES_HIP_BINDINGS,
    "hip_header": USES_HIP_BINDINGS,
    "hip_llvm": USES_HIP_BINDINGS,
    "hip_libclang": USES_HIP_BINDINGS,
    "hip_cache": USES_HIP_BINDINGS,
    "hip_results": USES_HIP_BINDINGS,
    "explanations": USES_HIP_BINDINGS,
    "min_max": LACKS_STAR_ARGS,
}
CHECKS = ("unfit_llvm",)  # files in `checks`
