"""Changes to other packages' objects, each with an exact undo."""

from __future__ import annotations

from _thread import get_ident

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .relay import Handler

_ABSENT = object()
_RESUMABLE = 0x20 | 0x80 | 0x200  # the flags of a generator's or a coroutine's code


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

        self.on_undo(restore)  # first, since Ctrl-C may come between the two
        setattr(owner, name, value)

    def change(self, owner: Any, name: str, value: object) -> None:
        """As `set`, for an attribute that must be there already."""
        getattr(owner, name)
        self.set(owner, name, value)

    def wrap(self, owner: Any, name: str, handler: Handler) -> None:
        """Send the calls of a function, method or property to `handler`.

        A Python function stays the same object, and only its code changes. So it keeps its
        attributes, it pickles, and every copy that `from ... import` has made follows.
        """
        from .relay import FUNCTION, Relay, bare_copy  # which the import line has no need of

        function = function_of(owner, name)
        if type(function) is not FUNCTION or function.__code__.co_flags & _RESUMABLE:
            if isinstance(owner, type) or isinstance(function, type) or not callable(function):
                raise TypeError(f"{name} is not a plain function")
            self.set(owner, name, Relay(handler, function).as_function())
            return
        code, relayed = function.__code__, Relay(handler, bare_copy(function)).as_code()

        def restore() -> None:
            if function.__code__ is relayed:
                function.__code__ = code

        self.on_undo(restore)
        function.__code__ = relayed

    def answer_in_this_thread(self, owner: Any, name: str, result: object) -> None:
        """Have a function give this result in the current thread, and run as ever in the others."""
        thread = get_ident()

        def answer(original: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            return result if get_ident() == thread else original(*args, **kwargs)

        self.wrap(owner, name, answer)

    def undo(self) -> None:
        """Take every change back."""
        while self._undo:
            self._undo.pop()()


def function_of(owner: Any, name: str) -> Any:
    """The function behind a name: inside its method, property or cache, if it has one."""
    found = getattr(owner, name)
    if isinstance(found, property):
        return found.fget
    found = getattr(found, "__func__", found)
    return found.__wrapped__ if hasattr(found, "cache_clear") else found
