"""Draws set-ups that an installer accepts: a target, with any releases of what it needs."""

import functools
import random
from typing import NamedTuple

from packaging.version import Version

from ..census import setups
from ..support import installs

PYTHONS = ("3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.15")
TARGETS = {"numba": 1, "numba-cuda": 7, "numba-cuda-mlir": 2}  # how often each is drawn
# Each package that may be pinned, from this release on. Numba imports the last four if it can.
NEEDED = {"numba": "0.57", "numpy": "1.22", "cuda-bindings": "12", "cuda-core": "0", "cuda-pathfinder": "1"}  # fmt: skip
NEIGHBOURS = {"coverage": "6", "scipy": "1.8", "cffi": "1.15", "ml-dtypes": "0.2"}
# A toolkit, and a driver for it. The last has none, as in `docker build`.
MACHINES = (("12.8", "570.86"), ("12.9", "580.65"), ("13.0", "580.65"), ("12.9", ""))
GPUS = ((7, 5), (8, 6), (9, 0), (12, 0))


class SetUp(NamedTuple):
    package: str
    python: str
    driver: str
    gpu: tuple
    installer: str
    pins: list
    form: str = setups.WHEELS

    def __str__(self):
        shown = [
            pin for pin in self.pins if setups.name_of(pin) in (*TARGETS, *NEEDED, *NEIGHBOURS)
        ]
        return f"Python {self.python}, driver {self.driver or 'none'}, {self.installer}: {' '.join(shown)}"


def _any_release(chance, name, first):
    return f"{name}=={chance.choice([v for v in _published(name) if Version(v) >= Version(first)])}"


_published = functools.lru_cache(maxsize=None)(setups.published)


def drawn(seed, number):
    """The set-up with this number; None where no installer would accept it."""
    chance = random.Random(f"{seed} {number}")
    (package,) = chance.choices(list(TARGETS), TARGETS.values())
    python, (toolkit, driver) = chance.choice(PYTHONS), chance.choice(MACHINES)
    target = _any_release(chance, package, str(setups.FIRST.get(package, 0)))
    wanted = [target.replace("==", f"[cu{toolkit[:2]}]==")]
    pins = setups.resolved(python, wanted)
    present = [name for name in map(setups.name_of, pins) if name in NEEDED and name != package]
    others = [*chance.sample(present, len(present)), chance.choice(list(NEIGHBOURS))]
    for name in (name for name in others if pins and chance.random() < 0.5):
        more = [*wanted, _any_release(chance, name, {**NEEDED, **NEIGHBOURS}[name])]
        if found := setups.resolved(python, more):
            wanted, pins = more, found
    if not pins:
        return None
    pins = [pin for pin in pins if not pin.startswith(("nvidia-", "cuda-toolkit"))]
    pins = [*setups.resolved(python, setups.OURS), *pins]
    pins = setups.resolve(python, installs.toolkit_wheels(toolkit, package != "numba"), pins)
    installer = "pip" if chance.random() < 0.1 else "uv"
    return SetUp(package, python, driver, chance.choice(GPUS), installer, pins)
