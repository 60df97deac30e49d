"""Every kind of fault, gathered from the modules that declare them."""

from __future__ import annotations

import os
import pkgutil
from importlib import import_module
from typing import Iterator

from .._core.findings import Fault

_DECLARING = ("_cuda", "_rocm", "_neighbours", "_doctor", "_core")


def faults() -> list[Fault]:
    """Each kind once."""
    values = (value for name in _modules() for value in vars(import_module(name)).values())
    return list(dict.fromkeys(value for value in values if isinstance(value, Fault)))


def _modules() -> Iterator[str]:
    root = os.path.dirname(os.path.dirname(__file__))
    for folder in _DECLARING:
        found = pkgutil.walk_packages([os.path.join(root, folder)], f"numba_bootstrap.{folder}.")
        yield from (module.name for module in found)
