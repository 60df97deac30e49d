"""Facts about the process and the machine, as one value that tests can construct.

This module is on the import path, so it imports only what Python has loaded at start-up.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

WSL_DEVICE = "/dev/dxg"  # through which WSL 2 reaches a GPU of any maker
YES, NO = ("on", "1", "true", "yes"), ("off", "0", "false", "no")


def boolean(text: str) -> bool | None:
    """What a setting says; None if it says neither."""
    word = text.lower()
    return word in YES if word in YES + NO else None


def clean(value: str) -> str:
    """Strip the spaces and quotes that people type around a value."""
    value = value.strip()
    while len(value) > 1 and value[0] in "\"'" and value[-1] == value[0]:
        value = value[1:-1].strip()
    return value.strip('"')  # cmd.exe turns a closing \" into a lone quote


class Host:
    """The platform, the variables and the Python environment. System paths lie under `root`."""

    def __init__(
        self,
        *,
        environ: Mapping[str, str],
        prefix: str,
        path: Sequence[str] = (),
        sites: Sequence[str] | None = None,
        base_prefix: str = "",
        executable: str = "python",
        platform: str = "linux",
        machine: str = "x86_64",
        root: str = "/",
        runs_pth_files: bool = True,
        cwd: str = "",
    ) -> None:
        self.environ = dict(environ)
        self.prefix = prefix
        self.path = tuple(path)
        self.sites = tuple(path if sites is None else sites)  # where installers put packages
        self.base_prefix = base_prefix or prefix
        self.executable = executable
        self.platform = platform
        self.windows = platform == "win32"
        self.machine = machine
        self.root = root
        self.runs_pth_files = runs_pth_files
        self.cwd = cwd

    @classmethod
    def current(cls) -> Host:
        """Read the facts of this process."""
        if sys.platform == "win32":
            machine = "aarch64" if "ARM64" in sys.version else "x86_64"
        else:
            machine = os.uname().machine
        try:
            cwd = os.getcwd()
        except OSError:
            cwd = ""
        return cls(
            environ=os.environ,
            prefix=sys.prefix,
            path=_import_path(cwd),
            sites=_sites(),
            base_prefix=sys.base_prefix,
            executable=sys.executable or "",
            platform=sys.platform,
            machine=machine,
            runs_pth_files=not sys.flags.no_site,
            cwd=cwd,
        )

    def get(self, name: str) -> str:
        """A variable's value as it was meant; empty where it is unset."""
        return clean(self.environ.get(name, ""))

    def get_paths(self, name: str) -> list[str]:
        """The absolute paths in a variable. Relative and empty entries are never followed."""
        raw, whole = self.environ.get(name, ""), self.get(name)
        for value in (whole, raw):  # a real path may hold a quote or a colon
            if os.path.isabs(value) and os.path.exists(value):
                return [_tidy(value)]
        # Quotes may stand around the whole list, or around each entry.
        entries = (raw if '"' in whole else whole).split(os.pathsep)
        paths = (self._expand(clean(entry)) for entry in entries)
        return [_tidy(path) for path in paths if os.path.isabs(path)]

    def named(self, name: str) -> list[str]:
        """As `get_paths`, for a variable that Numba also follows where it is relative."""
        path = self.absolute(self.get(name)) if self.get(name) else ""
        return self.get_paths(name) or ([path] if os.path.exists(path) else [])

    def absolute(self, path: str) -> str:
        """A path as the system would take it now; empty if there is no current directory."""
        path = os.path.join(self.cwd, path)
        return _tidy(path) if os.path.isabs(path) else ""

    def _expand(self, path: str) -> str:
        """Expand what a shell would have, for a value that came from an IDE or a service file."""
        if os.path.isabs(path) and os.path.exists(path):
            return path
        if path[:2] in ("~", "~/", "~\\"):
            return (self.get("HOME") or self.get("USERPROFILE") or "~") + path[1:]
        if "$" in path or "%" in path:
            for name in sorted(self.environ, key=len, reverse=True):
                for form in (f"${{{name}}}", f"${name}", f"%{name}%"):
                    path = path.replace(form, self.environ[name])
        return path

    def system(self, path: str) -> str:
        """An absolute POSIX path of the system, such as /usr/local/lib."""
        return os.path.join(self.root, path.lstrip("/"))

    def locate(self, relative: str) -> str:
        """The first place on Python's path that has this file or folder; else empty."""
        for folder in self.path:
            candidate = os.path.join(folder, *relative.split("/"))
            if os.path.exists(candidate):
                return candidate
        return ""

    def package(self, name: str) -> str:
        """The folder that a package would be imported from; empty where there is none."""
        return os.path.dirname(self.locate(f"{name}/__init__.py"))

    def which(self, program: str) -> list[str]:
        """Every program of this name on PATH, in order."""
        endings = (".exe", ".bat") if self.windows else ("",)
        files = (os.path.join(d, program + end) for d in self.get_paths("PATH") for end in endings)
        return [file for file in files if os.path.isfile(file)]

    @property
    def kernel(self) -> str:
        """Linux's release, which a container shares with its host; else empty."""
        try:
            with open(self.system("/proc/sys/kernel/osrelease"), "rb") as file:
                return "" if self.windows else file.read().decode("latin-1").strip()
        except OSError:
            return ""

    @property
    def wsl(self) -> bool:
        """Whether this Linux runs inside Windows, a container there included."""
        if self.windows:
            return False
        signs = (WSL_DEVICE, "/usr/lib/wsl/lib")
        return "microsoft" in self.kernel.lower() or any(map(self.has, signs))

    def has(self, path: str) -> bool:
        """Whether the system has this absolute POSIX path."""
        return os.path.exists(self.system(path))


def in_notebook() -> bool:
    """Whether this process is a notebook's kernel."""
    return "ipykernel" in sys.modules


def leave_current_folder() -> None:
    """Take the current directory off sys.path, so that a `queue.py` in it is not Python's."""
    host = Host.current()
    if host.cwd not in host.path:
        sys.path[:] = [entry for entry in sys.path if host.absolute(entry) != host.cwd]


def _tidy(path: str) -> str:
    """`normpath`, except that ".." after a link leads where the system would go."""
    return os.path.realpath(path) if ".." in path.split(os.sep) else os.path.normpath(path)


def _sites() -> list[str]:
    """The folders whose .pth files Python runs as it starts. PYTHONPATH adds none."""
    site = sys.modules.get("site")
    if site is None or not hasattr(site, "getsitepackages"):
        return [folder for folder in _import_path("") if folder.endswith("-packages")]
    user = [site.USER_SITE] if site.ENABLE_USER_SITE and site.USER_SITE else []
    return [_tidy(folder) for folder in (*user, *site.getsitepackages())]


def _import_path(cwd: str) -> list[str]:
    """sys.path, less the current directory where it is there only for being current."""
    meant = (
        os.path.basename(cwd) in ("site-packages", "dist-packages")
        or os.path.isfile(os.path.join(cwd, "numba", "__init__.py"))
        or cwd in os.environ.get("PYTHONPATH", "").split(os.pathsep)
    )
    folders = (
        _tidy(p) for p in sys.path if isinstance(p, str) and os.path.isabs(p) and "\0" not in p
    )
    return [folder for folder in dict.fromkeys(folders) if meant or folder != cwd]
