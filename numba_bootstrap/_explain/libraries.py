"""A library of CUDA's that does not load, in whichever words its loader says so."""

from __future__ import annotations

import re
from typing import Iterator

from .._faults import Fault, toolkit
from . import tracebacks
from .catalogue import FAULTS
from .page import Page

_NUMBAS = ("cudart", "nvrtc", "nvjitlink", "nvvm")
_NAMES = (*_NUMBAS, "cublas", "cufft", "curand", "cusparse", "cusolver", "cudnn", "cutensor",
          "cupti", "nccl", "nvidia-ml")  # fmt: skip
_FILE = rf"({'|'.join(_NAMES)})[\w*-]*(?:\.(?:so|dll|dylib)[.0-9]*)"
_NOT_LOADED = re.compile(
    rf"(?i)(?:(?:couldnot|cannot|can't|failedto|unableto)(?:load|open|find|locate|dlopen)"
    rf"|failurefinding|errorloading)[^\n]{{0,150}}?{_FILE}"
    rf"|{_FILE}\W{{0,4}}(?:cannotopenshared|(?:is|was)?notfound|ismissing)"
    rf"|library({'|'.join(_NAMES)})notfound"
)
CLUE = [tuple(name.partition("-")[0] for name in _NAMES)]


def read(page: Page) -> Iterator[tuple[Fault, re.Match[str], str]]:
    """Each such error. Where Numba has looked for one of its own, the import may find it."""
    for match in _NOT_LOADED.finditer(page.text):
        name = match[match.lastindex or 0].lower()
        is_numbas = name in _NUMBAS and tracebacks.is_numbas(tracebacks.asker(page, match.start()))
        yield FAULTS["library-search"] if is_numbas else toolkit.MISSING_LIBRARY, match, ""
