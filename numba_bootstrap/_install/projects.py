"""The project that an environment belongs to. Its tool removes what its lock file does not have."""

from __future__ import annotations

import os

from .._core.files import ancestors, same_file
from .._core.host import Host
from .._faults import Install


def command(host: Host, install: Install, from_conda: bool, again: bool) -> list[str]:
    """The `add` of uv, Poetry or pixi, where one of them manages this environment; else empty.

    `again` means that the lock file has the packages, and only their files are lost.
    """
    above = ancestors(host.prefix, 3)
    if [os.path.basename(folder) for folder in above[1:3]] == ["envs", ".pixi"]:
        pixi = [_tool(host, "pixi", "PIXI_EXE"), "reinstall" if again else "add"]
        pixi += ["--manifest-path", above[3]]
        if again:
            return [*pixi, "--environment", os.path.basename(host.prefix)]
        pixi += ["--platform", _conda_platform(host)]  # NVIDIA has nothing for macOS
        if from_conda and install.conda:
            return [*pixi, *install.conda]
        return [*pixi, "--pypi", *install.pip] if install.pip else []
    if again or not install.pip:
        return []
    # The lock file serves every platform, and NVIDIA has no wheels for macOS.
    specs = [
        f"{spec}; sys_platform != 'darwin'" if spec.startswith(("nvidia-", "cuda-")) else spec
        for spec in install.pip
    ]
    for root in dict.fromkeys([*above[1:2], *(ancestors(host.cwd, 64) if host.cwd else ())]):
        if os.path.isfile(os.path.join(root, "uv.lock")):
            folder = os.path.join(root, host.get("UV_PROJECT_ENVIRONMENT") or ".venv")
            if same_file(folder, host.prefix):
                return [_tool(host, "uv", "UV"), "add", "--project", root, *specs]
        if os.path.isfile(os.path.join(root, "poetry.lock")) and _is_poetrys(host, root):
            return ["poetry", "--directory", root, "add", *specs]
    return []


def steps(host: Host, arguments: list[str]) -> list[list[str]]:
    """A command, and any that must follow: pixi's `add` installs only a sole environment."""
    if arguments[1:3] != ["add", "--manifest-path"]:
        return [arguments]
    name = os.path.basename(host.prefix)
    return [arguments, [arguments[0], "install", *arguments[2:4], "--environment", name]]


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
