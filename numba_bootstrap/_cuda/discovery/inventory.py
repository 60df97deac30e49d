"""Every CUDA toolkit that this host has: by the user's variables, and by the known layouts."""

from __future__ import annotations

import os

from ..._core import files, loader, packages
from ..._core.faults import invalid_setting
from ..._core.findings import Finding
from ..._core.host import Host
from ..._core.value import NamedTuple
from ..._core.versions import Version
from . import layouts
from .kinds import HOMES, PIN, SETTINGS, Kind, Origin
from .toolkit import Piece, Scanner

_ON_LOADER_PATH = ("libnvvm.so", "libcudart.so", "libnvrtc.so", "libnvJitLink.so")


class Inventory(NamedTuple):
    """All the pieces found. One file appears once for each way that leads to it."""

    pieces: tuple[Piece, ...]
    findings: tuple[Finding, ...] = ()
    torch: Version = ()  # the CUDA that torch was built for
    pin: str = ""


def discover(host: Host, driver: str = "") -> Inventory:
    """Find every toolkit. `driver` is the driver's library, which may have a libNVVM beside it."""
    scanner = Scanner(host)
    pieces, findings = from_settings(host, scanner)
    for folder in host.path:
        pieces += _wheels(scanner, os.path.join(folder, "nvidia"), Origin.PIP)
    for prefix in dict.fromkeys((host.prefix, host.base_prefix, *host.get_paths("CONDA_PREFIX"))):
        pieces += _conda(host, scanner, prefix, Origin.CONDA)
    for root in _system_roots(host):
        pieces += scanner.scan(root, layouts.TOOLKIT, Origin.SYSTEM)
    if host.windows:
        searched = host.get_paths("PATH")
    else:
        searched = loader.folders(host, _ON_LOADER_PATH, defaults=False)
    for folder in searched:
        pieces += _on_loader_path(scanner, folder)
    if host.windows and host.package("torch"):
        pieces += scanner.scan(
            os.path.join(host.package("torch"), "lib"), layouts.FOLDER, Origin.TORCH
        )
    if host.package("triton"):
        pieces += scanner.scan(host.package("triton"), layouts.TRITON, Origin.TRITON)
    for library in dict.fromkeys((driver, os.path.realpath(driver))) if driver else ():
        pieces += scanner.scan(os.path.dirname(library), layouts.DRIVER, Origin.DRIVER)
    torch = packages.torch_build(host, "cuda")
    return Inventory(tuple(pieces), tuple(findings), torch, host.get(PIN))


def compilers(host: Host, inventory: Inventory) -> dict[str, Version]:
    """The toolkits that have `nvcc`, and their versions, in the order that torch tries them."""
    order = (*HOMES, Origin.CONDA, Origin.SYSTEM)
    found: dict[str, Version] = {}
    for piece in sorted(inventory.pieces, key=lambda p: (*order, p.origin).index(p.origin)):
        nvcc = os.path.join(piece.root, "bin", "nvcc.exe" if host.windows else "nvcc")
        if piece.kind == Kind.NVVM and os.path.isfile(nvcc):
            found.setdefault(piece.root, piece.version)
    return found


def from_settings(host: Host, scanner: Scanner) -> tuple[list[Piece], list[Finding]]:
    """The pieces that the user's variables lead to, and what is wrong with those variables."""
    pieces: list[Piece] = []
    findings = []
    for name in filter(host.get, SETTINGS):
        found = [
            piece for path in host.get_paths(name) for piece in _near(host, scanner, path, name)
        ]
        pieces += found
        usable = [piece for piece in found if not piece.defect]
        if name == PIN:
            continue  # never set aside: the plan fails instead
        if not usable:
            paths = host.get_paths(name)
            why = "no CUDA toolkit is there" if paths else "that is not an absolute path"
            findings.append(invalid_setting(host, name, why))
        elif name in HOMES and not _is_root_of(host.environ[name], usable[0]):
            why = "that is not the toolkit's own folder"
            findings.append(invalid_setting(host, name, why, meant=usable[0].root))
    return pieces, findings


def _is_root_of(value: str, piece: Piece) -> bool:
    """Whether the value is right as it stands. Some packages set it to conda's `targets/*`."""
    roots = (value.partition(f"{os.sep}targets{os.sep}")[0], os.path.join(value, "Library"))
    in_wheel = piece.root.endswith("nvidia") and os.path.isdir(value)
    return in_wheel or any(files.same_file(root, piece.root) for root in roots)


