"""Whether we may load from a place that we guessed. Another user may have planted it."""

from __future__ import annotations

import os
import stat
from typing import Iterable

from .files import ancestors, followed, lies_in
from .host import Host


class Trust:
    """A file is trusted in a folder that the user named, in this environment, or where only root
    and the user can write."""

    def __init__(self, host: Host, named: Iterable[str] = ()) -> None:
        self._host = host
        folders = (*named, *host.path, host.prefix, *host.get_paths("CONDA_PREFIX"))
        self._named = tuple(folder.rstrip(os.sep) + os.sep for folder in folders if folder)
        self._modes: dict[str, int | None] = {}
        self._folders: dict[tuple[str, str, str], bool] = {}

    def covers(self, path: str, root: str) -> bool:
        """Whether this file, which was found below `root`, is trusted."""
        if (path + os.sep).startswith(self._named):
            return True
        if self._host.windows:
            return os.path.dirname(root) != root  # every user may add a folder to a drive
        key = folder, linked, _ = os.path.dirname(path), os.path.dirname(followed(path)), root
        if key not in self._folders:
            places = {*ancestors(folder, 64), *ancestors(os.path.realpath(linked), 64)}
            self._folders[key] = all(self._is_safe(place, root) for place in places)
        return self._folders[key] and self._is_safe(path, root)

    def _is_safe(self, place: str, root: str) -> bool:
        mode = self._mode(place)
        if mode is None or not mode & (stat.S_IWGRP | stat.S_IWOTH):
            return mode is not None
        # In a folder like /tmp others cannot replace what is ours, but they can add to it.
        return bool(mode & stat.S_ISVTX) and not lies_in(place, root)

    def is_closed_to_strangers(self, path: str, root: str) -> bool:
        """Whether this file is out of reach of users at large, whoever owns it."""
        if self._host.windows:
            return self.covers(path, root)
        for place in {*ancestors(path, 64), *ancestors(os.path.realpath(path), 64)}:
            try:
                mode = os.stat(place).st_mode
            except OSError:
                return False
            if mode & stat.S_IWOTH and (lies_in(place, root) or not mode & stat.S_ISVTX):
                return False
        return True

    def _mode(self, path: str) -> int | None:
        """The permissions, less those of a group that is root's or the user's alone.

        None where another user owns it.
        """
        if path not in self._modes:
            try:
                found = os.stat(path)
            except OSError:
                return None
            private = found.st_gid == 0 or found.st_gid == os.getegid() == os.geteuid()
            mode = found.st_mode & ~stat.S_IWGRP if private else found.st_mode
            # In a container without root, root's files have another number.
            is_ours = found.st_uid in (0, os.geteuid()) or found.st_uid == os.stat("/").st_uid
            self._modes[path] = mode if is_ours else None
        return self._modes[path]
