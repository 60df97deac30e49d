"""Which package a file belongs to, and whether its files are as its installer recorded them."""

from __future__ import annotations

import base64
import csv
import hashlib
import os
from typing import Mapping

from .._core import files
from .._core.standard import standard_modules
from .distributions import Package

with standard_modules():
    from packaging.utils import canonicalize_name


def _records(package: Package) -> list[list[str]]:
    """Each file's path, hash and size. Bytecode and scripts are made at the install."""
    rows = csv.reader(files.read_text(package.metadata, "RECORD").splitlines())
    return [row for row in rows if len(row) == 3 and row[1] and not row[0].startswith("..")]


def files_of(package: Package) -> list[str]:
    """The path of each file that its installer has recorded."""
    rows = csv.reader(files.read_text(package.metadata, "RECORD").splitlines())
    site = os.path.dirname(package.metadata)
    return [os.path.normpath(os.path.join(site, row[0])) for row in rows if row]


def owner(installed: Mapping[str, Package], path: str) -> str:
    """The name of the distribution that has this file; empty for ours, and for Python's own."""
    for name, package in installed.items():
        site = os.path.dirname(package.metadata)
        relative = path[len(site) + 1 :].replace(os.sep, "/")
        # Only to save reading every record: numba-cuda has `numba_cuda`, and cuda-core has `cuda`.
        is_likely = name.startswith(canonicalize_name(relative.partition("/")[0]))
        if not files.lies_in(path, site) or not is_likely or name == "numba-bootstrap":
            continue
        if any(row[0] == relative for row in _records(package)):
            return name
    return ""


def find_damage(package: Package) -> str:
    """The first file that is damaged, and how; empty if none is."""
    # Other packagers strip and relink their files after the record is written, and leave some out.
    is_exact = files.read_text(package.metadata, "INSTALLER").strip() in ("pip", "uv", "Poetry")
    for name, digest, _ in _records(package):
        path = os.path.join(os.path.dirname(package.metadata), *name.split("/"))
        is_code = name.endswith((".py", ".so", ".pyd", ".dll")) and "/tests/" not in name
        if not is_code:
            continue
        if not os.path.isfile(path):
            return f"{path} is missing"
        algorithm, _, recorded = digest.partition("=")
        if (is_exact or name.endswith(".py")) and algorithm in hashlib.algorithms_guaranteed:
            found = base64.urlsafe_b64encode(hashlib.new(algorithm, files.read(path)).digest())
            if found.decode().rstrip("=") != recorded:
                return f"{path} is not as it was installed"
    return ""
