"""Draws set-ups from a seed, each with the baseline that it is compared with."""

import datetime
import json
import random
import urllib.request
from collections import Counter
from typing import NamedTuple

from packaging.version import Version

from ..census import setups
from ..support import installs

PYTHONS = ("3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15")
GPUS = ("7.0", "7.5", "8.0", "8.6", "8.9", "9.0", "10.0", "10.3", "12.0", "12.1")
AGES = OLDEST, DAY, NEWEST = ("oldest", "its day's", "newest")
# The packages of a group have one age. Numba decides which llvmlite there is.
GROUPS = {
    "NumPy": ("numpy",),
    "llvmlite": ("numba", "llvmlite"),
    "NVIDIA's packages": ("cuda-python", "cuda-bindings", "cuda-core", "cuda-pathfinder"),
}
# The releases of each round of eight. Most people have a target's newest, so it comes most often.
ROUND = ("numba", "numba-cuda") * 2 + ("numba-cuda", "numba!", "numba-cuda!", "numba-cuda-mlir!")
_FOR_TESTS = ("pytest", "cffi", "filecheck>=1", "ml-dtypes")  # each where this Python has it


class SetUp(NamedTuple):
    package: str
    version: str
    python: str
    toolkit: str
    ages: tuple
    gpu: str = ""

    def __str__(self):
        ages = ", ".join(f"{age} {group}" for group, age in zip(GROUPS, self.ages))
        gpu = f", GPU {self.gpu}" if self.gpu else ""
        return (
            f"{self.package} {self.version}, Python {self.python}, CUDA {self.toolkit}, {ages}{gpu}"
        )

    @property
    def form(self):
        """As the release's own manual has it: wheels, if it has an extra for them."""
        has_extra = any(pin.startswith("nvidia-") for pin in self._aged())
        return setups.WHEELS if has_extra else setups.HOME

    @property
    def pins(self):
        """Empty if this Python has no wheels of these ages."""
        aged = self._aged()
        if not aged:
            return []
        pins = [pin for pin in aged if not pin.startswith(("nvidia-", "cuda-toolkit"))]
        if self.form == setups.WHEELS:
            linker = any("nvjitlink" in pin for pin in aged)
            wheels = installs.toolkit_wheels(self.toolkit, linker)
            wheels += installs.header_wheels(self.toolkit) * any("cccl" in pin for pin in aged)
            pins = setups.resolve(self.python, wheels, pins)
        numpy = [pin for pin in pins if setups.name_of(pin) == "numpy"]
        more = setups.resolved(self.python, setups.OURS)
        for name in _FOR_TESTS:
            more += setups.resolved(self.python, [name, *numpy * (name == "ml-dtypes")])
        return sorted({setups.name_of(pin): pin for pin in (*more, *pins)}.values())

    def _aged(self):
        wanted = [f"{self.package}[cu{self.toolkit[:2]}]=={self.version}"]
        having = {
            age: [
                name
                for names, own in zip(GROUPS.values(), self.ages)
                if own == age
                for name in names
            ]
            for age in AGES
        }
        day = _day_after(self.package, self.version)
        options = [f"--exclude-newer-package={name}={day}" for name in having[DAY]]
        pins = setups.resolved(self.python, wanted, options=options)
        old = [name for name in map(setups.name_of, pins) if name in having[OLDEST]]
        if not old:
            return pins
        # The others stay as they are, where the oldest allow that.
        kept = [pin for pin in pins if setups.name_of(pin) not in old]
        return setups.resolved(
            self.python, wanted + old, kept, [*options, "--resolution=lowest-direct"]
        )

    @property
    def baseline(self):
        """The release with the packages and the CUDA 11 or 12 of its day, on a Python of that time."""
        day = _day_after(self.package, self.version)
        toolkits = [t for t in ("12.4", "12.8", "12.9") if _toolkit_day(t) < day] or ["11.8"]
        python = setups.SetUp(self.package, self.version, "", "").python
        return SetUp(self.package, self.version, python, toolkits[-1], (DAY,) * len(GROUPS))


def _day_after(package, version):
    """The day after a release's first file was published."""

    def find():
        headers = {"Accept": "application/vnd.pypi.simple.v1+json"}
        request = urllib.request.Request(f"https://pypi.org/simple/{package}/", headers=headers)
        with urllib.request.urlopen(request, timeout=60) as page:
            wheels = [f for f in json.load(page)["files"] if f"-{version}-" in f["filename"]]
        day = datetime.date.fromisoformat(min(f["upload-time"] for f in wheels)[:10])
        return str(day + datetime.timedelta(1))

    return setups.remembered(find, "day of", package, version)


def _toolkit_day(toolkit):
    (pin,) = setups.resolve(setups.PYTHON, installs.toolkit_wheels(toolkit)[:1])
    return _day_after(*pin.split("=="))


def drawn(seed):
    """Without end. Each choice falls on what has been drawn least, so any count is spread evenly."""
    chance, used = random.Random(seed), Counter()
    releases, toolkits = setups.releases(), setups.toolkits()

    def ranked(axis, values):
        return sorted(chance.sample(values, len(values)), key=lambda value: used[axis, value])

    def pick(axis, values):
        value = ranked(axis, values)[0]
        used[axis, value] += 1
        return value

    while True:
        kind = pick("kind", range(len(ROUND)))
        package = ROUND[kind].rstrip("!")
        versions = [version for name, version in releases if name == package]
        version = versions[-1] if ROUND[kind].endswith("!") else pick(package, versions)
        ages = tuple(pick(group, AGES) for group in GROUPS)
        toolkit, gpu = pick("toolkit", toolkits), pick("GPU", GPUS)
        choices = (
            SetUp(package, version, p, toolkit, ages, gpu) for p in ranked("Python", PYTHONS)
        )
        setup = next((s for s in choices if s.pins and s.baseline.pins), None)
        if setup:
            used["Python", setup.python] += 1
            yield setup


def newest():
    """Each target's newest release, on the newest of everything that it can be installed with."""
    ages, toolkit = (NEWEST,) * len(GROUPS), setups.TOOLKITS[-1]
    pythons = sorted((p for p in PYTHONS if "t" not in p), key=Version, reverse=True)
    return [
        next(s for p in pythons if (s := SetUp(*release, p, toolkit, ages, GPUS[-1])).pins)
        for release in dict(setups.releases()).items()
    ]
