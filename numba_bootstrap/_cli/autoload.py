"""`enable` and `disable`: the import for every program of this environment, by a .pth file."""

from __future__ import annotations

import argparse
import contextlib
import os
import site
import sys
import sysconfig

from . import AddParser
from .terminal import say

_NAME = "numba_bootstrap_autoload.pth"

# One line that stands alone, since it runs at every start and may outlive the package. It adds a
# finder that finds nothing, but makes our import when Numba or Numbast's parser is first sought.
_CONTENT = (
    "# numba-bootstrap autoload, format 1. `numba-bootstrap disable` removes this file.\n"
    "import sys; sys.meta_path.insert(0, type('NumbaBootstrapAutoload', (), {'find_spec': "
    "lambda self, name, path=None, target=None: name in ('numba', 'ast_canopy') "
    "and __import__('importlib.util').util.find_spec('numba_bootstrap') "
    "and __import__('numba_bootstrap') and None or None})())\n"
)


def register(add_parser: AddParser) -> None:
    """Add both commands."""
    about = "make the import for every program of this environment, when it imports Numba"
    add_parser("enable", help=about).set_defaults(command=enable)
    add_parser("disable", help="undo enable").set_defaults(command=disable)


def _paths() -> list[str]:
    """The environment's own site-packages; the user's too, outside any virtual environment."""
    own = sys.prefix != sys.base_prefix or os.path.isdir(os.path.join(sys.prefix, "conda-meta"))
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE and not own else []
    return [os.path.join(folder, _NAME) for folder in (sysconfig.get_path("purelib"), *user)]


def enable(options: argparse.Namespace) -> int:
    """Write the file, all at once: other processes may be starting."""
    for path in _paths():
        draft = f"{path}.{os.getpid()}.tmp"
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(draft, "w", encoding="ascii") as file:
                file.write(_CONTENT)
            os.replace(draft, path)
        except OSError as error:
            failure = error
            with contextlib.suppress(OSError):
                os.unlink(draft)
        else:
            say(f"Autoload is on: {path}")
            return 0
    print(
        f"Cannot write to this environment: {failure}. Use `numba-bootstrap run`.", file=sys.stderr
    )
    return 1


def disable(options: argparse.Namespace) -> int:
    """Remove the file."""
    for path in filter(os.path.lexists, _paths()):
        try:
            os.unlink(path)
        except OSError as error:
            print(f"Cannot turn autoload off: {error}", file=sys.stderr)
            return 1
    say("Autoload is off.")
    return 0
