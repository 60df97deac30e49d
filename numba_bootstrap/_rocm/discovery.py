"""Every ROCm and DTK that this host has, its GPUs, and which ROCm target its Numba has."""

from __future__ import annotations

import os
import re
import string
import sys
from typing import Iterator, Mapping

from .._core import binaries, files, packages
from .._core.files import expand
from .._core.host import Host
from .._core.trust import Trust
from .._core.value import NamedTuple
from .._core.versions import Version, numbers
from .._runtime.target import installed
from . import ROOT_SETTINGS, has_device
from .target import Kind, RocmTarget

TOOLS = ("opt", "llc", "llvm-link", "ld.lld")

# Below a root, best first: AMD's and Hygon's layouts, then conda's, then the distributions'.
_LIBRARIES = ("lib", "lib64", "lib/{machine}-linux-gnu", "hsa/lib", "hip/lib", ".hyhal/lib")
_LLVM = ("llvm", "lib/llvm", "", "lib/llvm-*")
_BITCODE = (
    "amdgcn/bitcode", "lib/llvm/amdgcn/bitcode", "lib/amdgcn/bitcode", "lib", "share/rocmtools",
    "opencl/lib/x86_64/bitcode", "lib/{machine}-linux-gnu/amdgcn/bitcode",
    "lib/llvm-*/lib/clang/*/amdgcn/bitcode",
)  # fmt: skip
_NEEDED = (*_LIBRARIES, "llvm/lib", "lib/llvm/lib", "lib/rocm_sysdeps/lib")
_CLASHES = ("cuda-bindings", "cuda-python", "nvidia-ml-py", "nvtx")
_SIX_BITS = string.ascii_letters + string.digits + "._"
_SYSTEM_ROOTS = ("opt/rocm", "opt/rocm/core*", "opt/rocm-*", "opt/dtk", "opt/dtk*", "usr")


VARIABLES = {
    Kind.HSA: "NUMBA_HSA_DRIVER",
    Kind.LLVM: "HSAILBIN",
    Kind.BITCODE: "NUMBA_ROCM_BC_PATH",
    Kind.ROCMLITE: "ROCMLITE_LIBRARY_PATH",
    Kind.LIBCLANG: "NUMBA_HIP_LIBCLANG_FILE",
}
LIBCLANG_FOLDER = "NUMBA_HIP_LIBCLANG_PATH"  # which counts where the one for the file is unset


class Part(NamedTuple):
    """A file or folder of a ROCm. The version of tools and bitcode is LLVM's."""

    kind: str
    path: str
    version: Version = ()


class Root(NamedTuple):
    """One installation."""

    path: str
    origin: str
    parts: tuple[Part, ...]
    version: Version = ()
    dtk: bool = False
    is_condas: bool = False

    def part(self, kind: str) -> Part | None:
        """Its best part of this kind."""
        return next((part for part in self.parts if part.kind == kind), None)


class Facts(NamedTuple):
    """The input of the ROCm plan."""

    roots: tuple[Root, ...]
    rocmlite: tuple[str, ...]
    targets: tuple[RocmTarget, ...]
    numba: str
    device: bool
    gpus: tuple[str, ...]
    library_folders: tuple[str, ...]
    given: Mapping[str, Part | None]  # what the user's variables name; None where it is not there
    stock: tuple[Part, ...]  # what `numba.roc` finds by itself, where that is enough for it
    stale: tuple[str, ...]  # the variables that name a root which is none
    prefix: str
    python: Version
    hip_bindings: Version  # the ROCm that numba-hip's bindings are for
    llvm_wheel: str  # the library of rocm-llvm-python, where that is installed
    clashes: tuple[str, ...]  # the installed packages whose modules those bindings have too

    @property
    def numba_release(self) -> Version:
        return numbers(self.numba)

    @property
    def dtk_numba(self) -> bool:
        """Whether this Numba is Hygon's."""
        return any(target.is_hygons for target in self.targets)


