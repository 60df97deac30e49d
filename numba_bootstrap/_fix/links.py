"""Makes one folder show another's files, without copying them."""

from __future__ import annotations

import os
import shutil
from typing import Iterable

from .._core.files import ancestors

# NVIDIA's wheels find each other by way of "..", which would lead out of a linked folder.
_NEVER_WHOLE = "nvidia"


def link_file(source: str, target: str) -> None:
    """By a hard link, else a symbolic one. Windows may allow neither."""
    for link in (os.symlink,) if os.path.islink(source) else (os.link, os.symlink):
        try:
            return link(source, target)
        except OSError:
            continue
    shutil.copy2(source, target)
    return None


def remove(path: str) -> None:
    """A file, a folder or a link, if it is there. What a link leads to stays."""
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


class Mirror:
    """Links in what a folder lacks, less the paths that are `gone`. `undo` takes the links out."""

    def __init__(self, gone: Iterable[str]) -> None:
        self._gone = set(gone)
        self._opened = {folder for path in self._gone for folder in ancestors(path, 64)[1:]}
        self._made: list[str] = []

    def add(self, source: str, target: str, by_file: bool = False) -> None:
        for entry in list(os.scandir(source)):
            path, is_folder = os.path.join(target, entry.name), entry.is_dir()
            if entry.path in self._gone or entry.name == "__pycache__":
                continue
            if is_folder and os.path.isdir(path) and not os.path.islink(path):
                self.add(entry.path, path, by_file or entry.name == _NEVER_WHOLE)
            elif not os.path.lexists(path):
                self._made.append(path)
                if is_folder:
                    self._add_folder(entry, path, by_file or entry.name == _NEVER_WHOLE)
                else:
                    link_file(entry.path, path)

    def _add_folder(self, entry: os.DirEntry[str], path: str, by_file: bool) -> None:
        if entry.is_symlink() or not (by_file or entry.path in self._opened):
            try:
                return os.symlink(entry.path, path, target_is_directory=True)
            except OSError:  # Windows allows that only to some users
                pass
        os.mkdir(path)
        self.add(entry.path, path, by_file)
        if not os.listdir(path):  # or Python would take it for a package
            os.rmdir(path)
        return None

    def undo(self) -> None:
        for path in reversed(self._made):
            remove(path)
