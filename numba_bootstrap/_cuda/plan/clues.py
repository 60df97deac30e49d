"""Reads versions out of an error's text, and says which toolkit would fit."""

from __future__ import annotations

import re

from ..._core.versions import dotted, numbers
from ..discovery.releases import KNOWN, PUBLISHED, listed


def _wheel(cuda: tuple[int, ...]) -> str:
    name = "nvidia-nvvm" if cuda[0] > 12 else f"nvidia-cuda-nvcc-cu{cuda[0]}"
    return f'pip install "{name}=={dotted(cuda)}.*"'


def advice_for_ptx(line: str) -> str:
    """Name the toolkit and the driver, from the two PTX versions in a line without spaces."""
    match = re.search(r"\.version([0-9]+\.[0-9]+);currentversionis\W*([0-9]+\.[0-9]+)", line)
    if not match:
        return ""
    toolkit, driver = (
        next((r for r in KNOWN if listed(r).ptx == numbers(ptx)), ()) for ptx in match.groups()
    )
    if not driver:
        return ""
    text = f"The driver accepts PTX {match[2]}, so it is one for CUDA {dotted(driver)}"
    text += f"; libNVVM is from CUDA {dotted(toolkit)}." if toolkit else "."
    fitting = [release for release in PUBLISHED if release <= driver]
    return f"{text} One that fits: {_wheel(fitting[-1])}" if fitting else text


def architecture(text: str) -> tuple[int, ...]:
    """The compute capability that an error names, if it names one."""
    match = re.search(r"(?:compute_|sm_|capability ?)([0-9]{1,2})\.?([0-9])(?![0-9])", text)
    return (int(match[1]), int(match[2])) if match else ()


def toolkit_for(capability: tuple[int, ...]) -> str:
    """Which releases compile for a compute capability."""
    able = [release for release in PUBLISHED if capability and listed(release).knows(capability)]
    if not able:
        return ""
    if able[-1] == PUBLISHED[-1]:
        return f"Compute capability {dotted(capability)} needs CUDA {dotted(able[0])} or later."
    last = dotted(able[-1])
    return f"Compute capability {dotted(capability)} needs CUDA {last} or older: {_wheel(able[-1])}"
