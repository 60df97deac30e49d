"""Running a fresh interpreter on a machine of the test's own making, in a mount namespace."""

import functools
import glob
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import textwrap
import time
from pathlib import Path

from . import logs
from .cache import REPO, Unavailable, tool

IMPORT = "import numba_bootstrap\n"


class Result(subprocess.CompletedProcess):
    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def value(self):
        """The last line of a run that succeeded, as JSON."""
        assert self.returncode == 0, self.output
        return json.loads(self.stdout.splitlines()[-1])

    @property
    def warnings(self):
        return self.stderr.count("RuntimeWarning: numba_bootstrap: ")


@functools.lru_cache(maxsize=None)
def unshare():
    command = ["unshare", "-m" if os.geteuid() == 0 else "-rm"]
    if subprocess.run([*command, "true"], capture_output=True, check=False).returncode:
        raise Unavailable("mount namespaces are not allowed here")
    return command


@functools.lru_cache(maxsize=None)
def _driver_folders():
    listed = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True, check=False)
    files = re.findall(r"=> (.*/libcuda[.]so[.]1)$", listed.stdout, re.MULTILINE)
    files += glob.glob("/usr/local/nvidia/lib*/libcuda.so.1")
    folders = {os.path.dirname(os.path.realpath(file)) for file in files}
    return sorted(folder for folder in folders if not folder.startswith("/usr/local/cuda"))


def has_gpu():
    """Whether this machine has a real one."""
    return bool(shutil.which("nvidia-smi")) and "GPU" in subprocess.getoutput("nvidia-smi -L")


def _hide_gpu():
    """The steps that take this machine's own driver and devices away."""
    steps = []
    for i, folder in enumerate(map(shlex.quote, _driver_folders())):
        layer = f"/dev/shm/{i}"
        steps += [] if i else ["mount -t tmpfs none /dev/shm"]
        steps.append(f"mkdir -p {layer}/upper {layer}/work")
        layers = f"lowerdir={folder},upperdir={layer}/upper,workdir={layer}/work"
        steps.append(f"mount -t overlay overlay -o {layers} {folder}")
        steps.append(f"rm -f {folder}/libcuda.so* {folder}/libnvidia-*")
    if os.path.exists("/proc/driver/nvidia"):
        steps.append("mount -t tmpfs none /proc/driver")
    if os.path.exists("/dev/nvidiactl"):
        steps += ["mount -t tmpfs none /mnt", *_bare_devices("/mnt")]
    return steps


def _bare_devices(folder):
    """The steps that put this folder in the place of /dev, with the devices that all programs need."""
    nodes = ("null", "zero", "full", "urandom")
    steps = [f"touch {folder}/{node}; mount --bind /dev/{node} {folder}/{node}" for node in nodes]
    return [*steps, f"mkdir -p {folder}/shm; mount --rbind {folder} /dev"]


def isolated(arguments, files=None, keep_gpu=False, network=True):
    """The command, with the system's CUDA hidden, and the tree `files` laid over the root.

    A system toolkit is in the loader's cache, so without this a "not found" test passes by accident.
    """
    steps = [] if keep_gpu else _hide_gpu()
    for place in ("usr/lib", "usr/local", "opt") if files else ():
        if (files / place).is_dir():
            layers = shlex.quote(f"lowerdir={files / place}:/{place}")
            steps.append(f"mount -t overlay overlay -o {layers} /{place}")
    for toolkit in {os.path.realpath(path) for path in glob.glob("/usr/local/cuda*")}:
        steps.append(f"mount -t tmpfs none {shlex.quote(toolkit)}")
    if files and (files / "sys/class").is_dir():
        steps.append(f"mount --bind {shlex.quote(str(files / 'sys/class'))} /sys/class")
    if files and (files / "dev").is_dir():
        steps += _bare_devices(shlex.quote(str(files / "dev")))
    if not network:  # only a loopback of its own
        steps.append(f"{shlex.quote(tool('ip'))} link set lo up")
    script = "; ".join(["set -e", *steps, 'exec "$@"'])
    return [
        *unshare(),
        *([] if network else ["-n"]),
        "sh",
        "-c",
        script,
        "sh",
        *map(str, arguments),
    ]


def execute(arguments, environ, **options):
    options.setdefault("input", "")
    done = subprocess.run(
        list(map(str, arguments)),
        env={name: str(value) for name, value in environ.items() if value is not None},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
        check=False,
        **options,
    )
    return Result(done.args, done.returncode, done.stdout, done.stderr)


def wait_for(file):
    """The text that another process writes to this file, once there is some."""
    deadline = time.monotonic() + 30
    while not (file.exists() and file.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return file.read_text()


class Python:
    """An environment's interpreter. `variables` and `files` are part of its machine."""

    def __init__(self, prefix, files=None, **variables):
        self.prefix = Path(prefix)
        self.executable = self.prefix / "bin" / "python"
        self.files = files
        self.variables = variables

    @property
    def site(self):
        return next(self.prefix.glob("lib/python3*/site-packages"))

    def environ(self, path=(), **variables):
        """Only what installers need is inherited. Keyword arguments in capitals are variables."""
        wanted = ("PIP_", "UV_", "SSL_", "CONDA_PKGS", "MAMBA_ROOT")
        base = {
            k: v
            for k, v in os.environ.items()
            if k.startswith(wanted) or k.upper().endswith(("_PROXY", "_CA_BUNDLE"))
        }
        base.update(HOME=Path.home(), PATH="/usr/bin:/bin", LANG="C.UTF-8")
        base["PYTHONPATH"] = os.pathsep.join(map(str, [REPO, *path]))
        return {**base, **self.variables, **variables}

    def call(self, *arguments, path=(), files=None, cwd=None, input="", network=True, **variables):
        """Run `python ARGUMENTS`, in an empty folder unless `cwd` is given."""
        with tempfile.TemporaryDirectory() as empty:
            environ = self.environ(path, **{"XDG_DATA_HOME": empty, **variables})
            command = isolated([self.executable, *arguments], files or self.files, network=network)
            return execute(command, environ, cwd=cwd or empty, input=input)

    def stock(self, code, is_setup=True, **options):
        """Run a program. If it fails, `explain` must know why, unless the set-up is not at fault."""
        result = self.call("-c", textwrap.dedent(code), **options)
        if result.returncode and is_setup and "numba_bootstrap" not in code:
            problem = logs.misreading(result.stderr)
            assert not problem, problem
        return result

    def booted(self, code, **options):
        return self.stock(IMPORT + textwrap.dedent(code), **options)

    def cli(self, *arguments, **options):
        return self.call("-m", "numba_bootstrap", *arguments, **options)
