"""Which packages to change for a fault in a log, the likeliest first."""

from __future__ import annotations

import re

from .._faults import Fault, driver, packages
from .page import QUOTE, Page

# The distribution of a module, by how its name or its file's path goes on after "cuda".
_NVIDIAS = {"core": "cuda-core", "pathfinder": "cuda-pathfinder", "": "cuda-bindings"}
_MODULE = re.compile(rf"(?:module|from|named){QUOTE}([\w.]+){QUOTE}")
_PACKAGE = (
    r"(?:nvidia-[a-z-]+(?:cu1[12])?|cuda-(?:bindings|core|pathfinder)|numba-cuda|numba|numpy)"
)
_OUR_COMMAND = re.compile(rf"Fix:.{{0,400}}?install.{{0,300}}?'({_PACKAGE})[<>=]")


def _distribution(parts: list[str]) -> str:
    if parts[0] == "cuda":
        return _NVIDIAS.get("".join(parts[1:2]), _NVIDIAS[""])
    is_targets = parts[0] == "numba_cuda" or parts[:2] == ["numba", "cuda"]
    return "numba-cuda" if is_targets else parts[0].replace("_", "-")


def _of_frames(page: Page, position: int) -> list[str]:
    """The installed packages of a traceback, the innermost first. Cython gives relative paths."""
    found = []
    for file, _ in page.frames(position):
        _, is_installed, relative = file.rpartition("-packages/")
        if (is_installed or file.endswith((".pyx", ".pxd"))) and "numba_bootstrap" not in file:
            parts = relative.split("/")
            found.append("numba" if parts[0] == "numba" else _distribution(parts))
    return [name.partition(".")[0] for name in found]


def to_change(page: Page, fault: Fault, start: int, end: int) -> tuple[str, ...]:
    """Empty where no change of a package is the cure."""
    line = page.text[start : end + 80].partition("\n")[0]
    if ours := _OUR_COMMAND.search(page.text[start : end + 1500].replace("\n", "")):
        return (ours[1],)
    if fault is packages.NUMPY_SKEW and "llvm" in line:
        return ("llvmlite",)
    if fault is packages.OUTGROWN:  # where no Numba for this Python suits it, we say to search
        says_to_search = "whichsearches" in page.text[end : end + 200]
        return ("numba-cuda", "numba") if says_to_search else ("numba", "numba-cuda")
    if fault.code == "nvjitlink-too-new" and "cuda-bindingswasbuiltforCUDA" in page.text:
        return ("cuda-bindings",)  # which load the nvJitLink of their own major version
    if fault.package:
        return (fault.package,)
    if fault is driver.DRIVER_MISSING:
        askers = _of_frames(page, start)
        return tuple(name for name in askers if name.startswith(("numba-", "cuda-core")))[:1]
    if fault.code not in ("version-skew", "numba-broken", "crash"):
        return ()
    through = _of_frames(page, start)
    named = [_distribution(module.split(".")) for module in _MODULE.findall(line)]
    asker = through[:1]
    # A target is the user's choice, and what it rests on can follow it. Any other must follow them.
    is_targets = not asker or asker[0].startswith("numba")
    targets_last = sorted(through, key=lambda name: name.startswith("numba-cuda"))
    return tuple(dict.fromkeys([*named, *targets_last] if is_targets else [*asker, *named]))[:3]
