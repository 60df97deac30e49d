"""A machine that is declared, not asked: for building an image, or installing on a login node."""

from __future__ import annotations

import json
import re
from typing import Sequence

from ..._core.host import clean
from ..._core.versions import numbers
from . import releases
from .gpus import Driver, Gpu


def items(text: str) -> list[str]:
    """The entries of a list, as people type it."""
    found = [clean(item) for item in re.split("[,;\n]", clean(text))]
    return list(filter(None, found)) or [""]


def drivers(text: str) -> list[Driver]:
    """Each driver of a list: a release, as 535 or 535.104.05, or its CUDA version, as 12.2."""
    found = []
    for item in items(text):
        match = re.fullmatch(
            r"(?i)(?:cuda|driver|r|v)?[ -]*([0-9]{2,3}(?:\.[0-9]{1,3}){0,2})", item
        )
        version = numbers(match[1]) if match else ()
        branches = [branch for branch in releases.DRIVERS if version >= (branch,)]
        if branches:
            found.append(
                Driver(cuda=releases.DRIVERS[max(branches)], release=match[1] if match else "")
            )
        elif (11,) <= version < (40,):
            found.append(Driver(cuda=(*version, 0)[:2]))
        else:
            oldest = min(releases.DRIVERS)
            raise ValueError(
                f"{item!r} is no driver from {oldest} on: write 535, 535.104.05 or 12.2"
            )
    return found


def gpus(text: str) -> list[Gpu]:
    """Each GPU of a list: 7.5, sm_75, T4, or its name as nvidia-smi prints it."""
    return [_gpu(item) for item in items(text)]


def _gpu(item: str) -> Gpu:
    number = re.fullmatch(r"(?i)(?:sm|compute)?_?([0-9]{1,2})\.?([0-9])[af]?", item)
    if number and releases.is_capability((int(number[1]), int(number[2]))):
        capability = (int(number[1]), int(number[2]))
        return Gpu(f"sm_{number[1]}{number[2]}", capability)
    name = re.sub(r"^GPU [0-9]+: | \(UUID.*", "", item)  # as `nvidia-smi -L` has it
    words = " ".join(re.sub("(?<=[GR]TX)(?=[0-9A])|[^A-Z0-9]", " ", name.upper()).split())
    for pattern, known in releases.GPUS:
        if re.search(rf"\b(?:{pattern})(?:TI|S|SUPER)?\b", words):
            return Gpu(name, known)
    raise ValueError(
        f"{item!r} is no GPU that numba-bootstrap knows. Give its compute capability, as 7.5: "
        "`nvidia-smi --query-gpu=compute_cap --format=csv` prints it"
    )


def machines(text: str) -> list[tuple[Gpu, Driver]]:
    """Each machine of a list, written as GPU@DRIVER."""
    found = []
    for item in items(text):
        gpu, sign, driver = item.rpartition("@")
        if not sign:
            raise ValueError(f"{item!r} is no machine: write GPU@DRIVER, as in T4@535")
        (own,) = drivers(driver)
        found.append((_gpu(clean(gpu))._replace(driver=own.cuda), own))
    return found


def is_guessed(driver: Driver) -> bool:
    """Whether it is declared by a release that is later than any whose CUDA version we know."""
    return (
        driver.declared
        and not driver.path
        and numbers(driver.release)[:1] > (max(releases.DRIVERS),)
    )


def encode(listed: Sequence[Driver], devices: Sequence[Gpu]) -> str:
    """The value of `gpus.DECLARED`. What serves the oldest driver serves them all."""
    oldest = min(listed, key=lambda driver: driver.cuda, default=Driver())
    return json.dumps([oldest.cuda, oldest.release, list(dict.fromkeys(devices))])