def discover(host: Host) -> Facts:
    """Find every ROCm, librocmlite and GPU, and the installed targets."""
    roots: dict[str, Root] = {}
    named = [path for name in ROOT_SETTINGS for path in host.get_paths(name)]
    trust = Trust(host, [*named, host.base_prefix, host.system("/opt/rocm")])  # the last is Numba's
    for path, origin in _candidates(host):
        if os.path.realpath(path) not in roots:
            root = read_root(host, path, origin)
            parts = tuple(part for part in root.parts if trust.covers(part.path, path))
            roots[os.path.realpath(path)] = root._replace(parts=parts)
    found = tuple(root for root in roots.values() if root.parts)
    real = [root.path for root in found if root.path != host.system("/usr")]
    folders = [f for root in real for f in _below(host, root, _NEEDED) if trust.covers(f, root)]
    versions = packages.versions(host.path, "numba", "rocm-bindings-core", *_CLASHES)
    return Facts(
        roots=found,
        rocmlite=tuple(_rocmlite(host, real, trust)),
        targets=tuple(installed(host, "rocm")),
        numba=versions.get("numba", ""),
        device=has_device(host),
        gpus=tuple(gpus(host)),
        library_folders=(*folders, *expand(host.root, "opt/hyhal/lib")),
        given=_all_given(host),
        stock=_stock(host, [part for root in found for part in root.parts]),
        stale=tuple(n for n in ROOT_SETTINGS[:2] if host.get(n) and not _leads_to(host, n, found)),
        prefix=host.prefix,
        python=sys.version_info[:2],
        hip_bindings=numbers(versions.get("rocm-bindings-core", ""))[:2],
        llvm_wheel=host.locate("rocm/llvm/librocmllvm.so"),
        clashes=tuple(name for name in _CLASHES if name in versions),
    )


def libclang_in(folders: list[str]) -> list[str]:
    """The copies of libclang that numba.hip would find in these folders."""
    return [path for folder in folders for path in sorted(expand(folder, "libclang.so*"))]


def _all_given(host: Host) -> dict[str, Part | None]:
    given = {kind: _given(host, kind) for kind, name in VARIABLES.items() if host.get(name)}
    for path in libclang_in(host.named(LIBCLANG_FOLDER))[:1]:
        given.setdefault(Kind.LIBCLANG, _libclang(path))
    return given


def _given(host: Host, kind: str) -> Part | None:
    name = VARIABLES[kind]
    paths = host.named(name)
    if kind == Kind.HSA and host.get(name) == "0":
        return Part(kind, "0")  # Numba's way to switch the target off
    if kind == Kind.BITCODE:
        return next((Part(kind, p, bitcode_version(p)) for p in paths if has_bitcode(p)), None)
    if kind == Kind.LLVM:
        paths = [p for p in paths if any(os.path.isfile(os.path.join(p, tool)) for tool in TOOLS)]
    elif kind == Kind.ROCMLITE:
        paths = rocmlite_in(host, paths)
    else:
        paths = [path for path in paths if not binaries.defect(host, path)]
    return Part(kind, paths[0]) if paths else None


def _stock(host: Host, parts: list[Part]) -> tuple[Part, ...]:
    places = (
        host.system("/opt/rocm/lib/libhsa-runtime64.so"),
        os.path.join(host.prefix, "bin"),
        host.system("/opt/rocm/opencl/lib/x86_64/bitcode"),
    )
    there = tuple(part for part in parts if any(files.same_file(part.path, p) for p in places))
    return there if {Kind.HSA, Kind.LLVM} <= {part.kind for part in there} else ()


def _leads_to(host: Host, name: str, roots: tuple[Root, ...]) -> bool:
    real = tuple(os.path.realpath(root.path) for root in roots)
    named = any(root.origin == name for root in roots)
    return named or any(os.path.realpath(path).startswith(real) for path in host.get_paths(name))


