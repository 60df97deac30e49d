"""One module for each command. `register` adds its parser, whose `command` runs it."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import Callable

AddParser = Callable[..., ArgumentParser]


def add_timeout(parser: ArgumentParser, default: int, what: str) -> None:
    """Add --timeout, after which a child process counts as hung."""

    def seconds(text: str) -> float:
        if not 0 < float(text) < 1e6:
            raise ArgumentTypeError(f"{text!r} is not a positive number of seconds")
        return float(text)

    about = f"the time limit for {what} (default: {default})"
    parser.add_argument("--timeout", type=seconds, default=default, metavar="SECONDS", help=about)
