"""--machine, --driver and --gpu, which stand in for this machine's own."""

from __future__ import annotations

import argparse
import os
import re
from typing import Any, Callable

from .. import _backends
from .._core.host import Host
from .._cuda.discovery import declared
from .._cuda.discovery.gpus import DECLARED
from .._install.installers import typed

# Each option, what reads its value, and some examples.
_OPTIONS: dict[str, tuple[Callable[[str], list[Any]], str]] = {
    "machine": (declared.machines, "GPU@DRIVER, as in T4@535"),
    "driver": (declared.drivers, "535, 535.104.05 or 12.2"),
    "gpu": (declared.gpus, "7.5, sm_75, T4 or 'Tesla T4'"),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add them. Each takes a list, and may be given again."""
    for name, (_, example) in _OPTIONS.items():
        about = f"go by this in place of the real one: {example}; a list for several"
        parser.add_argument(f"--{name}", action="append", default=[], help=about)


def _read(options: argparse.Namespace, name: str) -> list[Any]:
    try:
        return [item for text in getattr(options, name) for item in _OPTIONS[name][0](text)]
    except ValueError as error:
        raise options.error(f"argument --{name}: {error}") from None


def declare(options: argparse.Namespace) -> bool:
    """Have this process and its children go by the options. Returns whether there were any."""
    if not _flags(options):
        return False
    drivers = [*_read(options, "driver"), *(driver for _, driver in _read(options, "machine"))]
    os.environ[DECLARED] = declared.encode(drivers, gpus(options))
    os.environ[_backends.SETTING] = "cuda"
    return True


def gpus(options: argparse.Namespace) -> list[Any]:
    """The GPUs that --gpu and --machine declare."""
    return [*_read(options, "gpu"), *(gpu for gpu, _ in _read(options, "machine"))]


def _flags(options: argparse.Namespace) -> list[str]:
    texts = ((name, text) for name in _OPTIONS for text in getattr(options, name))
    return [word for name, text in texts for word in (f"--{name}", " ".join(text.split()))]


def with_flags(options: argparse.Namespace, text: str) -> str:
    """The text, in which each of our commands is for the declared machine too."""

    def repeat(match: re.Match[str]) -> str:
        return "numba-bootstrap " + typed(Host.current(), [match[1], *_flags(options)])

    return re.sub(r"numba-bootstrap (doctor|fix|selftest)\b", repeat, text)
