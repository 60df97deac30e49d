"""`compare`: what sets a few nodes apart from the many, from their `doctor --json`."""

from __future__ import annotations

import argparse
import glob
import json
import os

from .._core.files import identity
from .._core.text import shown
from .._faults import Level
from .._fleet.differences import find_differences, shared_problems
from .._fleet.nodes import Fleet
from .._report import SCHEMA
from . import as_meant, saved_text
from .terminal import say

_MOST_NAMES = 8
_MOST_GIB = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="one may hold several reports")
    parser.add_argument("--json", action="store_true", help="write one JSON document")


def _read(options: argparse.Namespace) -> tuple[dict[str, dict[str, str]], list[str]]:
    fleet = Fleet()
    # Windows' shells leave a pattern to the program.
    files = [file for name in options.files for file in _matching(name)]
    for file in {identity(as_meant(file)): file for file in files}.values():
        with saved_text(file, _MOST_GIB, options.error) as blocks:
            fleet.read(file, blocks)
    return fleet.nodes, fleet.lacking


def run(options: argparse.Namespace) -> int:
    """The status is 0 only if every node has a report, all are alike, and none has a fault."""
    nodes, lacking = _read(options)
    if not nodes:
        options.error(f"no whole output of `numba-bootstrap doctor --json` is in {_names(lacking)}")
    if len(nodes) + len(lacking) < 2:
        options.error("it takes the reports of two nodes or more")
    differences, shared = find_differences(nodes), shared_problems(nodes)
    apart = {node for groups in differences.values() for _, group in groups[1:] for node in group}
    odd = [node for node in nodes if node in apart]
    is_ok = not (differences or lacking or any(name.startswith(Level.FAULT) for name in shared))
    if options.json:
        document = {"schema": SCHEMA, "ok": is_ok, "nodes": list(nodes), "missing": lacking}
        values = {name: dict(groups) for name, groups in differences.items()}
        print(
            json.dumps(
                {**document, "apart": odd, "differences": values, "shared": shared}, indent=2
            )
        )
        return 0 if is_ok else 1

    for name in lacking:
        say(f"Not compared: {shown(name)} has failed, or has no whole report.")
    others = f"The other {len(nodes)} nodes" if lacking else f"All {len(nodes)} nodes"
    if differences:
        say(f"Of {len(nodes)} nodes, these stand apart: {_names(odd)}")
    elif len(nodes) > 1:
        say(f"{others} are alike.")
    for name, text in shared.items():
        say(f"\n{shown(name)}\n  every node{' with a report' if lacking else ''}: {shown(text)}")
    for name, groups in differences.items():
        say(f"\n{shown(name)}")
        for value, group in groups:
            many = len(group) > len(nodes) / 2
            say(f"  {f'{len(group)} nodes' if many else _names(group)}: {shown(value)}")
    return 0 if is_ok else 1


def _matching(name: str) -> list[str]:
    return [name] if os.path.exists(name) else sorted(glob.glob(name)) or [name]


def _names(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return shown(", ".join(names[:_MOST_NAMES])) + more
