"""What every check is given."""

from __future__ import annotations

from typing import Mapping, NamedTuple

from .._core.host import Host
from .._core.packages import Package


class Context(NamedTuple):
    """The host, its packages, and the error that Numba gave in the probe, if it gave one."""

    host: Host
    packages: Mapping[str, Package]
    error: str = ""

    def version(self, name: str) -> str:
        """A distribution's version; empty where it is not installed."""
        return self.packages[name].version if name in self.packages else ""
