"""Versions as tuples of numbers. An empty one is unknown, and a short one is known in part.

On Windows this module is on the import path, so it does without `re` and `typing`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    Version = tuple[int, ...]
else:
    Version = tuple

_ONLY_DIGITS = b" " * 48 + b"0123456789".ljust(208)


def numbers(text: str) -> Version:
    """The numbers in a version or a name: (12, 4) for "toolkit-12.4"."""
    words = text.encode("ascii", "replace").translate(_ONLY_DIGITS).split()
    return tuple([int(word[:9]) for word in words])


def dotted(version: Version | None, unknown: str = "(version unknown)") -> str:
    """A version as people write it."""
    return ".".join(map(str, version)) if version else unknown
