"""The set-ups: which releases there are, what pip resolves for each, and an environment of that.

All that needs a network is kept in the tests' cache, which can then go to a machine without one.
An environment is made of links to one folder for each wheel, so that a thousand take no room.
"""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from ..support import cache, installs
from ..support.machine import Python

PYTHON, OLDER_PYTHON = "3.12", "3.10"
_OUR_PYTHON = "{}.{}".format(*sys.version_info)
MACHINES_PYTHON = os.environ.get("BOOTSTRAP_TEST_PYTHON", _OUR_PYTHON)  # where the cache is used
FIRST = {"numba": Version("0.57"), "numba-cuda": Version("0.0.17")}
FIRST_FOR_PYTHON = Version("0.59")
TOOLKITS = ("11.8", "12.4", "12.8", "12.9", "13.0")  # and the newest
FORMS = WHEELS, HOME = ("wheels", "CUDA_HOME")
OURS = ("packaging", "platformdirs", "pip")


class SetUp(NamedTuple):
    package: str
    version: str
    toolkit: str
    form: str

    def __str__(self):
        return f"{self.package} {self.version}, CUDA {self.toolkit} as {self.form}"

    @property
    def python(self):
        is_old = self.package == "numba" and Version(self.version) < FIRST_FOR_PYTHON
        return OLDER_PYTHON if is_old else PYTHON

    @property
    def pins(self):
        """As wheels, numba-cuda also gets what its own extra for that series brings."""
        wanted, series = [f"{self.package}=={self.version}", *OURS], int(self.toolkit[:2])
        if self.form == HOME:
            return resolve(self.python, wanted)
        # numba-cuda's first release with an extra for that series; numba-cuda-mlir has both.
        first = {"numba-cuda": {12: "0.15", 13: "0.19"}, "numba-cuda-mlir": {12: "0", 13: "0"}}
        first = first.get(self.package, {}).get(series)
        has_extra = first is not None and Version(self.version) >= Version(first)
        if has_extra:
            wanted.append(f"cuda-bindings=={series}.*")
        if has_extra and self.package == "numba-cuda" and "0.16" <= self.version < "0.21":
            wanted.append("cuda-core==0.3.*")
        toolkit = installs.toolkit_wheels(self.toolkit, linker=has_extra)
        return resolve(self.python, wanted) + resolve(PYTHON, toolkit)


def remembered(find, *key):
    def build(folder):
        value = find()
        folder.mkdir()
        (folder / "value.json").write_text(json.dumps(value))

    return json.loads((cache.cached(build, *key) / "value.json").read_text())


def published(package):
    """Its final releases, by the index. Without a network, those that were last seen."""
    record = cache.ROOT / f"releases of {package}.json"
    command = [
        sys.executable,
        "-m",
        "pip",
        "index",
        "versions",
        "--ignore-requires-python",
        package,
    ]
    if not os.environ.get("CENSUS_OFFLINE"):
        listed = re.search("Available versions: (.*)", cache.call(*command))[1].split(", ")
        cache.ROOT.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(listed))
    return sorted(json.loads(record.read_text()), key=Version)


def releases():
    """Each as a package and a version, the oldest first. Of numba-cuda-mlir, only the newest."""
    listed = [(p, v) for p in FIRST for v in published(p) if Version(v) >= FIRST[p]]
    return [*listed, ("numba-cuda-mlir", published("numba-cuda-mlir")[-1])]


def toolkits():
    return list(dict.fromkeys((*TOOLKITS, ".".join(published("nvidia-nvvm")[-1].split(".")[:2]))))


def everything(seed):
    """Each release with each toolkit, in rounds. A round has every release once, so that any
    first part of the list is spread evenly over the releases, the toolkits and the forms."""
    chance, listed = random.Random(seed), releases()
    columns = [(toolkit, form) for toolkit in toolkits() for form in FORMS]
    chance.shuffle(columns)
    rounds = [
        [
            SetUp(*release, *columns[(row + turn) % len(columns)])
            for row, release in enumerate(listed)
        ]
        for turn in range(len(columns))
    ]
    return [setup for each in rounds for setup in chance.sample(each, len(each))]


