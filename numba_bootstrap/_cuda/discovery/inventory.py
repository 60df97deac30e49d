"""Every CUDA toolkit that this host has: by the user's variables, and by the known layouts."""

from __future__ import annotations

import os
from typing import Mapping

from ..._core import binaries, files, loader, packages
from ..._core.binaries import Defect
from ..._core.host import Host
from ..._core.trust import Trust
from ..._core.versions import Version
from ..._faults import Finding
from ..._faults.settings import invalid_setting
from . import gpus, layouts, stock, toolkit
from .facts import Facts
from .gpus import Driver
from .kinds import HOMES, PIN, SETTINGS, Kind, Origin
from .releases import is_listed
from .target import CudaTarget
from .toolkit import Piece, Scanner

_ON_LOADER_PATH = ("libnvvm.so", "libcudart.so", "libnvrtc.so", "libnvJitLink.so")


def discover(
    host: Host, target: CudaTarget, driver: Driver, scanner: Scanner | None = None
) -> Facts:
    """Find every toolkit, and the libNVVM that may lie beside the driver."""
    driver = gpus.as_declared(host, driver)
    scanner = scanner if scanner and scanner.is_current else Scanner(host)
    pieces, findings = from_settings(host, scanner)
    for folder in host.path:
        pieces += _wheels(scanner, os.path.join(folder, "nvidia"), Origin.PIP)
    for prefix in dict.fromkeys((host.prefix, host.base_prefix, *host.get_paths("CONDA_PREFIX"))):
        pieces += _conda(host, scanner, prefix, Origin.CONDA)
    for root in _system_roots(host):
        pieces += scanner.scan(root, layouts.TOOLKIT, Origin.SYSTEM)
    relative = {host.absolute(e) for e in loader.entries(host) if not os.path.isabs(e)}
    if host.windows:
        searched = host.get_paths("PATH")
    else:
        searched = loader.folders(host, _ON_LOADER_PATH, defaults=False)
    for folder in searched:
        found = _on_loader_path(scanner, folder, Origin.LOADER)
        # A relative entry, often a stray colon, is no reason to look around it.
        pieces += [p for p in found if p.origin == Origin.LOADER] if folder in relative else found
    added_later = loader.added_later(host)
    for folder in added_later:
        pieces += _on_loader_path(scanner, folder, Origin.SYSTEM)
    for own in torch_libraries(
        host, scanner
    ):  # their folder may be on PATH too, where no release shows
        pieces = [
            p._replace(version=own.version) if p.identity == own.identity else p for p in pieces
        ]
        pieces.append(own)
    if triton := host.package("triton"):
        pieces += scanner.scan(triton, layouts.TRITON, Origin.TRITON)
    for library in (
        dict.fromkeys((driver.path, os.path.realpath(driver.path))) if driver.path else ()
    ):
        pieces += scanner.scan(os.path.dirname(library), layouts.DRIVER, Origin.DRIVER)
    pieces = [p._replace(version=driver.cuda) if p.origin == Origin.DRIVER else p for p in pieces]

    picks = stock.picks(host, target, pieces)
    named = [path for name in SETTINGS for path in host.named(name)] + _named_by_modules(host)
    trust = Trust(host, [*named, host.base_prefix, os.path.dirname(driver.path)])
    # What Numba would load anyway is no risk of our making.
    taken = {piece.identity for piece in picks.values()}
    entries = {*searched, *added_later} - relative

    def vetted(piece: Piece) -> Piece:
        folder = os.path.dirname(piece.path)
        if piece.defect or piece.identity in taken or folder in entries:
            return piece
        trusted = folder not in relative and trust.covers(piece.path, piece.root)
        if not trusted and _is_loaded_module(host, piece.root, entries):
            trusted = trust.is_closed_to_strangers(piece.path, piece.root)
        return piece if trusted else piece._replace(defect=Defect.UNTRUSTED)

    pieces = list(map(vetted, pieces))
    unlisted: dict[Version, str] = {
        piece.version: piece.path
        for piece in reversed(pieces)
        if piece.kind == Kind.NVVM
        and len(piece.version) == 2
        and not is_listed(piece.version)
        and not piece.defect
    }
    asked = {version: toolkit.ask(host, path) for version, path in unlisted.items()}
    torch = packages.torch_build(host, "cuda")
    seen = (tuple(pieces), tuple(findings), torch, host.get(PIN), picks, asked)
    return Facts(host, target, *seen, driver, gpus.machine(host))


