"""How a repair is declared. `attachment.py` applies it, and docs/architecture.md has the rules."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from .._faults import Fault

    Function = TypeVar("Function", bound=Callable[..., Any])
    # Is handed the attachment. None means that the answer cannot be known.
    Question = Callable[[Any], "bool | None"]


class Event:
    """When a hook's function is called."""

    START = "start"  # as the package begins to load, or at a late import
    BEFORE = "before"  # a module is about to execute
    READY = "ready"  # all of the repair's hooks are resolved
    FAILED = "failed"  # a module has raised
    CALL = "call"  # in place of each call of a name
    NEVER = "never"  # the name is only read


class Hook:
    """A module, and a name in it. A module that starts with a dot is in the repaired package.

    A name is "function" or "Class.method". "*.method" stands for each class that has the method,
    and "first|second" for each of the two that exists; at least one must.
    """

    def __init__(
        self,
        event: str,
        module: str,
        name: str = "",
        where: Question | None = None,
        during: str = "",
    ) -> None:
        self.event, self.module, self.name = event, module, name
        self.where, self.during = where, during
        self.function: Callable[..., Any]

    def __call__(self, function: Function) -> Function:
        self.function = function
        return function

    @property
    def parameters(self) -> tuple[str, ...]:
        """Those that a wrapper uses. They follow its own two, the attachment and the original."""
        code = self.function.__code__
        return code.co_varnames[2 : code.co_argcount]


class Repair:
    """A fault, and the hooks that its repair takes: all of them, or none.

    `where` says whether this release can have the fault. `needed` says whether Numba would fail
    here without the repair, whatever the program does, and must do without the hooks. Parts that
    can do without each other are repairs of their own, and share the code. One that
    `is_routine` is in force on sound machines too, so reports list it only where it is needed.
    Where the fault `is_random`, a trial that passes without the repair proves nothing.
    """

    def __init__(
        self,
        fault: Fault | str,
        where: Question | None = None,
        needed: Question | None = None,
        is_routine: bool = False,
        is_random: bool = False,
    ) -> None:
        # On the import path a code stands for the fault, whose module is too slow to load.
        self.fault = None if isinstance(fault, str) else fault
        self.code = fault if isinstance(fault, str) else fault.code
        self.where, self.needed, self.is_routine = where, needed, is_routine
        self.is_random = is_random
        self.hooks: list[Hook] = []

    def wraps(
        self, module: str, name: str, where: Question | None = None, during: str = ""
    ) -> Hook:
        """Decorates `wrapper(attachment, original, PARAMETER, ...)`.

        With `during`, the name is wrapped only while that other module executes.
        """
        return self._add(Hook(Event.CALL, module, name, where, during))

    def reads(self, module: str, *names: str) -> None:
        """Declare names that the repair's functions use, and do not wrap."""
        for name in names:
            self._add(Hook(Event.NEVER, module, name))

    def at_start(self, function: Function) -> Function:
        """Decorates `action(attachment)`, for what cannot wait until the hooks are resolved."""
        return self._add(Hook(Event.START, "."))(function)

    def when_ready(self, function: Function) -> Function:
        """Decorates `action(attachment)`, which runs once all the hooks are resolved."""
        return self._add(Hook(Event.READY, "."))(function)

    def before(self, module: str) -> Hook:
        """Decorates `action(attachment)`, which runs just before a module executes."""
        return self._add(Hook(Event.BEFORE, module))

    def if_failed(self, module: str) -> Hook:
        """Decorates `action(attachment, error)`, for a module that raises as it executes."""
        return self._add(Hook(Event.FAILED, module))

    def _add(self, hook: Hook) -> Hook:
        self.hooks.append(hook)
        return hook


def resolve(module: Any, name: str) -> list[tuple[Any, str]]:
    """Each object that has this name, and the name's last part. Raises where there is none."""
    found = []
    for choice in name.split("|"):
        holder, _, last = choice.rpartition(".")
        if holder == "*":
            classes = {id(c): c for c in vars(module).values() if type in type(c).__mro__}
            found += [(owner, last) for owner in classes.values() if last in vars(owner)]
            continue
        owner = getattr(module, holder, None) if holder else module
        inherited = getattr(object, last, None)  # such as `__init__`
        if owner is not None and getattr(owner, last, inherited) is not inherited:
            found.append((owner, last))
    if not found:
        raise Incompatible(f"{module.__name__} has no {name.replace('|', ' or ')}")
    return found


class Incompatible(Exception):
    """The package is not as a repair expects. The message says how."""
