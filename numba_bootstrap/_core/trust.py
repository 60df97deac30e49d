"""Whether we may load from a place that we guessed. Another user may have planted it."""

from __future__ import annotations

import os
import stat
from typing import Iterable

from .files import ancestors, lies_in
from .host import Host


class Trust:
    """A file is trusted in a folder that the user named, in this environment, or where only root
    and the user can write."""

    def __init__(self, host: Host, named: Iterable[str] = ()) -> None:
        self._host = host
        folders = (*named, *host.path, host.prefix, *host.get_paths("CONDA_PREFIX"))
        self._named = tuple(folder.rstrip(os.sep) + os.sep for folder in folders if folder)
        self._modes: dict[str, int | None] = {}

    def covers(self, path: str, root: str) -> bool:
        """Whether this file, which was found below `root`, is trusted."""
        if (path + os.sep).startswith(self._named):
            return True
        if self._host.windows:
            return os.path.dirname(root) != root  # every user may add a folder to a drive
        for place in {*ancestors(path, 64), *ancestors(os.path.realpath(path), 64)}:
            mode = self._mode(place)
            # In a folder like /tmp others cannot replace what is ours, but they can add to it.
            allowed = stat.S_ISVTX if not lies_in(place, root) else 0
            if mode is None or (mode & (stat.S_IWGRP | stat.S_IWOTH) and not mode & allowed):
                return False
        return True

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
                # In a container without root, root's files have another number.
                found, owners = os.stat(path), (0, os.geteuid(), os.stat("/").st_uid)
            except OSError:
                return None
            private = found.st_gid == 0 or found.st_gid == os.getegid() == os.geteuid()
            mode = found.st_mode & ~stat.S_IWGRP if private else found.st_mode
            self._modes[path] = mode if found.st_uid in owners else None
        return self._modes[path]
