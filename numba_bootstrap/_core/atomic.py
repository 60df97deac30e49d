"""Writing a file all at once, since other processes, or other nodes, may be reading it."""

from __future__ import annotations

import contextlib
import os
import uuid


def write(path: str, text: str, mode: int | None = None) -> None:
    """Put this text in the file's place. If that fails, the file stays as it was.

    Without a `mode`, the umask decides who may read it.
    """
    draft = f"{path}.{uuid.uuid4().hex}.tmp"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        with open(draft, "x", encoding="utf-8") as file:
            file.write(text)
        if mode is not None:
            os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)
