"""Text from the user's machine, made safe to show."""

import re

# Those that a terminal acts on, less the tab and the line feed; and those that reorder a line.
CONTROL_CODES = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\udc80-\udc9f]"


def harmless(text: str) -> str:
    """The text with each control code spelled out, as in `\\x1b`."""
    return re.sub(CONTROL_CODES, lambda code: code[0].encode("unicode_escape").decode(), text)


def shown(text: str) -> str:
    """Text from a file, in which no control code is left to act on the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
