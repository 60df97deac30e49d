"""Made-up machines: files with just enough in them to pass for a toolkit."""

import os
import struct
from pathlib import Path

import pytest

from numba_bootstrap._core.host import Host
from numba_bootstrap._cuda.discovery.inventory import discover
from numba_bootstrap._cuda.plan.choice import choose
from numba_bootstrap._runtime.target import identify
from numba_bootstrap._runtime.watchlist import TARGETS, find

RELEASED = Path(__file__).parent / "released"  # each folder has files that its release has stored
RELEASES = ("0.1.0", "0.2.0", "0.3.0", "0.4.0")
MACHINES = {"x86_64": 62, "aarch64": 183}


def write(path, version="12.4", machine="x86_64"):
    """A library of this release, or bitcode. Its headers claim all of the file."""
    body = f"Cuda compilation tools, release {version}, V".encode().ljust(200)
    if path.suffix == ".bc":
        head = b"BC\xc0\xde" + struct.pack("<II", 1 | 8 << 2, len(body) // 4)
    elif path.suffix == ".dll":
        head = b"MZ".ljust(0x3C, b"\0") + struct.pack("<I4sHH16x", 0x40, b"PE", 0x8664, 1)
        head += struct.pack("<16xII16x", len(body), 128)
    else:
        head = struct.pack("<5s13xH12xQ14xHH6x", b"\x7fELF\x02", MACHINES[machine], 64, 56, 1)
        head += struct.pack("<I4xQ16xQ16x", 1, 120, len(body))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(head + body)


def cut_short(file):
    write(file)
    os.truncate(file, 160)


DAMAGE = {
    "dangling": lambda file: file.symlink_to("gone"),
    "loop": lambda file: file.symlink_to(file.name),
    "empty": Path.touch,
    "foreign": lambda file: write(file, machine="aarch64"),
    "text": lambda file: file.write_text("INPUT(libnvvm.so.4)"),
    "cut short": cut_short,
    "cut in its header": lambda file: file.write_bytes(b"\x7fELF"),
    "pointer": lambda file: file.write_text("version https://git-lfs.github.com/spec/v1"),
    "folder": Path.mkdir,
    "pipe": os.mkfifo,
}


def host(root, path=("site",), environ=None, **facts):
    folders = [str(root / folder) for folder in path]
    return Host(
        environ=environ or {}, prefix=str(root / "env"), path=folders, root=str(root), **facts
    )


def toolkit(root, version, machine="x86_64"):
    major = version.partition(".")[0]
    names = (
        "nvvm/lib64/libnvvm.so.4",
        "nvvm/libdevice/libdevice.10.bc",
        f"lib64/libcudart.so.{version}.1",
    )
    names += (f"lib64/libnvrtc.so.{version}.1", f"lib64/libnvJitLink.so.{version}.1")[
        : 1 + (major != "11")
    ]
    for name in names:
        write(root / name, version, machine)
    return [root / name for name in names]


def installed(machine, name, version, **facts):
    """A CUDA target of this release, with some of its facts replaced."""
    row = next(row for row in TARGETS if row.name == name)
    kind = find(row.kind)
    record = f"{kind.distribution.replace('-', '_')}-{version}.dist-info"
    Path(machine.path[0], record).mkdir(parents=True, exist_ok=True)
    target = kind(row, machine, facts.pop("folder", ""))
    vars(target).update(facts)
    return target


def plain_target(search="classic", **facts):
    """A built-in target that asks nothing special of a toolkit, but for these facts."""
    target = identify(Host(environ={}, prefix=""), "numba.cuda", "")
    vars(target).update(recognised=True, oldest_cuda=(), needs_nvrtc=False)
    vars(target).update(uses_pathfinder=search == "pathfinder", searches_wheels=search != "classic")
    vars(target).update(facts)
    return target


def decide(machine, target, answer):
    return choose(discover(machine, target, answer))


WSL_1, WSL_2 = "4.4.0-19041-Microsoft", "5.15.167.4-microsoft-standard-WSL2"


def on_kernel(root, release, *files, **facts):
    for file in ("proc/sys/kernel/osrelease", *files):
        write(root / file)
    (root / "proc/sys/kernel/osrelease").write_text(release + "\n")
    return host(root, **facts)


def sample(values, step):
    """These values for `parametrize`. A bare `pytest` takes one in `step`, and tests/run all."""
    return [
        pytest.param(v, marks=[pytest.mark.slow] * bool(i % step)) for i, v in enumerate(values)
    ]
