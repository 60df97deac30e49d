"""One module for each command. Each has `add_arguments(parser)` and `run(options)`."""

import contextlib
import os
import sys
from argparse import ArgumentParser, ArgumentTypeError
from io import BufferedReader
from typing import Callable, Iterator, cast

from .._core.host import clean
from .._core.text import shown


def seconds(text: str) -> float:
    """Parse an option that is a positive number of seconds."""
    if not 0 < float(text) < 1e6:
        raise ArgumentTypeError(f"{text!r} is not a positive number of seconds")
    return float(text)


def add_timeout(parser: ArgumentParser, default: int, what: str) -> None:
    """Add --timeout, after which a child process counts as hung."""
    about = f"the time limit for {what} (default: {default})"
    parser.add_argument("--timeout", type=seconds, default=default, metavar="SECONDS", help=about)


@contextlib.contextmanager
def saved_text(name: str, most_gib: int, fail: Callable[[str], object]) -> Iterator[Iterator[str]]:
    """Open a file, or stdin for "-", as blocks of text. If that fails, call `fail`."""
    from .._core.saved_text import Unreadable, blocks

    try:
        if name == "-":
            yield (
                blocks(cast(BufferedReader, sys.stdin.buffer), most_gib) if sys.stdin else iter(())
            )
        else:
            with open(as_meant(name), "rb") as file:
                yield blocks(file, most_gib)
    except (OSError, Unreadable) as error:
        fail(shown(f"cannot read {name!r}: {getattr(error, 'strerror', None) or error}"))


def as_meant(name: str) -> str:
    """A file's name, without the quotes that a shell has left on it."""
    return name if os.path.exists(name) else os.path.expanduser(clean(name))
