"""What the words after `run` mean: arguments for this Python, or a command."""

from __future__ import annotations

import ast
import os
import re
import shutil
import sys
import sysconfig
import warnings
import zipfile

from .._core.files import ancestors, read

_PYTHONS_FILES = (".py", ".pyc", ".pyw")
_SHELLS_FILES = (".sh", ".bash", ".bat", ".cmd")
_PYTHONS_HEAD = re.compile(
    rb"#!(?:.*[/\\ \t\"])?(?:python|pypy)[\w.-]*(?![^\s\"])|#!.*\n(?:#.*\n)*['\"]+exec['\"].*python"
)


def resolve(words: list[str]) -> tuple[str, list[str]]:
    """The executable and its arguments. Whatever Python can run goes to this Python."""
    command = words[1:] if words[0] == "--" and words[1:] else words
    name = command[0]
    if name.startswith("-") or _is_pythons(name):
        return sys.executable, [sys.executable, *words]
    # This environment need not be activated.
    found = shutil.which(name) or shutil.which(name, path=sysconfig.get_path("scripts"))
    if found:
        return found, command
    if not os.path.lexists(name):
        raise LookupError(f"{name!r} is no file, and no command on PATH")
    return os.path.join(os.curdir, name), command


def _is_pythons(name: str) -> bool:
    if os.path.isdir(name):
        return os.path.isfile(os.path.join(name, "__main__.py")) or not shutil.which(name)
    if not os.path.exists(name):  # perhaps it is a folder inside a zipped application
        return name.endswith(_PYTHONS_FILES) or any(map(os.path.isfile, ancestors(name, 8)))
    if name.endswith(_PYTHONS_FILES) or not os.path.isfile(name):
        return True
    start = read(name, 1024)
    if start.startswith(b"#!"):
        # pip's own scripts start with #!/bin/sh where Python's path is long.
        return bool(_PYTHONS_HEAD.match(start))
    if b"\0" in start:
        return not start.startswith((b"\x7fELF", b"MZ")) and zipfile.is_zipfile(name)
    return not name.endswith(_SHELLS_FILES) and _is_valid_python(read(name))


def _is_valid_python(source: bytes) -> bool:
    """A shell script of bare words, as in `nvidia-smi`, parses too, and would do nothing."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            tree = ast.parse(source)
        except (SyntaxError, ValueError):
            return False
    return any(isinstance(node, (ast.Call, ast.Import, ast.ImportFrom)) for node in ast.walk(tree))
