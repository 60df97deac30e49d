"""This environment's own installer, and its commands as a person would type them."""

from __future__ import annotations

import os

from . import packages
from .files import listdir, read_text
from .findings import Finding, Install
from .host import Host

_PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:+@")


def command(host: Host, install: Install) -> list[str]:
    """The arguments that install these packages: with conda, uv or pip. torch stays as it is."""
    if install.conda and "numba" in packages.in_conda(host.prefix):
        records = listdir(os.path.join(host.prefix, "conda-meta"))
        builds = [name[: -len(".json")].rsplit("-", 2) for name in records]
        held = ["=".join(build) for build in builds if build[0] in ("pytorch", "libtorch")]
        options = ["-y", "-p", host.prefix, "-c", "conda-forge"]
        return [_conda(host), "install", *options, *install.conda, *held]
    if not install.pip:
        return []
    made_by_uv = "\nuv = " in read_text(host.prefix, "pyvenv.cfg")
    if made_by_uv and (host.which("uv") or not host.package("pip")):
        return ["uv", "pip", "install", "--python", host.executable, *install.pip]
    return [host.executable, "-m", "pip", "install", *install.pip]


def _conda(host: Host) -> str:
    """The tool that made the environment, as its history tells, if it is at hand."""
    history = read_text(host.prefix, "conda-meta", "history")
    tools = sorted(("micromamba", "mamba", "conda"), key=lambda tool: tool not in history)
    for tool in tools:
        if host.which(tool):
            return tool
        for path in host.get_paths("CONDA_EXE") + host.get_paths("MAMBA_EXE"):
            if os.path.basename(path).startswith(tool):
                return path
    return tools[0] if history else "conda"


def typed(host: Host, arguments: list[str]) -> str:
    """A command, quoted for this platform's shell."""

    def quote(word: str) -> str:
        if word and set(word) <= _PLAIN | set("\\" if host.windows else ""):
            return word
        if host.windows or not set(word) & set('"$`\\!'):
            return f'"{word}"'
        return "'" + word.replace("'", "'\\''") + "'"

    return " ".join(map(quote, arguments))


def spelled(host: Host, finding: Finding) -> Finding:
    """The finding, with its install as a command. Its own cure becomes the second way out."""
    arguments = command(host, finding.install) if finding.install else []
    if not arguments:
        return finding._replace(install=None)
    return finding._replace(fix=typed(host, arguments), alternative=finding.fix)


def is_system_managed(host: Host) -> bool:
    """Whether this is a distribution's own Python, into which pip must not install (PEP 668)."""
    return host.prefix == host.base_prefix and bool(host.locate("EXTERNALLY-MANAGED"))
