"""Draws set-ups that an installer accepts: a target, with any releases of what it needs.

Few set-ups fail with the import, so the draw leans to where things are far apart: the releases of
numba-cuda that rest on NVIDIA's Python packages, and the oldest releases of those.
"""

import functools
import random
from typing import NamedTuple

from packaging.version import Version

from ..census import setups
from ..support import installs

PYTHONS = ("3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.15")
# A target's first and last release to draw from, and how often each row is drawn.
TARGETS = {
    ("numba", "0.57", "1"): 2,
    ("numba-cuda", "0", "1"): 2,
    ("numba-cuda", "0.15", "0.21"): 6,
    ("numba-cuda", "0.21", "1"): 3,
    ("numba-cuda-mlir", "0", "1"): 3,
}
# Each package that may be pinned, from this release on. Numba imports the last four if it can.
NEEDED = {"numba": "0.57", "numpy": "1.22", "cuda-bindings": "12", "cuda-core": "0", "cuda-pathfinder": "1"}  # fmt: skip
NEIGHBOURS = {"coverage": "6", "scipy": "1.8", "cffi": "1.15", "ml-dtypes": "0.2"}
TOOLKITS = ("12.8", "12.9", "13.0")
DRIVERS = ("570.86", "580.65", "580.65", "")  # none, as in `docker build`
GPUS = ((7, 0), (7, 5), (8, 6), (8, 9), (9, 0), (12, 0))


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
            pin for pin in self.pins if setups.name_of(pin) in (self.package, *NEEDED, *NEIGHBOURS)
        ]
        return f"Python {self.python}, driver {self.driver or 'none'}, {self.installer}: {' '.join(shown)}"


def _any_release(chance, name, first, end="9999"):
    """Half of the time, one of the oldest quarter."""
    listed = [v for v in _published(name) if Version(first) <= Version(v) < Version(end)]
    is_old = name in {**NEEDED, **NEIGHBOURS} and chance.random() < 0.5
    return f"{name}=={chance.choice(listed[: len(listed) // 4 + 1] if is_old else listed)}"


_published = functools.lru_cache(maxsize=None)(setups.published)


def drawn(seed, number):
    """The set-up with this number; None where no installer would accept it."""
    chance = random.Random(f"{seed} {number}")
    ((package, *span),) = chance.choices(list(TARGETS), TARGETS.values())
    python, toolkit, driver = map(chance.choice, (PYTHONS, TOOLKITS, DRIVERS))
    extra = f"[cu{toolkit[:2]}]" * (chance.random() < 0.8)
    wanted = [_any_release(chance, package, *span).replace("==", f"{extra}==")]
    pins = setups.resolved(python, wanted)
    present = [name for name in map(setups.name_of, pins) if name in NEEDED and name != package]
    others = [*chance.sample(present, len(present)), chance.choice(list(NEIGHBOURS))]
    for name in (name for name in others if pins and chance.random() < 0.6):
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