def _near(host: Host, scanner: Scanner, path: str, origin: str) -> list[Piece]:
    """The toolkit that a path means: its root, or a folder or a file a little way inside it."""
    if not os.path.exists(path):
        return []
    best: list[Piece] = []
    inner = {"bin", "lib", "lib64", "nvvm", "libdevice", "x64", "x86_64", "include", "targets"}
    for root in files.ancestors(path, 4):
        name = os.path.basename(root)
        if name in ("cuda_nvcc", "nvidia"):
            nvidia = root if name == "nvidia" else os.path.dirname(root)
            found = _wheels(scanner, nvidia, origin)
        else:
            found = (
                _conda(host, scanner, root, origin)
                or _wheels(scanner, os.path.join(root, "nvidia"), origin)
                or scanner.scan(root, layouts.TOOLKIT, origin)
                or _wheels(scanner, os.path.dirname(root), origin, only=root)
                or scanner.scan(root, layouts.FOLDER, origin)
            )
        if len({piece.kind for piece in found}) > len({piece.kind for piece in best}):
            best = found
        if os.path.isdir(root) and name not in inner and not name.endswith(("-linux", "-gnu")):
            break
    return best


def _wheels(scanner: Scanner, nvidia: str, origin: str, only: str = "") -> list[Piece]:
    """NVIDIA's wheels in one `nvidia` folder: all of them, or `only` one series."""
    if os.path.basename(nvidia) != "nvidia" or not os.path.isdir(nvidia):
        return []
    installed = packages.in_folder(os.path.dirname(nvidia))
    versions = {name: package.version for name, package in installed.items()}
    pieces = [] if only else scanner.scan(nvidia, layouts.WHEELS_12, origin, versions)
    for root in [only] if only else files.expand(nvidia, "cu*"):
        if os.path.basename(root)[2:].isdigit():
            pieces += scanner.scan(root, layouts.WHEELS_13, origin, versions)
    return pieces


def _conda(host: Host, scanner: Scanner, prefix: str, origin: str) -> list[Piece]:
    if not os.path.isdir(os.path.join(prefix, "conda-meta")):
        return []
    versions = packages.in_conda(prefix)
    library = os.path.join(prefix, "Library")
    copies = scanner.scan(library, layouts.HAND_COPY, origin) if host.windows else []
    pieces = copies if any(piece.kind == Kind.NVVM for piece in copies) else []
    for root in (library, prefix) if host.windows else (prefix,):
        pieces += scanner.scan(root, layouts.TOOLKIT, origin, versions)
    return pieces


def _on_loader_path(scanner: Scanner, folder: str) -> list[Piece]:
    """A folder's libraries, and the rest of the toolkit where the folder is part of one."""
    roots = files.ancestors(folder, 3)[1:]
    root = next((root for root in roots if os.path.isdir(os.path.join(root, "nvvm"))), "")
    whole = scanner.scan(root, layouts.TOOLKIT, Origin.SYSTEM) if root else []
    here = [p for p in whole if files.same_file(os.path.dirname(p.path), folder)]
    here = here or scanner.scan(folder, layouts.FOLDER, Origin.LOADER)
    return [p._replace(origin=Origin.LOADER) for p in here if layouts.FILES[p.kind].library] + whole


def _system_roots(host: Host) -> list[str]:
    roots = []
    for name in sorted(host.environ):
        if name.upper().startswith(("CUDA_PATH_V", "CUDA_ROOT", "CUDA_DIR", "EBROOTCUDA")):
            roots += host.get_paths(name)
    for nvcc in host.which("nvcc"):
        roots.append(os.path.dirname(os.path.dirname(os.path.realpath(nvcc))))
    bases = host.get_paths("PROGRAMFILES") if host.windows else [host.root]
    for pattern in layouts.WINDOWS_ROOTS if host.windows else layouts.LINUX_ROOTS:
        roots += [root for base in bases for root in files.expand(base, pattern)]
    # /usr is large, so it is listed only where it shows a sign of CUDA.
    if not host.windows and any(os.path.exists(host.system(sign)) for sign in layouts.USR_SIGNS):
        roots.append(host.system("/usr"))
    unique: dict[str, str] = {}
    for root in roots:
        unique.setdefault(os.path.realpath(root), root)
    return list(unique.values())
