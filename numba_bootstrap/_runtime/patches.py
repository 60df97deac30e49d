"""Changes to other packages' objects, each with an exact undo."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_ABSENT = object()


class Patches:
    """A log of changes, undone in reverse."""

    def __init__(self) -> None:
        self._undo: list[Callable[[], object]] = []

    def on_undo(self, action: Callable[[], object]) -> None:
        """Register the undo of a change that the caller made."""
        self._undo.append(action)

    def set(self, owner: Any, name: str, value: object) -> None:
        """Set an attribute. The undo leaves it alone if someone else has changed it since."""
        previous = vars(owner).get(name, _ABSENT)

        def restore() -> None:
            if vars(owner).get(name, _ABSENT) is not value:
                return
            if previous is _ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, previous)

        setattr(owner, name, value)
        self.on_undo(restore)

    def wrap(self, owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
        """Send calls of a function or method to `wrapper(original, *args, **kwargs)`.

        For a module's function, the copies that `from ... import` made in the rest of the
        package follow, both ways.
        """
        import functools

        original = getattr(owner, name)

        @functools.wraps(original)
        def patched(*args: Any, **kwargs: Any) -> Any:
            return wrapper(original, *args, **kwargs)

        if isinstance(owner, type(sys)):
            package = owner.__name__.partition(".")[0]
            setattr(owner, name, patched)
            if not getattr(owner.__spec__, "_initializing", False):  # else nobody has a copy yet
                _rebind(package, name, original, patched)
            self.on_undo(lambda: _rebind(package, name, patched, original))
        else:
            unbound = isinstance(vars(owner).get(name), (staticmethod, classmethod))
            self.set(owner, name, staticmethod(patched) if unbound else patched)

    def undo(self) -> None:
        """Take every change back."""
        while self._undo:
            self._undo.pop()()


def _rebind(package: str, name: str, old: object, new: object) -> None:
    for key, module in sys.modules.copy().items():
        # type(...) is, and vars(): a lazy module must not be woken.
        if key.startswith(package) and type(module) is type(sys) and vars(module).get(name) is old:
            setattr(module, name, new)
