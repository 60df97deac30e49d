"""--machine, --driver and --gpu, which stand in for this machine's own."""

from __future__ import annotations

import argparse
import os
import re
from typing import Any, Callable

from .. import _backends

_EXAMPLES = {
    "machine": "GPU@DRIVER, as in T4@535",
    "driver": "535, 535.104.05 or 12.2",
    "gpu": "7.5, sm_75, T4 or 'Tesla T4'",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add them. Each takes a list, and may be given again."""
    for name, example in _EXAMPLES.items():
        about = f"go by this in place of the real one: {example}; a list for several"
        parser.add_argument(
            f"--{name}", type=_checker(name), action="append", default=[], help=about
        )


def _read(name: str, texts: list[str]) -> list[Any]:
    from .._cuda.discovery import declared

    readers: dict[str, Callable[[str], list[Any]]]
    readers = {"machine": declared.machines, "driver": declared.drivers, "gpu": declared.gpus}
    return [item for text in texts for item in readers[name](text)]


def _checker(name: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        try:
            _read(name, [text])
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        return text

    return check


def declare(options: argparse.Namespace) -> bool:
    """Have this process and its children go by the options. Gives whether there were any."""
    if not _flags(options):
        return False
    from .._cuda.discovery import declared
    from .._cuda.discovery.gpus import DECLARED

    drivers = [*_read("driver", options.driver), *(d for _, d in _read("machine", options.machine))]
    os.environ[DECLARED] = declared.encode(drivers, gpus(options))
    os.environ[_backends.SETTING] = "cuda"
    return True


def gpus(options: argparse.Namespace) -> list[Any]:
    """Every declared GPU."""
    return [*_read("gpu", options.gpu), *(gpu for gpu, _ in _read("machine", options.machine))]


def _flags(options: argparse.Namespace) -> list[str]:
    texts = ((name, text) for name in _EXAMPLES for text in getattr(options, name))
    return [word for name, text in texts for word in (f"--{name}", " ".join(text.split()))]


def with_flags(options: argparse.Namespace, text: str) -> str:
    """The text, in which each of our commands is for the declared machine too."""
    from .._core.host import Host
    from .._install.installers import typed

    def repeat(match: re.Match[str]) -> str:
        return "numba-bootstrap " + typed(Host.current(), [match[1], *_flags(options)])

    return re.sub(r"numba-bootstrap (doctor|fix|selftest)\b", repeat, text)
