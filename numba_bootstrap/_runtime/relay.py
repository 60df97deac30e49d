"""The code that a wrapped function runs in place of its own. This module is on the import path.

It has the function's parameters, name, file and first line. So `inspect` describes the function as
it was, and a debugger that is asked to break in it finds it.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

    # Is handed the function as it was, and a call's positional and keyword arguments.
    Handler = Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]

FUNCTION: Any = type(lambda: None)
_ARGS, _KWARGS = 0x04, 0x08  # flags of a function's code
# A function takes only code with as many closure cells as it has. The string stands for a `Relay`.
_SOURCE = """\
def enclose({cells}):
    def relay({parameters}):{gap}
        try: return "relay".call({arguments})
        except: "relay".hide_frames(); raise
        return [{cells}]
    return relay.__code__
"""
_compiled: dict[str, CodeType] = {}


class Relay:
    """Sends the calls of a function to a handler."""

    def __init__(self, handler: Handler, original: Any) -> None:
        self._handler, self._original = handler, original
        # As Python ends, this module's names may be gone.
        self._is_finalizing = sys.is_finalizing

    def call(self, /, *args: Any, **kwargs: Any) -> Any:
        if self._is_finalizing():
            return self._original(*args, **kwargs)
        return self._handler(self._original, args, kwargs)

    def hide_frames(self) -> None:
        """Take our frames off the traceback of the error that is being handled."""
        error = None if self._is_finalizing() else sys.exc_info()[1]
        while error is not None and error.__traceback__ and is_ours(error.__traceback__.tb_frame):
            error.__traceback__ = error.__traceback__.tb_next

    def as_function(self) -> Callable[..., Any]:
        """To stand in for a function whose code cannot be exchanged."""

        def relay(*args: Any, **kwargs: Any) -> Any:
            try:
                return self.call(*args, **kwargs)
            except Exception:
                self.hide_frames()
                raise

        vars(relay).update(getattr(self._original, "__dict__", {}), __wrapped__=self._original)
        relay.__doc__ = self._original.__doc__
        return relay

    def as_code(self) -> CodeType:
        """To stand in for the code of a Python function."""
        code = self._original.__code__
        parameters, arguments = _parameters(code)
        cells, gap = ", ".join(code.co_freevars), "\n" * (_first_statement(code) - 1)
        source = _SOURCE.format(cells=cells, parameters=parameters, arguments=arguments, gap=gap)
        if source not in _compiled:
            scope: dict[str, Any] = {}
            exec(source, scope)
            _compiled[source] = scope["enclose"](*code.co_freevars)
        made, kept = _compiled[source], ("co_name", "co_qualname", "co_filename", "co_firstlineno")
        return made.replace(
            co_consts=tuple(self if value == "relay" else value for value in made.co_consts),
            **{name: getattr(code, name) for name in kept if hasattr(code, name)},
        )


def bare_copy(function: Any) -> Any:
    """A Python function without its annotations. From Python 3.14, reading them evaluates them."""
    copy = FUNCTION(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def is_ours(frame: FrameType) -> bool:
    """Whether this frame runs this package's code."""
    module = str(frame.f_globals.get("__name__"))  # in a frozen application, its file has no folder
    return module.startswith("numba_bootstrap.") or Relay in map(type, frame.f_code.co_consts)


def _parameters(code: CodeType) -> tuple[str, str]:
    """Its parameters as a definition lists them, and as a call passes them on."""
    count = code.co_argcount + code.co_kwonlyargcount
    first, keywords = (
        code.co_varnames[: code.co_argcount],
        code.co_varnames[code.co_argcount : count],
    )
    starred = iter(code.co_varnames[count:])
    args = [f"*{next(starred)}"] if code.co_flags & _ARGS else []
    kwargs = [f"**{next(starred)}"] if code.co_flags & _KWARGS else []
    listed = [*first, *(args or ["*"] * bool(keywords)), *keywords, *kwargs]
    if code.co_posonlyargcount:
        listed.insert(code.co_posonlyargcount, "/")
    passed = [*first, *args, *(f"{name}={name}" for name in keywords), *kwargs]
    return ", ".join(listed), ", ".join(passed)


def _first_statement(code: CodeType) -> int:
    """How many lines below its first line a function's body starts. There, a debugger stops."""
    if sys.version_info >= (3, 10):
        steps = (line - code.co_firstlineno for _, _, line in code.co_lines() if line)
    else:
        steps = iter(code.co_lnotab[1::2])
    return next((step for step in steps if step > 0), 1)
