"""Every installed distribution, by its normalised name. `packaging` makes this slow to load."""

from __future__ import annotations

from typing import NamedTuple

from .._core.host import Host
from .._core.packages import in_conda, records
from .._core.standard import standard_modules

with standard_modules():
    from packaging.utils import canonicalize_name

# How the names of the packages begin that decide whether a kernel runs.
_DECIDING = (
    "numba", "llvmlite", "numpy", "torch", "triton", "nemo", "nvidia", "cuda", "rocm", "hip",
)  # fmt: skip


class Package(NamedTuple):
    """An installed distribution, and the folder that holds its metadata."""

    version: str
    metadata: str


def installed(host: Host) -> dict[str, Package]:
    """Every distribution that Python can import. The first on the path wins."""
    found = (record for folder in reversed(host.path) for record in records(folder))
    return {canonicalize_name(name): Package(*rest) for name, *rest in found}


def versions(host: Host) -> dict[str, str]:
    return {name: package.version for name, package in installed(host).items()}


def deciding(host: Host) -> dict[str, str]:
    """The versions of the packages that decide whether a kernel runs, conda's too."""
    everything = {**in_conda(host.prefix), **versions(host)}
    return {name: everything[name] for name in sorted(everything) if name.startswith(_DECIDING)}
