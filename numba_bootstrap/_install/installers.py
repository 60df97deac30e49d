"""This environment's own installer, and its commands as a person would type them."""

from __future__ import annotations

import os
import re

from .._core import packages
from .._core.files import read_text, short_name
from .._core.host import Host, in_notebook
from .._core.listings import listdir
from .._core.standard import standard_modules
from .._faults import BY_SEARCH, Finding, Install
from . import projects

with standard_modules():
    import shlex

_CONDAS_PROGRAMS = (("Scripts",), ("Library", "bin"))  # below its root, on Windows
_HELD = ("pytorch", "libtorch")


def by_conda(host: Host, install: Install) -> bool:
    """Whether conda's packages are the ones to take."""
    in_conda = packages.in_conda(host.prefix)
    prefers_conda = "numba" in in_conda or not install.pip or _bars_pip(host)
    return bool(install.conda and in_conda) and prefers_conda


def _is_again(host: Host, install: Install) -> bool:
    """Where all are installed already, their files are lost, and they must be reinstalled."""
    from . import distributions
    from .requirements import all_met  # `packaging` is slow to load

    if install.is_empty or install.removes:
        return False
    if by_conda(host, install):
        return all_met(install.conda, packages.in_conda(host.prefix))
    return all_met(install.pip, distributions.versions(host))


def commands(host: Host, install: Install) -> list[list[str]]:
    """What makes this change, with the project's tool, conda, uv or pip. Empty if none can."""
    project = projects.find(host)
    managed = project and project.commands(
        install, by_conda(host, install), _is_again(host, install)
    )
    if managed or (project and project.is_sole_installer):
        return managed or []
    plain = plain_command(host, install, host.prefix, host.executable)
    return [plain] if plain else []


def plain_command(host: Host, install: Install, prefix: str, python: str) -> list[str]:
    """The command of conda, uv or pip, for this environment or a copy of it. torch stays."""
    again, project = _is_again(host, install), projects.find(host)
    if by_conda(host, install):
        conda = (project and project.helper("micromamba")) or [_conda(host)]
        if install.removes:
            return [*conda, "remove", "-y", "-p", prefix, "--force", *install.conda]
        records = listdir(os.path.join(host.prefix, "conda-meta"))
        builds = [name[: -len(".json")].rsplit("-", 2) for name in records]
        held = ["=".join(build) for build in builds if build[0] in _HELD]
        start = [*conda, "install", "-y", "-p", prefix, "-c", "conda-forge"]
        if again:
            return [*start, "--force-reinstall", *install.conda]
        return [*start, *install.conda, *held]
    if not install.pip:
        return []
    made_by_uv = "\nuv = " in read_text(host.prefix, "pyvenv.cfg")
    uv = (project and project.helper("uv")) or []
    if uv or (made_by_uv and (host.which("uv") or not host.package("pip"))):
        verb = "uninstall" if install.removes else "install"
        start = [*(uv or ["uv"]), "pip", verb, "--python", python]
    else:
        start = [python, "-m", "pip", *(["uninstall", "-y"] if install.removes else ["install"])]
    return [*start, *(["--force-reinstall", "--no-deps"] if again else []), *install.pip]


def _conda(host: Host) -> str:
    """The tool that made the environment, as its history tells, if it is at hand."""
    history = read_text(host.prefix, "conda-meta", "history")
    tools = sorted(("micromamba", "mamba", "conda"), key=lambda tool: tool not in history)
    for tool in tools:
        programs = host.which(tool)
        if programs and not programs[0].endswith(".bat"):
            return tool
        # Only cmd can start a .bat file, and it would take the `<` of a version for its own.
        roots = [os.path.dirname(os.path.dirname(program)) for program in programs]
        beside = [os.path.join(r, *f, f"{tool}.exe") for r in roots for f in _CONDAS_PROGRAMS]
        named = host.get_paths("CONDA_EXE") + host.get_paths("MAMBA_EXE")
        for path in (*named, *filter(os.path.isfile, beside)):
            if os.path.basename(path).startswith(tool) and not path.endswith(".bat"):
                return path
    return tools[0] if history else "conda"


def typed(host: Host, arguments: list[str]) -> str:
    """A command, quoted for this platform's shell; on Windows, for cmd and PowerShell alike."""
    if not host.windows:
        return shlex.join(arguments)

    def quote(word: str) -> str:
        return word if re.fullmatch(r"[\w./:+@\\~-]+", word, re.ASCII) else f'"{word}"'

    program, *rest = map(quote, arguments)
    if program.startswith('"'):
        # PowerShell takes a line that starts with a quote for a string, and cmd has no `&`.
        program = quote(short_name(arguments[0]))
        program = re.sub(r'^"([A-Za-z]:.|[\\/]*)', r'\1"', program)  # as in C:\"my env\python"
    return " ".join([program, *rest])


def with_command(host: Host, finding: Finding) -> Finding:
    """The finding, with its install as a command. Its own fix becomes the second way out."""
    if finding.install is None:
        return finding
    from .history import lacks_wheels

    if any(map(lacks_wheels, finding.install.pip)):
        return finding._replace(install=None, fix=BY_SEARCH)
    fix = "\n          ".join(typed(host, step) for step in commands(host, finding.install))
    if not fix:
        return finding._replace(install=None)
    if in_notebook() and host.windows:  # cmd has no comment
        finding = finding._replace(text=f"{finding.text} After the install, restart the kernel.")
    elif in_notebook():
        fix += "  # then restart the kernel"
    return finding._replace(fix=fix, alternative=finding.fix)


def _bars_pip(host: Host) -> bool:
    return host.prefix == host.base_prefix and bool(host.locate("EXTERNALLY-MANAGED"))


def is_system_managed(host: Host) -> bool:
    """Whether this is a distribution's own Python (PEP 668). conda's have the mark too, for pip."""
    return _bars_pip(host) and not os.path.isdir(os.path.join(host.prefix, "conda-meta"))
