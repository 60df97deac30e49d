"""A scratch environment that equals the user's, and in which an installer can do no harm.

While the installer runs, it holds only stubs: the user's packages as records that list no files.
So the installer decides as it would there, removes nothing of the user's, and writes only what is
new. For a trial, the files of the packages that it has kept are linked in.
"""

from __future__ import annotations

import contextlib
import copy
import glob
import json
import os
import shutil
import sysconfig
import venv
from pathlib import Path
from typing import Iterator, Mapping, NamedTuple, Sequence

from .._core import packages, stops
from .._core.files import lies_in, read
from .._core.host import Host
from .._faults import Install
from .._install import damage, distributions, installers
from .._install.distributions import Package
from .links import Mirror

_NEVER_BUILT = ("numba", "llvmlite", "numpy")
# These would have pip write elsewhere.
_PIPS_PLACES = ("PIP_TARGET", "PIP_ROOT", "PIP_PYTHON", "PIP_PREFIX", "PIP_USER")


class Record(NamedTuple):
    """An installed package, as one kind of installer knows it."""

    name: str
    version: str
    path: str
    is_condas: bool

    @property
    def files(self) -> list[str]:
        if not self.is_condas:
            return [self.path, *damage.files_of(Package(self.version, self.path))]
        prefix = os.path.dirname(os.path.dirname(self.path))
        listed = json.loads(read(self.path)).get("files", ())
        return [self.path, *(os.path.normpath(os.path.join(prefix, file)) for file in listed)]


def records(host: Host) -> list[Record]:
    """Those that an installer could change."""
    found = [
        Record(name, package.version, package.metadata, False)
        for name, package in distributions.installed(host).items()
        if os.path.dirname(package.metadata) in host.sites
    ]
    for path in glob.glob(os.path.join(glob.escape(host.prefix), "conda-meta", "*-*-*.json")):
        name, version, _ = os.path.basename(path).rsplit("-", 2)
        found.append(Record(name, version, path, True))
    return found


