"""`compare`: what sets a few nodes apart from the many, from their `doctor --json`."""

from __future__ import annotations

import argparse
import glob
import os

from . import AddParser, read_saved
from .terminal import say, shown

_MOST_NAMES = 8


def register(add_parser: AddParser) -> None:
    """Add the command."""
    parser = add_parser("compare", help="show how nodes differ, from their `doctor --json`")
    parser.add_argument("files", nargs="+", metavar="FILE", help="one may hold several reports")
    parser.set_defaults(command=run, error=parser.error)


def run(options: argparse.Namespace) -> int:
    """The status is 0 if all are alike, and 1 if they differ or a file has no report."""
    from .._doctor import compare

    nodes: dict[str, dict[str, str]] = {}
    silent = []
    # Windows' shells leave a pattern to the program.
    for file in (f for name in options.files for f in _matching(name)):
        count = len(nodes)
        for label, report in compare.reports(read_saved(file, options.error)):
            name = str(report.get("host") or label or file)
            while name in nodes:
                name += f" ({label or file})"
            try:
                nodes[name] = compare.facts(report)
            except (LookupError, TypeError, AttributeError) as error:
                options.error(f"{shown(file)} has a damaged report: {shown(repr(error))}")
        if len(nodes) == count:
            silent.append(file)
    lacking = f"no whole output of `numba-bootstrap doctor --json` is in {_names(silent)}"
    if len(nodes) < 2:
        options.error(lacking if silent else "it takes the reports of two nodes or more")

    differences = compare.differences(nodes)
    odd = {node for d in differences for _, group in d.groups[1:] for node in group}
    if silent:
        say(f"Not compared: {lacking}.")
    if differences:
        say(f"Of {len(nodes)} nodes, these stand apart: {_names([n for n in nodes if n in odd])}")
    else:
        say(f"{'The other' if silent else 'All'} {len(nodes)} nodes are alike.")
    for name, groups in differences:
        say(f"\n{shown(name)}")
        for value, group in groups:
            many = len(group) > len(nodes) / 2
            say(f"  {f'{len(group)} nodes' if many else _names(group)}: {shown(value)}")
    return 1 if differences or silent else 0


def _matching(name: str) -> list[str]:
    return [name] if os.path.exists(name) else sorted(glob.glob(name)) or [name]


def _names(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return shown(", ".join(names[:_MOST_NAMES])) + more
