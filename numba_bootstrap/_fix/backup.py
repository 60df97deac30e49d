"""Puts the user's environment back as it was, if an install there fails or is stopped."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from typing import Iterable, Iterator

from .._core import stops
from .._core.files import ancestors
from .links import remove


class Failed(Exception):
    """The install did not come to its end. The message says why."""


@contextlib.contextmanager
def restored_on_error(prefix: str, paths: Iterable[str]) -> Iterator[None]:
    """`paths` has the files that the install will write or remove, as its trial has shown.

    Installers replace a file and never write into it, so a hard link keeps it, and takes no room.
    """
    wanted = {path for path in paths if not os.path.isdir(path) or os.path.islink(path)}
    places = {place for path in wanted for place in ancestors(path, 64)}
    new = sorted(place for place in places if not os.path.lexists(place))
    old = [path for path in wanted.difference(new) if os.access(os.path.dirname(path), os.W_OK)]
    beside = prefix if os.access(prefix, os.W_OK) else None  # else pip installs for the user alone
    with tempfile.TemporaryDirectory(prefix=".numba-bootstrap-", dir=beside) as folder:
        kept = {path: os.path.join(folder, str(index)) for index, path in enumerate(old)}
        for path, copy in kept.items():
            try:
                os.link(path, copy, follow_symlinks=False)
            except (OSError, NotImplementedError):
                shutil.copy2(path, copy, follow_symlinks=False)
        try:
            yield
        except BaseException:
            with stops.held():
                _restore(new, kept)
            raise


def _restore(new: list[str], kept: dict[str, str]) -> None:
    for path in new:
        remove(path)
    for path, copy in kept.items():
        os.makedirs(os.path.dirname(path), exist_ok=True)
        shutil.move(copy, path)
