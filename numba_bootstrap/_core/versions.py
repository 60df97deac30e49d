"""Versions as tuples of numbers. An empty one is unknown, and a short one is known in part."""

from __future__ import annotations

import re
from typing import Tuple

Version = Tuple[int, ...]


def numbers(text: str) -> Version:
    """The numbers in a name, to sort by version: (12, 4) for "cuda-12.4"."""
    return tuple(map(int, re.findall(r"[0-9]{1,9}", text)))


def dotted(version: Version | None, unknown: str = "(version unknown)") -> str:
    """A version as people write it."""
    return ".".join(map(str, version)) if version else unknown
