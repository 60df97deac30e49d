"""Real packages from PyPI and conda-forge, installed once and kept between runs."""

import contextlib
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

REPO = Path(__file__).resolve().parents[2]
ROOT = Path(
    os.environ.get("BOOTSTRAP_TEST_CACHE", Path.home() / ".cache" / "numba-bootstrap-tests")
)


class Unavailable(Exception):
    """This machine lacks a tool that a test needs. The test is skipped, unless that is forbidden."""


def tool(name):
    """The path of a program, which may lie beside this interpreter."""
    found = shutil.which(
        name, path=os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    )
    if found is None:
        raise Unavailable(f"{name} is not installed")
    return found


def call(*arguments, **variables):
    """Run a set-up command, and show its output only if it fails."""
    environ = {**os.environ, **variables}
    done = subprocess.run(
        list(map(str, arguments)), env=environ, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise RuntimeError(f"{arguments} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def cached(build, *key):
    """The folder for `key`, which `build(folder)` fills the first time."""
    label = re.sub(r"[^\w.]+", "-", " ".join(map(str, key)))[:40]
    folder = ROOT / f"{label}-{hashlib.sha256(repr(key).encode()).hexdigest()[:8]}"
    done = folder.with_name(folder.name + ".done")
    with FileLock(ROOT / "locks" / folder.name):  # some tests run their cases side by side
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            build(folder)
            done.touch()
    return folder


@contextlib.contextmanager
def scratch():
    """A folder for a while, from which files of the cache can be hard-linked."""
    ROOT.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ROOT) as folder:
        yield Path(folder)


def pip_install(*arguments):
    call(tool("uv"), "pip", "install", *arguments)


def compile_all(python, folder):
    """Write the bytecode of a folder's packages, less their own tests. A file may not compile."""
    skipped = f"^{re.escape(str(folder))}.*/tests?/"
    command = [python, "-m", "compileall", "-qq", "-x", skipped, folder]
    subprocess.run(command, capture_output=True, check=False)


def for_python(version):
    """uv's options for that Python's wheels. Of a free-threaded one, as "3.14t", it needs a copy."""
    return ["--python", interpreter(version)] if "t" in version else ["--python-version", version]


def wheels(*requirements, python="3.12", platform="linux"):
    """A folder of exactly these wheels, to put on a path."""
    system = {"linux": "x86_64-manylinux_2_28", "windows": "windows"}[platform]
    options = ["--no-deps", "--python-platform", system]
    return cached(
        lambda f: pip_install(*options, *for_python(python), "--target", f, *requirements),
        *requirements,
        python,
        platform,
    )


def conda_create(folder, *specs, platform="linux-64"):
    options = ["-q", "-y", "-c", "conda-forge", "--platform", platform]
    call(tool("micromamba"), "create", "-p", folder, *options, *specs, CONDA_OVERRIDE_WIN="10")


def conda(*specs):
    """A conda prefix with these packages."""
    return cached(lambda folder: conda_create(folder, *specs), "conda", *specs)


def interpreter(version):
    """conda-forge's Python."""
    package = "python-freethreading" if "t" in version else "python"
    return conda(f"{package}={version.rstrip('t')}") / "bin/python"


def make_venv(folder, python, *requirements):
    """A virtual environment. Its Python is conda-forge's; with no micromamba, uv finds one."""
    base = interpreter(python) if shutil.which("micromamba") else python
    call(tool("uv"), "venv", "--python", base, folder)
    pip_install("--python", folder, "packaging", "platformdirs", *requirements)


def link_tree(source, target):
    """Copy a tree by hard links where it can: NVIDIA's libraries are large."""

    def link(file, copy):
        try:
            Path(copy).unlink(missing_ok=True)  # to write to it would change its other names too
            os.link(file, copy)
        except OSError:
            shutil.copy2(file, copy)

    shutil.copytree(source, target, symlinks=True, copy_function=link, dirs_exist_ok=True)


def debian(suite, *packages):
    """The files of these packages of another Debian, and of all that they need."""

    def build(folder):
        apt = folder / "apt"
        for needed in ("lists/partial", "archives/partial", "none"):
            (apt / needed).mkdir(parents=True)
        (apt / "status").touch()
        (apt / "list").write_text(f"deb http://deb.debian.org/debian {suite} main\n")
        places = {"Etc::SourceList": "list", "Etc::SourceParts": "none", "State::Status": "status"}
        places.update({"State::Lists": "lists", "Cache": "."})
        command = [tool("apt-get"), *(f"-oDir::{key}={apt / at}" for key, at in places.items())]
        call(*command, "update")
        call(*command, "install", "--download-only", "--no-install-recommends", "-y", *packages)
        for archive in apt.glob("archives/*.deb"):
            call("dpkg", "-x", archive, folder)
        shutil.rmtree(apt)

    return cached(build, "debian", suite, *packages)
