"""--driver and --gpu, which stand in for this machine's own."""

from __future__ import annotations

import argparse
import os
from typing import Any, Callable

from .. import _backends


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add both. Each takes a list, and may be given again."""

    def reader(name: str) -> Callable[[str], Any]:
        def read(text: str) -> Any:
            from .._cuda.discovery import declared

            try:
                return declared.drivers(text) if name == "driver" else declared.gpus(text)
            except ValueError as error:
                raise argparse.ArgumentTypeError(str(error)) from None

        return read

    examples = {"driver": "535, 535.104.05 or 12.2", "gpu": "7.5, sm_75, T4 or 'Tesla T4'"}
    for name, example in examples.items():
        about = f"go by this in place of the real one: {example}; a list for several"
        parser.add_argument(f"--{name}", type=reader(name), action="extend", default=[], help=about)


def declare(options: argparse.Namespace) -> bool:
    """Have this process and its children go by the options. Gives whether there were any."""
    if not options.driver and not options.gpu:
        return False
    from .._cuda.discovery import declared

    os.environ[declared.VARIABLE] = declared.encode(options.driver, options.gpu)
    os.environ[_backends.SETTING] = "cuda"
    return True
