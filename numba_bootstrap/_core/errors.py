"""Our one exception, and other packages' errors with a better message. On the import path."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PLAIN = {"__init__": Exception.__init__, "__str__": Exception.__str__}
_SLOTS = ("errno", "strerror", "filename", "name", "path")


class BootstrapError(RuntimeError):
    """Raised in strict mode where the GPU cannot work. The message has the cause and the fix."""

    __module__ = "numba_bootstrap"


def reworded(error: Exception, text: str, also: "type[Exception]" = Exception) -> Exception:
    """The error with this text, and with the original as its cause.

    Whatever catches the original catches it. So does a handler for `also`, except where Python
    cannot join the two classes: ImportError goes with neither OSError nor AttributeError.
    """
    kind = type(error)
    try:
        new = _Class((kind,) if isinstance(error, also) else (also, kind))(text)
    except TypeError:
        new = _Class((kind,))(text)
    if isinstance(new, ImportError):
        new.msg = text
    for name, value in _attributes(error).items():
        setattr(new, name, value)
    new.__cause__ = error
    return new


def _attributes(error: Exception) -> "dict[str, Any]":
    slots = {name: getattr(error, name) for name in _SLOTS if getattr(error, name, None)}
    return {**slots, **vars(error)}


class _Class:
    """Makes an error of a class with these bases, which goes by the name of the first.

    It pickles as a call of `type`, so a worker's error opens in a process that lacks this package.
    """

    def __init__(self, bases: "tuple[type[Exception], ...]") -> None:
        self._bases = bases
        self._recipe = bases[0].__name__, bases, {**_PLAIN, "__module__": bases[0].__module__}

    def __reduce__(self) -> "tuple[Any, ...]":
        return type, self._recipe

    def __call__(self, *args: "Any") -> Exception:
        name, bases, body = self._recipe
        if len(self._bases) == 1 and _takes_text(self._bases[0]):
            return self._bases[0](*args)
        body = {**body, "__reduce__": lambda error: (self, error.args, _attributes(error))}
        made: Exception = type(name, bases, body)(*args)
        return made


def _takes_text(kind: "type[Exception]") -> bool:
    """Whether the class itself will do: it is made from a text, and prints that text."""
    try:
        return not issubclass(kind, OSError) and str(kind("text")) == "text"
    except Exception:
        return False