def with_programs_files(facts: Facts, paths: Mapping[str, str]) -> Facts:
    """Add the files, by their kinds, at which the program has pointed Numba's search."""
    if not paths:
        return facts
    host = facts.host
    scanner, trust, pieces, picks = Scanner(host), Trust(host), list(facts.found), {}
    for kind, path in paths.items():
        is_new = not any(files.same_file(piece.path, path) for piece in pieces)
        near = _near(host, scanner, path, Origin.PROGRAM) if is_new else []
        same = (p for p in (*near, *pieces) if p.kind == kind and files.same_file(p.path, path))
        piece = next(same, Piece(kind, path, (), "", os.path.dirname(path), "", path))
        flaw = binaries.defect(host, path, layouts.FILES[kind].library)
        picks[kind] = piece._replace(path=path, origin=Origin.PROGRAM, defect=flaw)
        pieces += [picks[kind], *(p for p in near if trust.covers(p.path, p.root))]
    return facts._replace(found=tuple(pieces), stock={**facts.stock, **picks})


def torch_libraries(host: Host, scanner: Scanner) -> list[Piece]:
    """On Windows, torch has its own copies of CUDA's DLLs, and loads them as it is imported."""
    if not host.windows or not host.package("torch"):
        return []
    release = packages.torch_build(host, "cuda")
    pieces = scanner.scan(os.path.join(host.package("torch"), "lib"), layouts.FOLDER, Origin.TORCH)
    return [p._replace(version=release) if p.version == release[:1] else p for p in pieces]


def with_loaded_linker(facts: Facts, linker: str) -> Facts:
    """Note that the process has loaded this nvJitLink, which Numba then takes."""
    held = [p for p in facts.found if p.kind == Kind.NVJITLINK and files.same_file(p.path, linker)]
    return facts._replace(stock={**facts.stock, **{p.kind: p for p in held[:1]}})


def _is_loaded_module(host: Host, root: str, loaders: set[str]) -> bool:
    """Whether this toolkit is on PATH and on the loader's path, as `module load` leaves it."""
    real = os.path.realpath(root)
    return all(
        any(files.lies_in(os.path.realpath(folder), real) for folder in folders)
        for folders in (host.get_paths("PATH"), loaders)
    )


def compilers(facts: Facts) -> dict[str, Version]:
    """The toolkits that have `nvcc`, and their versions, in the order that torch tries them."""
    order = (*HOMES, Origin.CONDA, Origin.SYSTEM)
    found: dict[str, Version] = {}
    for piece in sorted(facts.found, key=lambda p: (*order, p.origin).index(p.origin)):
        nvcc = os.path.join(piece.root, "bin", "nvcc.exe" if facts.host.windows else "nvcc")
        if piece.kind == Kind.NVVM and os.path.isfile(nvcc):
            found.setdefault(piece.root, piece.version)
    return found


