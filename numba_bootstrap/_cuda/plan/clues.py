"""What an error's text tells, for `explain`.

Each function is handed the text without spaces, and gives a sentence or nothing.
"""

from __future__ import annotations

import re

from ..._core.findings import BY_FIX, BY_IMPORT
from ..._core.versions import dotted, numbers
from ..releases import KNOWN, PUBLISHED, listed

# Two faults end in one error.
OF_REFUSED_IMAGE = (
    ("The toolkit or nvJitLink is of a later major version than the driver",
     "`nvidia-smi` shows an earlier CUDA", f"{BY_FIX}, or update the driver"),
    ("A `cache=True` kernel was compiled on a node with a newer driver",
     "only some nodes fail", BY_IMPORT),
)  # fmt: skip


def _wheel(cuda: tuple[int, ...]) -> str:
    name = "nvidia-nvvm" if cuda[0] > 12 else f"nvidia-cuda-nvcc-cu{cuda[0]}"
    return f'pip install "{name}=={dotted(cuda)}.*"'


def of_ptx(line: str) -> str:
    """The two PTX versions name the toolkit, and the driver."""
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


def of_architecture(line: str) -> str:
    """The architecture names the releases that compile for it."""
    return toolkit_for(architecture(line))


def toolkit_for(capability: tuple[int, ...]) -> str:
    """Which releases compile for a compute capability."""
    able = [release for release in PUBLISHED if capability and listed(release).knows(capability)]
    if not able:
        return ""
    if able[-1] == PUBLISHED[-1]:
        return f"Compute capability {dotted(capability)} needs CUDA {dotted(able[0])} or later."
    last = dotted(able[-1])
    return f"Compute capability {dotted(capability)} needs CUDA {last} or older: {_wheel(able[-1])}"
