"""What PyInstaller must put into an application, so that the import works there too."""

from __future__ import annotations

import os

from ..._core.host import Host
from ..._doctor import status
from ..._install import distributions
from ..._runtime.backend import DriverProbe

_VERSIONS_READ = ("numba", "nvidia-", "cuda-", "llvmlite")


def get_hook_dirs() -> list[str]:
    """Where the hook is. PyInstaller finds this function by an entry point."""
    return [os.path.dirname(__file__)]


def files() -> list[tuple[str, str]]:
    """The toolkit's files from wheels, and the records of versions; each with its folder there."""
    host = Host.current()
    libraries = status.describe(None, host, DriverProbe()).installed
    paths = [p.path for p in libraries if p.origin == "pip" and p.kind not in ("cublas", "headers")]
    paths += [
        os.path.join(package.metadata, "METADATA")
        for name, package in distributions.installed(host).items()
        if name.startswith(_VERSIONS_READ)
    ]
    return [
        (path, os.path.relpath(os.path.dirname(path), folder))
        for path in filter(os.path.isfile, paths)
        for folder in sorted((f for f in host.path if path.startswith(f + os.sep)), key=len)[-1:]
    ]