def from_settings(host: Host, scanner: Scanner) -> tuple[list[Piece], list[Finding]]:
    """The pieces that the user's variables lead to, and what is wrong with those variables."""
    pieces: list[Piece] = []
    findings = []
    for name in filter(host.get, SETTINGS):
        found = [piece for path in host.named(name) for piece in _near(host, scanner, path, name)]
        pieces += found
        trust = Trust(host, host.named(name))
        usable = [
            p
            for p in found
            if p.defect in Defect.DAMAGE or (not p.defect and trust.covers(p.path, p.root))
        ]
        if name == PIN:
            continue  # never ignored: the plan fails instead
        if not usable:
            findings.append(invalid_setting(host, name, "no CUDA toolkit is there"))
        elif name in HOMES and not _is_root_of(host.absolute(host.environ[name]), usable[0]):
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
    for root in files.ancestors(path, 4):
        name = os.path.basename(root)
        if name in ("cuda_nvcc", "nvidia"):
            nvidia = root if name == "nvidia" else os.path.dirname(root)
            found = _wheels(scanner, nvidia, origin)
            if origin == PIN and name == "cuda_nvcc":  # which rules out the wheels of CUDA 13
                found = [piece for piece in found if piece.root == nvidia]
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
        if os.path.isdir(root) and not _is_inner(name):
            break
    if os.path.isdir(path) and not {Kind.NVVM, Kind.LIBDEVICE} <= {piece.kind for piece in best}:
        kinds = {piece.kind for piece in best}
        return best + [piece for piece in scanner.search(path, origin) if piece.kind not in kinds]
    return best


def _wheels(scanner: Scanner, nvidia: str, origin: str, only: str = "") -> list[Piece]:
    """NVIDIA's wheels in one `nvidia` folder: all of them, or `only` one series."""
    if os.path.basename(nvidia) != "nvidia" or not os.path.isdir(nvidia):
        return []
    versions = packages.versions((os.path.dirname(nvidia),), *layouts.WHEELS)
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


def _on_loader_path(scanner: Scanner, folder: str, origin: str) -> list[Piece]:
    """A folder's libraries, and the rest of the toolkit where the folder is one of its own."""
    roots = [root for root in files.ancestors(folder, 3)[1:] if _is_own_folder(root, folder)]
    root = next((root for root in roots if os.path.isdir(os.path.join(root, "nvvm"))), "")
    whole = scanner.scan(root, layouts.TOOLKIT, Origin.SYSTEM) if root else []
    places = {os.path.dirname(piece.path) for piece in whole}
    places = {place for place in places if files.same_file(place, folder)}
    here = [piece for piece in whole if os.path.dirname(piece.path) in places]
    here = here or scanner.scan(folder, layouts.FOLDER, origin)
    return [p._replace(origin=origin) for p in here if layouts.FILES[p.kind].library] + whole


def _is_own_folder(root: str, folder: str) -> bool:
    return all(map(_is_inner, os.path.relpath(folder, root).split(os.sep)))


def _is_inner(name: str) -> bool:
    """Whether toolkits have a folder of this name inside them."""
    return name in layouts.INNER_FOLDERS or name.endswith(("-linux", "-gnu"))


def _named_by_modules(host: Host) -> list[str]:
    """The roots in the variables of clusters' modules, and of NVIDIA's installer for Windows."""
    starts = ("CUDA_PATH_V", "CUDA_ROOT", "CUDA_DIR", "EBROOTCUDA")
    names = sorted(name for name in host.environ if name.upper().startswith(starts))
    return [root for name in names for root in host.get_paths(name)]


def _system_roots(host: Host) -> list[str]:
    roots = _named_by_modules(host)
    folders = (os.path.dirname(os.path.realpath(nvcc)) for nvcc in host.which("nvcc"))
    roots += [os.path.dirname(folder) for folder in folders if os.path.basename(folder) == "bin"]
    bases = host.get_paths("PROGRAMFILES") if host.windows else [host.root]
    for pattern in layouts.WINDOWS_ROOTS if host.windows else layouts.LINUX_ROOTS:
        roots += [root for base in bases for root in files.expand(base, pattern)]
    # /usr is large, so it is listed only where it shows a sign of CUDA.
    if not host.windows and any(map(host.has, layouts.USR_SIGNS)):
        roots.append(host.system("/usr"))
    unique: dict[object, str] = {}
    for root in roots:
        unique.setdefault(files.identity(root), root)
    return list(unique.values())