class Scratch:
    """One such environment, in `folder`. `host` describes it as it stands during a trial."""

    def __init__(self, user: Host, folder: str) -> None:
        self._user, self._folder, self.prefix = user, folder, os.path.join(folder, "env")
        venv.EnvBuilder(symlinks=not user.windows).create(self.prefix)
        root = Path(self.prefix)
        self.site = str(next(root.glob("Lib/site*" if user.windows else "lib/python*/site*")))
        self.scripts = str(root / ("Scripts" if user.windows else "bin"))
        self.python = os.path.join(self.scripts, "python.exe" if user.windows else "python")
        self._is_condas = bool(packages.in_conda(user.prefix))
        self._kept = records(user)
        self.replaced: list[Record] = []
        for name in ("pip.conf", "pip.ini", ".condarc", "conda-meta/history", "conda-meta/pinned"):
            if settings := read(os.path.join(user.prefix, name)):
                _write(root / name, settings)

        self.host = copy.copy(user)
        self.host.prefix, self.host.executable = self.prefix, self.python
        self.host.sites = (self.site,)
        self.host.path = tuple(dict.fromkeys(map(self._moved_site, user.path)))
        self.host.environ = {name: self._moved(value) for name, value in user.environ.items()}

    def _moved_site(self, text: str) -> str:
        for site in sorted(self._user.sites, key=len, reverse=True):
            if site in text and os.path.basename(site).endswith("-packages"):
                return text.replace(site, self.site)
        return text

    def _moved(self, value: str) -> str:
        """A variable that leads into the user's environment leads into this one, and then there."""
        prefix, entries = self._user.prefix, []
        for entry in value.split(os.pathsep):
            moved = self._moved_site(entry)
            if moved == entry and self._is_condas and lies_in(entry, prefix):
                moved = self.prefix + entry[len(prefix) :]
            entries.append(moved)
        return os.pathsep.join(entries)

    def install(self, install: Install, constraints: Sequence[str] | None = None) -> str:
        """Make a change as the user's installer would. Gives its output if it fails.

        With `constraints`, it keeps to those, and builds no package from source.
        """
        command = installers.plain_command(self._user, install, self.prefix, self.python)
        by_conda = installers.by_conda(self._user, install)
        if not (by_conda or install.removes):
            command += self._options(command[0] == self.python, constraints)
        stubs = {r: self._write_stub(r) for r in self._kept if r.is_condas == by_conda}
        status, output = stops.run_quietly(command, self._installers_variables(), self.prefix)
        for record, (file, text) in stubs.items():
            if read(str(file)) != text:
                self._kept.remove(record)
                self.replaced.append(record)
            elif by_conda:
                file.unlink()
            else:
                shutil.rmtree(file.parent)
        gone = self._gone()  # conda's packages have a record of Python's among their files
        self._kept = [r for r in self._kept if os.path.join(r.path, "METADATA") not in gone]
        return (output.strip() or f"{command[0]} left with status {status}") if status else ""

    def _options(self, is_pip: bool, constraints: Sequence[str] | None) -> list[str]:
        never_built = _NEVER_BUILT if constraints is None else (":all:",)
        options = [f"--only-binary={name}" for name in never_built]
        if constraints:
            Path(self.prefix, "constraints.txt").write_text("\n".join(constraints), "utf-8")
            options += ["-c", "constraints.txt"]  # uv would split a whole path at its spaces
        return options + ["--no-user", "--prefix", self.prefix, "--no-compile"] * is_pip

    def _installers_variables(self) -> Mapping[str, str]:
        """pip is lent on a path of its own, so that nothing can be installed through that link."""
        tools = os.path.join(self._folder, "tools")
        os.makedirs(os.path.join(tools, "pip"), exist_ok=True)
        if pip := self._user.package("pip"):
            Mirror(()).add(pip, os.path.join(tools, "pip"))
        environ = {n: v for n, v in self._user.environ.items() if n not in _PIPS_PLACES}
        others = [
            path for path in self._user.get_paths("PYTHONPATH") if path not in self._user.sites
        ]
        environ.update(dict.fromkeys(("TMPDIR", "TEMP"), self._folder))
        environ.update(PYTHONPATH=os.pathsep.join([tools, *others]), CONDA_REGISTER_ENVS="false")
        return {**environ, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_INPUT": "1"}

    def _write_stub(self, record: Record) -> tuple[Path, bytes]:
        """The file that is as it was written for as long as the installer keeps this package."""
        if record.is_condas:
            file = Path(self.prefix, "conda-meta", os.path.basename(record.path))
            bare = {"files": [], "paths_data": {"paths": [], "paths_version": 1}}
            return file, _write(
                file, json.dumps({**json.loads(read(record.path)), **bare}).encode()
            )
        name = f"{record.name.replace('-', '_')}-{record.version}.dist-info"
        places = (os.path.join(record.path, "METADATA"), os.path.join(record.path, "PKG-INFO"))
        metadata = next(filter(None, map(read, (*places, record.path))), b"")
        _write(Path(self.site, name, "METADATA"), metadata)
        _write(Path(self.site, name, "WHEEL"), read(os.path.join(record.path, "WHEEL")) or _WHEEL)
        listed = "".join(f"{name}/{file},,\n" for file in ("METADATA", "WHEEL", "RECORD", "KEPT"))
        _write(Path(self.site, name, "RECORD"), listed.encode())
        mark = Path(self.site, name, "KEPT")  # uv edits the RECORD of a package that it keeps
        return mark, _write(mark, b"kept")

    def _gone(self) -> set[str]:
        return {file for record in self.replaced for file in record.files}

    def added(self) -> list[Record]:
        """What has been installed here. Where conda did that, Python's own record is left out."""
        new = records(self.host)
        condas = {file for record in new if record.is_condas for file in record.files}
        return [r for r in new if os.path.join(r.path, "METADATA") not in condas]

    def in_users(self, path: str) -> str:
        """Where a file of this environment would be in the user's."""
        for own, users in (
            (self.site, sysconfig.get_path("platlib")),
            (self.prefix, self._user.prefix),
        ):
            if lies_in(path, own):
                return users + path[len(own) :]
        return path

    @contextlib.contextmanager
    def completed(self) -> Iterator[Host]:
        """For this block, it has all the user's packages that the installer has kept."""
        mirror = Mirror(self._gone())
        try:
            for site in filter(os.path.isdir, self._user.sites):
                if os.path.basename(site).endswith("-packages"):  # Windows lists the prefix too
                    mirror.add(site, self.site)
            if self._is_condas:
                mirror.add(self._user.prefix, self.prefix)
            yield self.host
        finally:
            mirror.undo()


_WHEEL = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _write(file: Path, data: bytes) -> bytes:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return data
