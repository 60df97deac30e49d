"""python -m tests.history writes `_install/published.py` afresh, from the package index."""

import json
import re
import textwrap
import urllib.request

from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename

from .support.cache import REPO

FIRST = {
    "numba": (0, 53), "numba-cuda": (0, 0), "numba-cuda-mlir": (0, 0),
    "numpy": (1, 19), "cuda-bindings": (0, 0), "cuda-core": (0, 0), "cuda-pathfinder": (0, 0),
}  # fmt: skip
PYTHONS = range(8, 16)
HEAD = '''"""The series of the packages that decide whether a kernel runs, as `tests.history` writes them.

A row has the series, the day of its first release, that of its last, and the first and the last
Python 3.N that it has a wheel for. 99 stands for any.
"""

SERIES = {
'''


def wheels(package):
    """The version, the tags, the day and the Pythons of each wheel of a final release."""
    headers = {"Accept": "application/vnd.pypi.simple.v1+json"}
    request = urllib.request.Request(f"https://pypi.org/simple/{package}/", headers=headers)
    with urllib.request.urlopen(request, timeout=60) as page:
        files = [file for file in json.load(page)["files"] if file["filename"].endswith(".whl")]
    for file in files:
        _, version, _, tags = parse_wheel_filename(file["filename"])
        allowed = SpecifierSet(file.get("requires-python") or "")
        pythons = [n for n in (*PYTHONS, 99) if f"3.{n}" in allowed]
        exact = [int(tag.abi[3:].rstrip("tm")) for tag in tags if re.match(r"cp3\d", tag.abi)]
        if not version.is_prerelease and any(t.interpreter[:2] in ("cp", "py") for t in tags):
            yield version, file["upload-time"][:10], exact or pythons


def rows(package):
    series = {}
    for version, day, pythons in wheels(package):
        days, served = series.setdefault(version.release[:2], ({}, set()))
        days[version] = min(day, days.get(version, day))
        served.update(pythons)
    for (major, minor), (days, served) in sorted(series.items()):
        if (major, minor) >= FIRST[package] and served:
            span = f"{min(days.values())} {max(days.values())} {min(served)} {max(served)}"
            yield f"{major}.{minor} {span}"


def source():
    def table(package):
        text = ", ".join(row.replace(" ", "_") for row in rows(package))
        return textwrap.indent(textwrap.fill(text, 88, break_on_hyphens=False), 8 * " ")

    tables = (f'    "{name}": """\n{table(name).replace("_", " ")}""",\n' for name in FIRST)
    return f"{HEAD}{''.join(tables)}}}\n"


if __name__ == "__main__":
    (REPO / "numba_bootstrap/_install/published.py").write_text(source())