def _candidates(host: Host) -> Iterator[tuple[str, str]]:
    for name in ROOT_SETTINGS:
        for path in host.get_paths(name):
            inside = os.path.basename(path) in ("bin", "lib", "llvm", "hip")
            yield os.path.dirname(path) if inside else path, name
            yield from ((core, name) for core in expand(path, "core-*"))
    if host.locate("_rocm_sdk_core"):
        yield host.locate("_rocm_sdk_core"), "pip"
    for prefix in (host.prefix, host.base_prefix, *host.get_paths("CONDA_PREFIX")):
        if prefix != host.system("/usr"):
            yield prefix, "environment"
    for hipcc in host.which("hipcc"):
        root = os.path.dirname(os.path.dirname(os.path.realpath(hipcc)))
        yield os.path.dirname(root) if os.path.basename(root) == "hip" else root, "PATH"
    for pattern in _SYSTEM_ROOTS:
        yield from ((path, "system") for path in expand(host.root, pattern))


def _below(host: Host, root: str, places: tuple[str, ...]) -> list[str]:
    found = (path for place in places for path in expand(root, place.format(machine=host.machine)))
    return [path for path in found if os.path.isdir(path)]


def read_root(host: Host, root: str, origin: str) -> Root:
    """The parts below one folder."""

    def libraries(kind: str, name: str, folders: list[str]) -> list[Part]:
        paths = (p for f in folders for p in expand(f, f"{name}.so") or expand(f, f"{name}.so.*"))
        return [
            _libclang(path) if kind == Kind.LIBCLANG else Part(kind, path)
            for path in paths
            if not binaries.defect(host, path)
        ]

    conda = packages.in_conda(root)
    folders, llvm = _below(host, root, _LIBRARIES), _below(host, root, _LLVM)
    parts = libraries(Kind.HSA, "libhsa-runtime64", folders) + libraries(
        Kind.HIP, "libamdhip64", folders
    )
    parts += libraries(Kind.COMGR, "libamd_comgr", folders)
    of_llvm = [os.path.join(folder, "lib") for folder in llvm]
    clangs = libraries(Kind.LIBCLANG, "libclang", of_llvm)
    clangs += [
        _libclang(path) for f in folders for path in expand(f, "libclang-*.so.1")
    ]  # Debian's
    parts += sorted(clangs, key=lambda clang: not clang.version)  # those with headers first
    shared = (path for folder in (*folders, *of_llvm) for path in expand(folder, "libLLVM*"))
    parts += [Part(Kind.LIBLLVM, path) for path in shared if ".so" in os.path.basename(path)][:1]
    for folder in llvm:
        tools = os.path.join(folder, "bin")
        own = folder == os.path.join(root, "llvm") and os.path.isdir(tools)
        if own or all(os.path.isfile(os.path.join(tools, tool)) for tool in TOOLS):
            named = os.path.basename(folder) if "llvm-" in os.path.basename(folder) else ""
            parts.append(Part(Kind.LLVM, tools, numbers(named or conda.get("llvm-tools", ""))[:1]))
    for folder in _below(host, root, _BITCODE):
        if has_bitcode(folder) or folder == os.path.join(root, "amdgcn", "bitcode"):
            parts.append(Part(Kind.BITCODE, folder, bitcode_version(folder)))
    name = os.path.basename(os.path.realpath(root))
    dtk = "dtk" in name.lower() or all(
        os.path.exists(os.path.join(root, n)) for n in ("env.sh", "cuda")
    )
    version = _version(host, root, name, conda, parts)
    return Root(root, origin, tuple(parts), version, dtk, "rocm-comgr" in conda)


