"""The names that the repairs use, read from their source, so that a new repair needs no listing."""

import ast
import os
import re

# The repairs, and what they ask about a package.
FILES = (
    "_runtime/watchlist.py", "*/repairs/*.py", "_neighbours/*.py", "*/loaded_target.py",
    "*/targets/*.py", "_cuda/discovery/target.py", "_cuda/discovery/traits.py",
    "_cuda/discovery/binding.py",
)  # fmt: skip


def used(checkout):
    """Each word of a string that is no prose, each imported name, and each attribute not our own."""
    package = checkout / "numba_bootstrap"
    words, attributes = set(), set()
    for node in _nodes(file for pattern in FILES for file in package.glob(pattern)):
        if isinstance(node, ast.Attribute):
            attributes.add(node.attr)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            words.update([*node.module.split("."), *(alias.name for alias in node.names)])
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            words.update(
                re.findall(r"[A-Za-z_]\w+", node.value if node.value.count(" ") < 2 else "")
            )
    ours = {name for kind in (str, list, dict, set, os.path) for name in dir(kind)}
    for node in _nodes(package.rglob("*.py")):
        if isinstance(node, ast.FunctionDef):
            ours.add(node.name)
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            ours.add(node.target.id)
    return words | (attributes - ours)


def _nodes(files):
    return (node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8"))))
