"""AMD's GPUs by name, for compiling without one."""

from __future__ import annotations

import re

from .._core.host import clean

DEFAULT = "gfx906"  # every ROCm and DTK compiles for it
_MAKER = re.compile(r"amd|radeon|instinct|pro|rx|ai|\(tm\)|[\s_-]")
# Each architecture, and a pattern for its products' names, less the maker's words.
_PRODUCTS = {
    "gfx900": "mi25|vega(56|64)",
    "gfx906": "mi[56]0|vii",
    "gfx908": "mi100",
    "gfx90a": "mi2[15]0x?",
    "gfx942": "mi3(00[ax]?|08x|25x)",
    "gfx950": "mi35[05]x",
    "gfx1030": "6(800|900|950)(xt)?|w6800|v620",
    "gfx1100": "7900(xtx?|gre)?|w7[89]00",
    "gfx1101": "7[78]00(xt)?|w7700|v710",
    "gfx1102": "7600(xt)?|w7[56]00",
    "gfx1151": "80[56]0s",
    "gfx1200": "9060(xt)?",
    "gfx1201": "9070(xt|gre)?|r9700",
}


def named(text: str) -> str:
    """The architecture of "gfx90a", "gfx90a:xnack-" or "MI300X"; empty for what is not AMD's."""
    given = clean(text).lower()
    if re.fullmatch(r"gfx[0-9]{1,2}[0-9a-f]{2}(:[a-z]+[+-])*", given):
        return given
    product = _MAKER.sub("", given)
    found = next((name for name, p in _PRODUCTS.items() if re.fullmatch(p, product)), "")
    if not found and re.match(r"amd|radeon|instinct|gfx|(mi|rx) ?[0-9]", given):
        raise ValueError(f"{text!r} is no single GPU that we know: write gfx90a, or MI300X")
    return found