def _version(host: Host, root: str, name: str, conda: dict[str, str], parts: list[Part]) -> Version:
    """From AMD's record, conda's, the folder's name, HIP's file name, or else Debian's record."""
    kinds = {part.kind: part for part in parts}
    text = files.read_text(root, ".info", "version") or conda.get("rocr-runtime")
    if not text and name.startswith(("rocm-", "core-", "dtk")):
        text = name
    if not text and Kind.HIP in kinds:
        text = os.path.realpath(kinds[Kind.HIP].path).rpartition(".so")[2][1:]
    if not text and Kind.HSA in kinds and root == host.system("/usr"):
        status = files.read_text(host.system("/var/lib/dpkg/status"))
        text = "".join(re.findall(r"Package: libhsa-runtime64-1\n(?:.+\n)*?Version: (.+)", status))
    return numbers(text or "")[:2]


def clang_headers(libclang: str) -> str:
    """The folder of this libclang's own headers; empty where they are not installed."""
    folder, name = os.path.split(libclang)
    debians = re.match(r"libclang-([0-9]+)\.so", name)
    beside = os.path.join(folder, "..", f"llvm-{debians[1]}", "lib") if debians else folder
    found = [*expand(folder, "clang/*"), *expand(os.path.normpath(beside), "clang/*")]
    return next(iter(found), "")


def _libclang(path: str) -> Part:
    """Its version is that of its headers, since its own number stopped at 13."""
    return Part(Kind.LIBCLANG, path, numbers(os.path.basename(clang_headers(path)))[:1])


def has_bitcode(folder: str) -> bool:
    """Whether the device libraries are in this folder, under their old or their new names."""
    return any(os.path.isfile(os.path.join(folder, name)) for name in ("ocml.bc", "ocml.amdgcn.bc"))


def bitcode_version(folder: str) -> Version:
    """The LLVM that wrote the device libraries in this folder."""
    return writer_of(b"".join(files.read(path, 64) for path in expand(folder, "ocml*")[:1]))


def writer_of(bitcode: bytes) -> Version:
    """The LLVM that wrote some bitcode, which starts with "LLVM15.0.7", in 6-bit letters."""
    head = bitcode[:64]
    bits = int.from_bytes(head, "little")
    for start in range(6):
        text = "".join(_SIX_BITS[bits >> i & 63] for i in range(start, 8 * len(head), 6))
        match = re.search(r"LLVM([0-9]+)\.", text)
        if match:
            return (int(match[1]),)
    return ()


def rocmlite_in(host: Host, paths: list[str]) -> list[str]:
    """The librocmlite.so that each path is, or holds."""
    names = ("", "librocmlite.so", "lib/librocmlite.so")
    found = (os.path.join(path, name) if name else path for path in paths for name in names)
    return [
        p for p in found if os.path.basename(p) == "librocmlite.so" and not binaries.defect(host, p)
    ]


def _rocmlite(host: Host, roots: list[str], trust: Trust) -> list[str]:
    beside = [
        host.prefix,
        *roots,
        *map(os.path.dirname, roots),
        *host.path,
        *host.get_paths("HOME"),
    ]
    unpacked = [p for f in (*beside, host.system("/opt")) for p in expand(f, "numba_install_dep")]
    found = [
        path
        for place in (host.prefix, *host.get_paths("CONDA_PREFIX"), *roots, *unpacked)
        for path in rocmlite_in(host, [place])
        if trust.covers(path, os.path.dirname(place) if place in unpacked else place)
    ]
    return found + rocmlite_in(host, host.get_paths("LD_LIBRARY_PATH"))


def gpus(host: Host) -> Iterator[str]:
    """The architecture of each GPU that the kernel's driver knows."""
    for path in reversed(expand(host.root, "sys/class/kfd/kfd/topology/nodes/*/properties")):
        match = re.search(r"^gfx_target_version ([1-9][0-9]*)", files.read_text(path), re.MULTILINE)
        if match:
            code = int(match[1])
            yield f"gfx{code // 10000}{code // 100 % 100:x}{code % 100:x}"
