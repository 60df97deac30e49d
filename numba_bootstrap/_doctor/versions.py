"""Packages whose versions disagree, and a Python that cannot be installed into."""

from __future__ import annotations

import re
from typing import Iterator

from packaging.requirements import InvalidRequirement, Requirement

from .._core.files import read_text
from .._core.findings import Finding, Install
from .._core.installers import is_system_managed, with_install
from .context import Context

VENV_ADVICE = "make a virtual environment (`python3 -m venv .venv`), and install into that"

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
    unmet = (
        [r for r in _numba_needs(context) if not _holds(context, r)]
        if context.version("numba")
        else []
    )
    for name, requirement in {r.name.lower(): r for r in reversed(unmet)}.items():
        found = context.version(name) or "none"
        text = f"Numba {context.version('numba')} needs {requirement}; found {found}."
        level = "fault" if context.error else "note"
        finding = Finding(level, "version-skew", text, fix="install a Numba that supports it")
        spec = (f"{name}{requirement.specifier}",)
        yield with_install(host, finding, Install(spec, spec) if context.error else None)

    core = re.search(
        r"cuda.core ([0-9]+\.[0-9]+)\S* requires cuda.bindings *(>= *[0-9.]*[0-9])", context.error
    )
    if core:
        text = f"cuda-core {context.version('cuda-core')} needs cuda-bindings {core[2]}; "
        text += f"found {context.version('cuda-bindings')}. `pip check` does not see this."
        spec = (f"cuda-core<{core[1]}",)  # torch may hold the bindings where they are
        yield with_install(host, Finding("fault", "version-skew", text), Install(spec, spec))

    if is_system_managed(host):
        text = "This is the system's Python: pip refuses it with `externally-managed-environment`."
        yield Finding("note", "managed-python", text, host.executable, VENV_ADVICE)
    if context.version("numba-cuda-mlir"):
        text = f"numba-cuda-mlir {context.version('numba-cuda-mlir')} is installed. "
        yield Finding("note", "mlir", text + "It leaves numba.cuda alone, and is not patched.")
