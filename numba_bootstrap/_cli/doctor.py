"""`doctor`: what is installed, what is wrong, and the fix."""

import argparse
import json

from .._core.host import Host
from .._doctor import examine
from . import add_timeout, machine, render
from .terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="write one JSON document")
    form.add_argument("--markdown", action="store_true", help="for a bug report; masks your home")
    parser.add_argument("--verbose", "-v", action="store_true", help="show every path and toolkit")
    parser.add_argument("--require-gpu", action="store_true", help="fail unless kernels can launch")
    parser.add_argument(
        "--strict", action="store_true", help="fail where an unsupported workaround is in use"
    )
    machine.add_options(parser)
    add_timeout(parser, 30, "the driver, and for Numba")


def run(options: argparse.Namespace) -> int:
    machine.declare(options)
    report = examine.examine(options.timeout)
    unmet = ""
    if options.require_gpu and not report.usable:
        unmet = "Failed: --require-gpu needs a GPU on which kernels can launch."
    elif options.strict and report.is_unsupported:
        unmet = "Failed: --strict allows no unsupported workaround."
    if options.json:
        print(json.dumps(report.to_dict(), indent=2))
    elif options.markdown:
        say(machine.with_flags(options, render.markdown(report, Host.current(), unmet)))
    else:
        say(machine.with_flags(options, render.screen(report, options.verbose, unmet)))
    return 0 if report.ok and not unmet else 1
