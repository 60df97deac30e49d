"""The project that an environment belongs to. Its tool removes what its lock file does not have."""

from __future__ import annotations

import os
from typing import NamedTuple

from .._core.files import ancestors, read_text, same_file
from .._core.host import Host
from .._faults import Install

_UV, _POETRY, _PIXI, _PIXI_GLOBAL = "uv", "poetry", "pixi", "pixi global"


class Project(NamedTuple):
    """`program` is its tool as this machine can start it, and `root` where its manifest is."""

    kind: str
    program: str
    root: str = ""
    environment: str = ""
    platform: str = ""

    @property
    def is_sole_installer(self) -> bool:
        """Whether its tool forbids every other."""
        return self.kind in (_PIXI, _PIXI_GLOBAL)

    def helper(self, name: str) -> list[str]:
        """What starts uv or micromamba, if this tool can. They try an install in a scratch copy."""
        if self.is_sole_installer:
            return [self.program, "exec", "--channel", "conda-forge", name]
        return [self.program] if name == self.kind else []

    def commands(self, install: Install, from_conda: bool, again: bool) -> list[list[str]]:
        """Its tool's commands for this change; none where it has no way to make it.

        `again` means that the lock file has the packages, and only their files are lost.
        """
        verb = "remove" if install.removes else "add"
        named = ["--environment", self.environment]
        if self.kind == _PIXI_GLOBAL:  # which takes nothing from PyPI
            start = [self.program, "global"]
            if again:  # as pixi advises, since this command builds the environment afresh
                return [[*start, "install", "--force-reinstall", *named, *install.conda]]
            return [[*start, verb, *named, *install.conda]] if install.conda else []
        if self.kind == _PIXI:
            where = ["--manifest-path", self.root]
            if again:
                return [[self.program, "reinstall", *where, *named]]
            specs = install.conda if from_conda else install.pip and ("--pypi", *install.pip)
            # NVIDIA has nothing for macOS. `add` installs only a project's sole environment.
            change = [self.program, verb, *where, "--platform", self.platform, *specs]
            return [change, [self.program, "install", *where, *named]] if specs else []
        if again or not install.pip:
            return []
        # The lock file serves every platform, and NVIDIA has no wheels for macOS.
        marker = "" if install.removes else "; sys_platform != 'darwin'"
        marked = [s + marker if s.startswith(("nvidia-", "cuda-")) else s for s in install.pip]
        if self.kind == _UV:
            return [[self.program, verb, "--project", self.root, *marked]]
        return [[self.program, "--directory", self.root, verb, *marked]]


def find(host: Host) -> Project | None:
    """The project of uv, Poetry or pixi, where one of them manages this environment."""
    above = ancestors(host.prefix, 3)
    if pixis := _pixis(host, above):
        return pixis
    for root in dict.fromkeys([*above[1:2], *(ancestors(host.cwd, 64) if host.cwd else ())]):
        if os.path.isfile(os.path.join(root, "uv.lock")):
            folder = os.path.join(root, host.get("UV_PROJECT_ENVIRONMENT") or ".venv")
            if same_file(folder, host.prefix):
                return Project(_UV, _tool(host, "uv", "UV"), root)
        if os.path.isfile(os.path.join(root, "poetry.lock")) and _is_poetrys(host, root):
            return Project(_POETRY, "poetry", root)
    return None


def _pixis(host: Host, above: list[str]) -> Project | None:
    """pixi notes the manifest in a project's environment, which may be detached from it."""
    import json

    program, name = _tool(host, "pixi", "PIXI_EXE"), os.path.basename(host.prefix)
    if len(above) < 4 or os.path.basename(above[1]) != "envs":
        return None
    if os.path.isfile(os.path.join(above[2], "manifests", "pixi-global.toml")):
        return Project(_PIXI_GLOBAL, program, environment=name)
    try:
        root = json.loads(read_text(host.prefix, "conda-meta", "pixi"))["manifest_path"]
    except (ValueError, KeyError):
        root = ""
    if os.path.basename(above[2]) == ".pixi":  # the project may have been moved since
        root = above[3]
    return Project(_PIXI, program, root, name, _conda_platform(host)) if root else None


def _conda_platform(host: Host) -> str:
    if host.machine == "aarch64":
        return "win-arm64" if host.windows else "linux-aarch64"
    return "win-64" if host.windows else "linux-64"


def _tool(host: Host, name: str, variable: str) -> str:
    """Its name; or, off PATH, the path that it gives to the programs that it runs."""
    return name if host.which(name) else next(iter(host.get_paths(variable)), name)


def _is_poetrys(host: Host, root: str) -> bool:
    """Poetry takes the project's .venv, the active one, or one that it names by a hash."""
    import base64
    import hashlib

    digest = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(root)))).digest()
    mark = base64.urlsafe_b64encode(digest).decode()[:8]
    active = any(same_file(path, host.prefix) for path in host.get_paths("VIRTUAL_ENV"))
    own = same_file(os.path.join(root, ".venv"), host.prefix)
    return own or active or f"-{mark}-py" in os.path.basename(host.prefix)
