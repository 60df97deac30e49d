"""Installed packages and their versions, from file names alone: nothing is imported."""

from __future__ import annotations

import os

from .files import read_text
from .host import Host
from .listings import listdir
from .value import NamedTuple
from .versions import Version, numbers

# How the names of the packages begin that decide whether a kernel runs.
_DECIDING = (
    "numba", "llvmlite", "numpy", "torch", "triton", "nemo", "nvidia", "cuda", "rocm", "hip",
)  # fmt: skip


class Package(NamedTuple):
    """An installed distribution, and the folder that holds its metadata."""

    version: str
    metadata: str


def in_folder(folder: str, starts: tuple[str, ...] = ("",)) -> dict[str, Package]:
    """The distributions in one folder of Python's path, by their normalised names.

    An environment has hundreds, so `starts` can say how the wanted ones begin.
    """
    found: dict[str, Package] = {}
    for entry in [name for name in listdir(folder) if name.lower().startswith(starts)]:
        if entry.endswith((".dist-info", ".egg-info")) and "-" in entry[:-9].rstrip("."):
            name, version = entry.rpartition(".")[0].split("-")[:2]
            key = name.lower().replace("_", "-").replace(".", "-")
            if key not in found or numbers(version) > numbers(found[key].version):
                found[key] = Package(version, os.path.join(folder, entry))
    return found


def installed(host: Host, starts: tuple[str, ...] = ("",)) -> dict[str, Package]:
    """Every such distribution that Python can import. The first on the path wins."""
    found: dict[str, Package] = {}
    for folder in reversed(host.path):
        found.update(in_folder(folder, starts))
    return found


def in_conda(prefix: str) -> dict[str, str]:
    """The versions of a conda environment's packages; none where it is no such thing."""
    entries = (name.rsplit("-", 2) for name in listdir(os.path.join(prefix, "conda-meta")))
    return {entry[0]: entry[1] for entry in entries if len(entry) == 3}


def deciding(host: Host) -> dict[str, str]:
    """The versions of the packages that decide whether a kernel runs, conda's too."""
    versions = {name: package.version for name, package in installed(host).items()}
    everything = {**in_conda(host.prefix), **versions}
    return {name: everything[name] for name in sorted(everything) if name.startswith(_DECIDING)}


def torch_build(host: Host, platform: str) -> Version:
    """The version of "cuda" or "hip" that torch was built for, if it was."""
    for line in read_text(host.locate("torch/version.py")).splitlines():
        name, _, value = line.partition("=")
        if name.partition(":")[0].rstrip() == platform:
            return numbers(value)[:2]
    return ()
