"""--target; and --machine, --driver and --gpu, which stand in for this machine's own."""

from __future__ import annotations

import argparse
import os
import re
from typing import Any, Callable

from .. import _backends
from .._core.host import Host, clean
from .._cuda.discovery import declared
from .._cuda.discovery.gpus import DECLARED
from .._install.installers import typed
from .._runtime.target import installed, locate
from .._runtime.watchlist import ONLY, TARGETS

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
    names, about = [row.name for row in TARGETS], "look only at this target: %(choices)s"
    parser.add_argument("--target", type=_plain, choices=names, metavar="NAME", help=about)


def _plain(name: str) -> str:
    return clean(name).lower().replace("_", "-")


def _read(options: argparse.Namespace, name: str) -> list[Any]:
    try:
        return [item for text in getattr(options, name) for item in _OPTIONS[name][0](text)]
    except ValueError as error:
        raise options.error(f"argument --{name}: {error}") from None


def declare(options: argparse.Namespace) -> bool:
    """Have this process and its children go by the options. Tells if a machine is declared."""
    is_declared = any(getattr(options, name) for name in _OPTIONS)
    if options.target:
        _keep_to_target(options, is_declared)
    if not is_declared:
        return False
    drivers = [*_read(options, "driver"), *(driver for _, driver in _read(options, "machine"))]
    os.environ[DECLARED] = declared.encode(drivers, gpus(options))
    os.environ[_backends.SETTING] = "cuda"
    return True


def _keep_to_target(options: argparse.Namespace, is_declared: bool) -> None:
    row = next(row for row in TARGETS if row.name == options.target)
    if is_declared and row.backend != "cuda":
        options.error("--machine, --driver and --gpu are for the CUDA targets")
    host = Host.current()
    in_use = next((t for t in installed(host, row.backend) if t.module == row.module), None)
    if in_use is None or not locate(row, host):
        options.error(f"{row.name} is not installed in this environment")
    elif in_use.name != row.name:
        options.error(f"{in_use.label} takes the place of the {row.name} target here")
    os.environ.update({ONLY: row.name, _backends.SETTING: row.backend})


def gpus(options: argparse.Namespace) -> list[Any]:
    """The GPUs that --gpu and --machine declare."""
    return [*_read(options, "gpu"), *(gpu for gpu, _ in _read(options, "machine"))]


def _flags(options: argparse.Namespace) -> list[str]:
    texts = ((name, text) for name in _OPTIONS for text in getattr(options, name))
    flags = [word for name, text in texts for word in (f"--{name}", " ".join(text.split()))]
    return ["--target", options.target, *flags] if options.target else flags


def with_flags(options: argparse.Namespace, text: str) -> str:
    """The text, in which each of our commands is for the declared machine too."""

    def repeat(match: re.Match[str]) -> str:
        return "numba-bootstrap " + typed(Host.current(), [match[1], *_flags(options)])

    return re.sub(r"numba-bootstrap (doctor|fix|selftest)\b", repeat, text)
