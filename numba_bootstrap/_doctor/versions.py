"""Packages whose versions disagree, files that hide one, and a Python that takes no install."""

import re
from typing import Iterator

from packaging.requirements import InvalidRequirement, Requirement

from .._core import shadows
from .._core.files import read_text
from .._core.findings import Fault, Finding, Install, Level, Mender
from .._core.installers import is_system_managed, spelled
from .._runtime.backend import Context


def _numpy_bound(error: str) -> str:
    """The requirement that Numba's complaint amounts to."""
    limit = re.search(r"needs NumPy ([0-9]+)\.([0-9]+) or less", error)
    return f"numpy<{limit[1]}.{int(limit[2]) + 1}" if limit else ""


NUMPY_SKEW = Fault("version-skew", mender=Mender.FIX,
    tells=lambda line: _numpy_bound(line) and f'pip install "{_numpy_bound(line)}"',
    cause="NumPy or llvmlite is not of a version that this Numba supports.",
    cure="install a Numba that supports it",
    errors=("Numba needs NumPy ... or ", "Numba requires at least version ... of llvmlite",
            "initialization of _internal failed without raising an exception"))  # fmt: skip
MANAGED_PYTHON = Fault("managed-python", level=Level.NOTE,
    cause="This is the system's Python: pip refuses it with `externally-managed-environment`.",
    cure="make a virtual environment (`python3 -m venv .venv`), and install into that",
    errors=("externally-managed-environment",))  # fmt: skip

_TARGETS = ("numba", "numba-cuda", "numba-cuda-mlir")
# What Numba 0.53 could not know: NumPy 1.24 dropped `np.long`, and setuptools `pkg_resources`.
_UNDECLARED = {"numba<0.54": ("numpy<1.24", "setuptools<81")}


def _name(requirement: Requirement) -> str:
    return requirement.name.lower().replace("_", "-").replace(".", "-")


def _holds(context: Context, requirement: Requirement) -> bool:
    version = context.version(_name(requirement))
    return bool(version) and requirement.specifier.contains(version, prereleases=True)


def _needs(context: Context, distribution: str) -> Iterator[Requirement]:
    """What a target's distribution asks of the packages that it is built on."""
    folder = context.packages[distribution].metadata
    metadata = read_text(folder, "METADATA") or read_text(folder, "requires.txt")
    names = (
        "numpy|llvmlite" if distribution == "numba" else "cuda.bindings|cuda.core|cuda.pathfinder"
    )
    lines = re.findall(rf"(?im)^(?:Requires-Dist: *)?((?:{names})\b[^;\n]*)$", metadata)
    if distribution == "numba":
        # A build can be stricter than its metadata, and then says so.
        lines += filter(None, [_numpy_bound(context.error)])
        for numba, needs in _UNDECLARED.items():
            lines += needs if _holds(context, Requirement(numba)) else ()
    for line in lines:
        try:
            yield Requirement(line.strip())
        except InvalidRequirement:
            continue  # a line of the description that happens to start with the name


def check(context: Context) -> Iterator[Finding]:
    """Version skew, from the packages' own metadata and from Numba's own complaint."""
    host = context.host
    for distribution in filter(context.version, _TARGETS if context.error else _TARGETS[:1]):
        unmet = [need for need in _needs(context, distribution) if not _holds(context, need)]
        for name, requirement in {_name(need): need for need in reversed(unmet)}.items():
            found = context.version(name) or "none"
            text = f"{distribution} {context.version(distribution)} needs {requirement}"
            text += f"; found {found}."
            if context.error:
                spec = (f"{name}{requirement.specifier}",)
                fix = f"install a {distribution} that supports it"
                yield spelled(host, NUMPY_SKEW.seen(text, fix=fix, install=Install(spec, spec)))
            else:
                yield NUMPY_SKEW.seen(text, level=Level.NOTE)
    # A script that is run from here would meet the files of the current directory first.
    for finding in shadows.find([host.cwd, *(f for f in host.path if f != host.cwd)]):
        yield finding if context.error else finding._replace(level=Level.WARNING)
    if is_system_managed(host):
        yield MANAGED_PYTHON.seen(found=host.executable)
