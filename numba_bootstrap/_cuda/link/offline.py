"""Links and assembles a kernel without the driver, for a target that would ask the driver to."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..._core.files import ancestors, lies_in
from ..._core.host import Host
from ..._core.trust import Trust
from ..._core.versions import Version
from ..._faults.driver import DRIVER_MISSING
from ..discovery.kinds import Kind, Origin
from ..discovery.toolkit import Piece
from ..plan.choice import Plan
from .nvjitlink import Link


def assemble(
    plan: Plan, ptx: str, files: list[Any], capability: Version, max_registers: int | None
) -> bytes | None:
    """The cubin, by nvJitLink or else `ptxas`. None where neither can serve this PTX and GPU."""
    facts, nvvm = plan.facts, plan.pieces.get(Kind.NVVM)
    if "cudaCG" in ptx and not any("cudadevrt" in str(f) for f in files):  # a grid-wide barrier
        if Kind.CUDADEVRT not in plan.pieces:
            return None
        files = [*files, plan.pieces[Kind.CUDADEVRT].path]
    if files and find_spec(f"{facts.target.module}.cudadrv.nvrtc") is None:  # before Numba 0.58
        return None
    inputs = [(ptx.encode() + b"\0", "ptx", "kernel")]
    try:
        inputs += (_read(plan, file, capability) for file in files)
    except Exception as failure:
        if DRIVER_MISSING.search(str(failure)):  # cuda-core 0.6 compiles no C++ without one
            return None
        raise
    options = [f"-maxrregcount={max_registers}"] if max_registers else []
    error = facts.target.load(".cudadrv.driver").LinkerError
    linkers = [
        piece
        for piece in facts.pieces(Kind.NVJITLINK)
        if nvvm and piece.version >= nvvm.version and facts.release(piece.version).knows(capability)
    ]
    if linkers:
        # The newest is never older than torch's, which must not find an older one loaded.
        link = Link(plan, max(linkers, key=lambda p: p.version), capability, options, error)
        for data, kind, name in inputs:
            link.add(data, kind, name)
        return link.complete()
    ptxas = nvvm and facts.release(nvvm.version).knows(capability) and _ptxas(facts.host, nvvm)
    if not ptxas or re.search(r"(?m)^\.extern \.func(?!.* vprintf$)", ptx):  # it cannot link
        return None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.ptx").write_text(ptx, "utf-8")
        architecture = "sm_{}{}{}".format(*capability, "a" * (".target sm_90a" in ptx))
        command = [ptxas, f"-arch={architecture}", *options, "kernel.ptx", "-o", "kernel.cubin"]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if done.returncode:
            raise error(done.stderr.decode("utf-8", "replace"))
        return Path(folder, "kernel.cubin").read_bytes()


def _ptxas(host: Host, nvvm: Piece) -> str:
    """The one in libNVVM's own toolkit, if we may run it."""
    trust = Trust(host, [nvvm.root] if nvvm.origin in Origin.NAMED else [])
    folders = (folder for folder in ancestors(nvvm.path, 4) if lies_in(folder, nvvm.root))
    paths = (os.path.join(f, "bin", "ptxas.exe" if host.windows else "ptxas") for f in folders)
    return next((p for p in paths if os.path.isfile(p) and trust.covers(p, nvvm.root)), "")


def _read(plan: Plan, file: Any, capability: Version) -> tuple[bytes, str, str]:
    """A path or a `LinkableCode` as nvJitLink takes it: its data, its kind and its name."""
    target = plan.facts.target
    if isinstance(file, (str, os.PathLike)):
        name, data = os.path.basename(file), Path(file).read_bytes()
        kind = name.rpartition(".")[2]
    else:
        name, data = file.name, file.data.encode() if isinstance(file.data, str) else file.data
        kinds = target.load(".cudadrv.driver").FILE_EXTENSION_MAP
        kind = next((extension for extension in kinds if kinds[extension] == file.kind), "cu")
    if kind == "cu":
        code = target.load(".cudadrv.nvrtc").compile(data.decode(), name, capability)[0]
        kind, data = "ptx", code.encode() if isinstance(code, str) else getattr(code, "code", code)
    return data + b"\0" * (kind == "ptx"), kind, name
