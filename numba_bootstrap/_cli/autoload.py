"""`enable` and `disable`: the import for every program of this environment."""

from __future__ import annotations

import os
import re
import site
import sys
import sysconfig
import textwrap

from .._core import atomic
from .._core.files import expand, read_text
from .._runtime.autoload import AUTOLOAD_SOURCE
from .terminal import say

_NAME = "numba_bootstrap_autoload"
_FORMAT = 4
_HEAD = (
    f"# numba-bootstrap autoload, format {_FORMAT}. `numba-bootstrap disable` removes this file.\n"
)
# Each stands alone, since it runs at every start and may outlive the package.
_PTH = {".pth": f"{_HEAD}import sys; exec({AUTOLOAD_SOURCE!r}, {{}})\n"}
_START = {
    ".py": f"{_HEAD}def start():\n{textwrap.indent(AUTOLOAD_SOURCE, '    ')}",
    ".start": f"{_HEAD}{_NAME}:start\n",
}
_FILES = _START if sys.version_info >= (3, 15) else _PTH  # PEP 829 retires code in .pth files


def _stems() -> list[str]:
    """The environment's own site-packages; the user's too, outside any virtual environment."""
    own = sys.prefix != sys.base_prefix or os.path.isdir(os.path.join(sys.prefix, "conda-meta"))
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE and not own else []
    return [os.path.join(folder, _NAME) for folder in (sysconfig.get_path("purelib"), *user)]


def _write(stem: str) -> str:
    """Write the files, for every user of the environment, and name the one that Python runs."""
    for ending, content in _FILES.items():
        atomic.write(stem + ending, content, mode=0o644)
    if ending != ".pth" and os.path.lexists(f"{stem}.pth"):
        os.unlink(f"{stem}.pth")
    return stem + ending


def enable() -> int:
    """Switch autoload on, in the first folder that allows it."""
    for stem in _stems():
        try:
            written = _write(stem)
        except OSError as error:
            failure = error
        else:
            say(f"Autoload is on: {written}")
            return 0
    say(f"Cannot write to this environment: {failure}. Use `numba-bootstrap run`.", sys.stderr)
    return 1


def renew() -> None:
    """Replace each file of an earlier format. Those can hang a program, or miss a repair."""
    for stem in _stems():
        text = read_text(f"{stem}.pth") + read_text(f"{stem}.start")
        found = re.search("autoload, format ([0-9]+)", text)
        if not found or int(found[1]) >= _FORMAT:
            continue
        old = f"The autoload file in {os.path.dirname(stem)} was of the outdated format {found[1]}"
        try:
            _write(stem)
        except OSError as error:
            advice = "Whoever owns this environment should run `numba-bootstrap enable`."
            say(f"{old}, and cannot be replaced: {error.strerror}. {advice}", sys.stderr)
        else:
            say(f"{old}, and has been replaced.", sys.stderr)


def disable() -> int:
    """Remove the files, of any format."""
    for stem in _stems():
        paths = [stem + ending for ending in (".start", ".pth", ".py")]
        for path in filter(
            os.path.lexists, [*paths, *expand(os.path.dirname(stem), f"__pycache__/{_NAME}.*")]
        ):
            try:
                os.unlink(path)
            except OSError as error:
                say(f"Cannot turn autoload off: {error}", sys.stderr)
                return 1
    say("Autoload is off.")
    return 0
