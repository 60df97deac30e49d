"""One call of a wrapped function, as a repair's wrapper sees it."""

from __future__ import annotations

import sys

from .relay import FUNCTION, bare_copy, is_ours

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from inspect import BoundArguments, Signature
    from types import FrameType
    from typing import Any


class Original:
    """The wrapped function, with the caller's arguments. However often called, it runs once."""

    def __init__(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self._function, self._args, self._kwargs = function, args, kwargs
        self._bound: BoundArguments
        self._has_run = False
        self._result: Any = None
        self.error: Exception | None = None

    @property
    def file(self) -> str:
        """Where the function is written. The program may have put its own in the package."""
        return str(getattr(self._function, "__globals__", {}).get("__file__"))

    def arguments(self, signature: Signature, names: Sequence[str]) -> list[Any]:
        """The values of these parameters. Raises TypeError if the call does not fit."""
        self._bound = signature.bind(*self._args, **self._kwargs)
        given = self._bound.arguments
        return [given.get(name, signature.parameters[name].default) for name in names]

    def __call__(self, **changes: Any) -> Any:
        """Its result. `changes` has new values for parameters that the wrapper has named."""
        if not self._has_run:
            if changes:
                self._bound.arguments.update(changes)
                self._args, self._kwargs = self._bound.args, self._bound.kwargs
            self._has_run = True
            try:
                self._result = self._function(*self._args, **self._kwargs)
            except Exception as error:
                self.error = error
                raise
        if self.error is not None:
            raise self.error
        return self._result

    def again(self, **changes: Any) -> Any:
        """Run the function a second time, after it has failed or found nothing."""
        self._has_run, self.error = False, None
        return self(**changes)

    def again_without(self, keyword: str) -> Any:
        """Likewise, without one of the caller's keyword arguments."""
        self._kwargs = {name: value for name, value in self._kwargs.items() if name != keyword}
        return self.again()


def signature_of(function: Any, names: Sequence[str]) -> Signature:
    """Its signature. Compiled code may tell none: there, these are its first parameters."""
    from inspect import Parameter, Signature, signature, unwrap

    inner = unwrap(function)
    try:
        return signature(bare_copy(inner) if type(inner) is FUNCTION else function)
    except ValueError:
        first = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names]
        rest = Parameter("args", Parameter.VAR_POSITIONAL), Parameter("more", Parameter.VAR_KEYWORD)
        return Signature([*first, *rest])


def caller() -> FrameType:
    """Inside a wrapper: the frame that has called the wrapped function."""
    frame = sys._getframe()
    while frame.f_back is not None and is_ours(frame):
        frame = frame.f_back
    return frame
