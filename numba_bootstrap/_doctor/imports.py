"""In a trial's process: which modules the target imports or looks for, as opposed to us."""

from __future__ import annotations

import builtins
import sys
from collections import defaultdict
from importlib.machinery import BuiltinImporter, FrozenImporter
from types import ModuleType
from typing import Any

# Python has loaded these before it looks in any folder of the user's.
_AT_START = {"__main__", "abc", "codecs", "encodings", "io", "os", "site", "stat", "genericpath"}


class Watch:
    """Notes each `import` statement from now on, also one that fails or finds its module loaded."""

    def __init__(self) -> None:
        self._early, self._original = set(sys.modules), builtins.__import__
        self._asked: dict[str, set[str]] = defaultdict(set)
        builtins.__import__ = self._import

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if not level and globals:
            self._asked[_top(globals.get("__name__"))].add(_top(name))
        return self._original(name, globals, locals, fromlist, level)

    def _uses(self, name: str) -> set[str]:
        """For a module that was loaded before the watch, what it holds has to tell."""
        held = list(vars(sys.modules[name]).values()) if name in self._early else []
        modules = {v.__name__ for v in held if isinstance(v, ModuleType)}
        modules |= {v.__module__ for v in held if isinstance(v, (type, type(_top)))}
        return self._asked[name] | set(map(_top, modules))

    def needed_by(self, package: str) -> list[str]:
        """The top-level names that a file in the current folder could take over."""
        # Compiled modules import others with no statement.
        unasked = set(map(_top, sys.modules.keys() - self._early)).difference(*self._asked.values())
        found, left = {"numba_bootstrap"}, {package, *unasked} - {"numba_bootstrap"}
        while left:
            found |= left
            left = {used for name in left for used in self._uses(name)} - found
        specs = {
            name: getattr(sys.modules.get(name), "__spec__", None) for name in found - _AT_START
        }
        return sorted(name for name, spec in specs.items() if not _is_in_python(spec))


def _is_in_python(spec: Any) -> bool:
    """Whether a module is part of the interpreter itself, which no file can hide."""
    return getattr(spec, "loader", None) in (BuiltinImporter, FrozenImporter)


def _top(name: object) -> str:
    return str(name).partition(".")[0]
