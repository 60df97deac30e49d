"""Masks the home folder in a text, whatever way leads to it."""

import os
import re

from .._core.files import identity
from .._core.host import Host

_START = re.compile(r"(?<![\w.~/\\])(?:[A-Za-z]:)?[/\\]")
_END = re.compile(r"(?<![/\\])(?![\w-]|\.\w)")  # a name may hold a space, and may end before one
_LONGEST = 300


def masked(host: Host, text: str) -> str:
    """The text with `~` for the home folder.

    The system says which paths lead there: it knows links, `..`, short names and Windows' cases.
    """
    named = [*host.get_paths("HOME"), *host.get_paths("USERPROFILE"), os.path.expanduser("~")]
    named.append(os.path.expanduser(f"~{host.get('USER') or host.get('LOGNAME')}"))
    homes = {identity(home) for home in named if os.path.isabs(home) and len(home) > 3}
    parts, done = [], 0
    for start in (match.start() for match in _START.finditer(text)):
        line = text[start : start + _LONGEST].partition("\n")[0]
        ends = [end.start() for end in _END.finditer(line, 1) if start >= done]
        length = max((end for end in ends if identity(line[:end]) in homes), default=0)
        if length:
            parts += [text[done:start], "~"]
            done = start + length
    text = "".join([*parts, text[done:]])
    # Inside another path, as in a mount or a `file://` address, only the spelling tells.
    for home in sorted({*named, *map(os.path.realpath, named)}, key=len, reverse=True):
        if os.path.isabs(home) and len(home) > 3:
            spelled = r"[/\\]+".join(map(re.escape, re.split(r"[/\\]+", home)))
            text = re.sub(spelled + r"(?![\w-]|\.\w)", "~", text, flags=re.I if host.windows else 0)
    return text