def resolve(python, requirements, installed=()):
    """The pins after an install, which keeps what is `installed` where it can."""
    # NVIDIA's libraries depend on nothing, so each has one answer for every environment.
    libraries = [name for name in requirements if name.startswith("nvidia-")]
    rest = [name for name in requirements if name not in libraries]
    kept = [pin for pin in installed if not pin.startswith("nvidia-")]
    pins = [*installed, *(pin for name in libraries for pin in resolved(PYTHON, [name]))]
    found = rest and resolved(python, rest, kept)
    if rest and not found:
        raise NoWheels(f"{' '.join(rest)} cannot be installed on Python {python}")
    pins += found
    return sorted({name_of(pin): pin for pin in pins}.values())


def name_of(pin):
    return pin.partition("==")[0]


def resolved(python, requirements, kept=(), options=()):
    """What uv picks, with these options of its own. Empty if no wheels meet the requirements."""

    def find():
        if os.environ.get("CENSUS_OFFLINE"):
            raise NotPrepared(python, requirements, kept)
        with cache.scratch() as folder:
            (folder / "in").write_text("\n".join(requirements))
            (folder / "out.txt").write_text("\n".join(kept))
            command = [cache.tool("uv"), "pip", "compile", folder / "in", "-o", folder / "out.txt"]
            command += [*cache.for_python(python), "--python-platform", "x86_64-manylinux_2_28"]
            command += ["--no-python-downloads"]  # it needs none, but would try for each answer
            command += ["--only-binary", ":all:", "--no-annotate", "--no-header", *options]
            try:
                cache.call(*command)
            except RuntimeError as error:
                if "No solution found" in str(error):
                    return []
                raise
            return (folder / "out.txt").read_text().split()

    return remembered(find, "pins", python, *requirements, *kept, *options)


class NoWheels(Exception):
    """An install that no installer can resolve."""


class NotPrepared(Exception):
    """An install that the cache lacks, on a machine without a network."""


def layer(pin, python):
    """One wheel, unpacked. NVIDIA's libraries serve any Python."""
    return cache.wheels(pin, python=PYTHON if pin.startswith("nvidia-") else python)


def prepare(python, pins):
    """Fill the cache for an environment."""
    interpreter(python)
    for pin in pins:
        layer(pin, python)


def whole_toolkit(cuda):
    """As NVIDIA's installer leaves it: with nvJitLink, all headers, and the cudadevrt that older wheels lack."""

    def build(folder):
        cache.link_tree(installs.system_toolkit(cuda), folder)
        more = [] if cuda < "12" else [cache.wheels(installs.toolkit_wheels(cuda, linker=True)[-1])]
        if not (folder / "lib64/libcudadevrt.a").exists():
            static = (f"cuda-cudart-{part}_linux-64={cuda}" for part in ("static", "dev"))
            more.append(cache.conda(*([f"cudatoolkit={cuda}"] if cuda < "12" else static)))
        for source, name in zip(more, ("libnvJitLink.so*", "libcudadevrt.a")[cuda < "12" :]):
            file = next(source.rglob(name)).resolve()
            os.link(file, folder / "lib64" / file.name)
        wheels = [installs.toolkit_wheels(cuda)[0], *installs.header_wheels(cuda)]
        for include in cache.wheels(*wheels).glob("nvidia/*/include"):
            cache.link_tree(include, folder / "include")

    return cache.cached(build, "toolkit with everything", cuda)


def interpreter(python):
    """This one, if it is that version here and on the machine that the cache is filled for."""
    if python == _OUR_PYTHON == MACHINES_PYTHON:
        return Path(sys._base_executable)
    return cache.interpreter(python)


def build(folder, setup, pins):
    """A virtual environment with these wheels, and the set-up's CUDA_HOME."""
    subprocess.run([interpreter(setup.python), "-m", "venv", "--without-pip", folder], check=True)
    home = whole_toolkit(setup.toolkit) if setup.form == HOME else None
    python = Python(folder, CUDA_HOME=home, CENSUS_MLIR="mlir" in setup.package or None)
    _merge([layer(pin, setup.python) for pin in pins], python.site)
    return python


def _merge(sources, target):
    """Link what one source has, and go into the folders that several share."""
    entries = {}
    for entry in (entry for source in sources for entry in source.iterdir()):
        entries.setdefault(entry.name, []).append(entry)
    for name, found in entries.items():
        if name == "nvidia":  # its libraries and headers find each other by way of ".."
            for folder in found:
                cache.link_tree(folder, target / name)
        elif found[0].is_dir() and name != "__pycache__" and (len(found) > 1 or name == "cuda"):
            (target / name).mkdir()
            _merge(found, target / name)
        elif name not in ("__pycache__", ".lock"):
            (target / name).symlink_to(found[-1])
