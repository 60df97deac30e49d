"""ROCm's table of repairs, and its checks. A file is loaded only where its row applies."""

from .target import COMPILES_WITH_HLC

# Each file in `repairs`, and the trait of the targets that need it.
REPAIRS = {"roc_toolchain": COMPILES_WITH_HLC, "rocmlite": COMPILES_WITH_HLC}
CHECKS = ("hip_versions",)  # files in `checks`
