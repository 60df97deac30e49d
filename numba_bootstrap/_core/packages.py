"""The versions of installed packages, from their files alone: nothing is imported.

On Windows this module is on the import path.
"""

from __future__ import annotations

import os

from .files import read_text
from .host import Host
from .listings import listdir
from .versions import Version, numbers


def records(folder: str, starts: tuple[str, ...] = ("",)) -> list[tuple[str, str, str]]:
    """Each distribution in a folder: its name as spelled there, its version and its metadata.

    The newest comes last. An environment has hundreds, so `starts` can say how the names begin.
    """
    found = []
    for entry in [name for name in listdir(folder) if name.lower().startswith(starts)]:
        if entry.endswith((".dist-info", ".egg-info")) and "-" in entry[:-9].rstrip("."):
            name, version = entry.rpartition(".")[0].split("-")[:2]
            found.append((name, version, os.path.join(folder, entry)))
    return sorted(found, key=lambda record: numbers(record[1]))


def versions(path: tuple[str, ...], *names: str) -> dict[str, str]:
    """The versions of those of these distributions that are installed. The first folder wins."""
    wanted = {name.replace("-", "_") + "-": name for name in names}  # as wheels spell them
    found = (record for folder in reversed(path) for record in records(folder, tuple(wanted)))
    return {wanted[f"{name.lower()}-"]: version for name, version, _ in found}


def in_conda(prefix: str) -> dict[str, str]:
    """The versions of a conda environment's packages; none where it is no such thing."""
    entries = (name.rsplit("-", 2) for name in listdir(os.path.join(prefix, "conda-meta")))
    return {entry[0]: entry[1] for entry in entries if len(entry) == 3}


def torch_build(host: Host, platform: str) -> Version:
    """The version of a platform that torch was built for, by its name in torch/version.py."""
    for line in read_text(host.locate("torch/version.py")).splitlines():
        name, _, value = line.partition("=")
        if name.partition(":")[0].rstrip() == platform:
            return numbers(value)[:2]
    return ()
