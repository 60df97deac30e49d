"""Packages whose versions disagree, files that hide one, and a Python that takes no install."""

from __future__ import annotations

import re
import sys
from typing import Iterator

from .. import _backends
from .._core.files import read_text
from .._core.standard import standard_modules
from .._faults import Finding, Install, Level, Results
from .._faults.packages import MANAGED_PYTHON, NUMPY_SKEW
from .._install import shadows
from .._install.installers import is_system_managed, with_command
from .._install.requirements import numpy_bound
from .._runtime.backend import Context

with standard_modules():
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.utils import canonicalize_name


# What Numba 0.53 could not know: NumPy 1.24 dropped `np.long`, and setuptools `pkg_resources`.
_UNDECLARED = {"numba<0.54": ("numpy<1.24", "setuptools<81")}


def _holds(context: Context, requirement: Requirement) -> bool:
    version = context.version(canonicalize_name(requirement.name))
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
        bound = numpy_bound(context.error)
        if ">" in bound:  # on its own, this would bring the newest NumPy
            ceilings = re.findall(r"(?im)^numpy[^<\n]*(<=?[0-9.]+)", "\n".join(lines))
            bound = ",".join([bound, *ceilings])
        lines += filter(None, [bound])
        for numba, needs in _UNDECLARED.items():
            lines += needs if _holds(context, Requirement(numba)) else ()
    for line in lines:
        try:
            yield Requirement(line.strip())
        except InvalidRequirement:
            continue  # a line of the description that happens to start with the name


def _skews(context: Context, distribution: str) -> Iterator[tuple[Requirement, Finding]]:
    """Each requirement of a target's that is not met, as a fault."""
    unmet = [need for need in _needs(context, distribution) if not _holds(context, need)]
    for name, requirement in {
        canonicalize_name(need.name): need for need in reversed(unmet)
    }.items():
        text = f"{distribution} {context.version(distribution)} needs {requirement}"
        text += f"; found {context.version(name) or 'none'}."
        spec, fix = (
            (f"{name}{requirement.specifier}",),
            f"install a {distribution} that supports it",
        )
        finding = NUMPY_SKEW.seen(text, fix=fix, install=Install(spec, spec))
        yield requirement, with_command(context.host, finding)


def _as_note(finding: Finding) -> Finding:
    return NUMPY_SKEW.seen(finding.text, level=Level.NOTE)


def predict(context: Context) -> Iterator[Finding]:
    """Without a trial: files that hide a package, and the versions that Numba refuses."""
    has_loaded = hasattr(sys.modules.get("numba"), "jit")
    yield from shadows.in_this_process(context.host, context.report.imports)
    for requirement, finding in _skews(context, "numba"):
        found = context.version(canonicalize_name(requirement.name))
        lower = [bound for bound in requirement.specifier if bound.operator.startswith(">")]
        is_too_old = bool(found) and not all(bound.contains(found, True) for bound in lower)
        # A package with no record may be there all the same, and a newer llvmlite often works.
        is_refused = is_too_old or (found and canonicalize_name(requirement.name) == "numpy")
        yield finding if is_refused and not has_loaded else _as_note(finding)


def check(context: Context) -> Iterator[Finding]:
    """Version skew, from the packages' own metadata and from Numba's own complaint."""
    host = context.host
    suspects = _backends.distributions() if context.error else ["numba"]
    for distribution in filter(context.version, suspects):
        for _, finding in _skews(context, distribution):
            yield finding if context.error else _as_note(finding)
    on_path = list(shadows.find(host.path))
    yield from (f if context.error else f.as_warning(Results.RIGHT_OR_ERROR) for f in on_path)
    # No trial meets these, so they explain none of its errors.
    names = sorted({*context.imports, *context.report.imports} - {"numba_bootstrap"})
    for finding in shadows.in_current_folder(host, names):
        yield finding.as_warning(Results.RIGHT_OR_ERROR)
    if is_system_managed(host):
        yield MANAGED_PYTHON.seen(found=host.executable)
