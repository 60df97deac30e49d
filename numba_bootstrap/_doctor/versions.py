"""Packages whose versions disagree, and a Python that cannot be installed into."""

import re
from typing import Iterator

from packaging.requirements import InvalidRequirement, Requirement

from .._core.files import read_text
from .._core.findings import Fault, Finding, Install, Level, Mender
from .._core.installers import is_system_managed, spelled
from .._runtime.backend import Context

NUMPY_SKEW = Fault("version-skew", mender=Mender.FIX,
    cause="NumPy or llvmlite is not of a version that this Numba supports.",
    cure="install a Numba that supports it",
    errors=("Numba needs NumPy ... or ", "Numba requires at least version ... of llvmlite"),
)  # fmt: skip
MANAGED_PYTHON = Fault("managed-python", level=Level.NOTE,
    cause="This is the system's Python: pip refuses it with `externally-managed-environment`.",
    cure="make a virtual environment (`python3 -m venv .venv`), and install into that",
    errors=("externally-managed-environment",))  # fmt: skip

# What Numba 0.53 could not know: NumPy 1.24 dropped `np.long`, and setuptools `pkg_resources`.
_UNDECLARED = {"numba<0.54": ("numpy<1.24", "setuptools<81")}


def _holds(context: Context, requirement: Requirement) -> bool:
    version = context.version(requirement.name.lower())
    return bool(version) and requirement.specifier.contains(version, prereleases=True)


def _numba_needs(context: Context) -> Iterator[Requirement]:
    folder = context.packages["numba"].metadata
    metadata = read_text(folder, "METADATA") or read_text(folder, "requires.txt")
    lines = re.findall(r"(?im)^(?:Requires-Dist: *)?((?:numpy|llvmlite)\b[^;\n]*)$", metadata)
    # A build can be stricter than its metadata, and then says so.
    limit = re.search(r"needs NumPy ([0-9]+)\.([0-9]+) or less", context.error)
    lines += [f"numpy<{limit[1]}.{int(limit[2]) + 1}"] if limit else []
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
    needs = _numba_needs(context) if context.version("numba") else ()
    unmet = [requirement for requirement in needs if not _holds(context, requirement)]
    for name, requirement in {r.name.lower(): r for r in reversed(unmet)}.items():
        found = context.version(name) or "none"
        text = f"Numba {context.version('numba')} needs {requirement}; found {found}."
        if context.error:
            spec = (f"{name}{requirement.specifier}",)
            yield spelled(host, NUMPY_SKEW.seen(text, install=Install(spec, spec)))
        else:
            yield NUMPY_SKEW.seen(text, level=Level.NOTE)
    if is_system_managed(host):
        yield MANAGED_PYTHON.seen(found=host.executable)
