"""Files of the user's that hide a package which a GPU target needs."""

import os
import sys
from importlib.machinery import PathFinder
from typing import Iterable, Iterator, Sequence

from .._core.host import Host
from .._faults import Finding
from .._faults.packages import HIDDEN_PACKAGE

# Each package, and something that only the real one holds.
_MARKS = {"numba": "core", "numpy": "lib", "llvmlite": "binding", "cuda": "bindings"}


def in_this_process(host: Host, names: Iterable[str] = _MARKS) -> Iterator[Finding]:
    """As `find`, on `sys.path`. Unlike the host's path, that has the current directory."""
    return find([host.absolute(entry) for entry in sys.path if isinstance(entry, str)], names)


def in_current_folder(host: Host, names: Iterable[str]) -> Iterator[Finding]:
    """Each of these modules that a script in the current folder would take from there."""
    if not host.cwd or host.cwd in host.path:
        return
    for name in (name for name in names if name.isidentifier()):
        spec = PathFinder.find_spec(name, [host.cwd])  # which runs nothing
        if spec and spec.origin:
            mine = os.path.dirname(spec.origin) if spec.submodule_search_locations else spec.origin
            yield _hiding(mine, name)


def _hiding(path: str, name: str) -> Finding:
    return HIDDEN_PACKAGE.seen(f"{path} hides the package `{name}`.", fix=f"rename {path}")


def find(path: Sequence[str], names: Iterable[str] = _MARKS) -> Iterator[Finding]:
    """Each file in these folders of Python's path that hides one of these packages."""
    for name in names:
        mark = _MARKS[name]
        real = [f for f in path if os.path.isdir(os.path.join(f, name, mark))]
        if not real:
            continue
        # A package without an __init__.py, as `cuda` is, gives way even to a file after it.
        regular = os.path.isfile(os.path.join(real[0], name, "__init__.py"))
        for folder in path[: path.index(real[0])] if regular else path:
            for file in (
                os.path.join(folder, f"{name}.py"),
                os.path.join(folder, name, "__init__.py"),
            ):
                if os.path.isfile(file) and not os.path.isdir(os.path.join(folder, name, mark)):
                    mine = file if file.endswith(f"{name}.py") else os.path.dirname(file)
                    yield _hiding(mine, name)
