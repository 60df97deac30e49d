"""How a repair is declared. `attachment.py` applies it, and docs/architecture.md has the rules."""

from __future__ import annotations

from .watchlist import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import CodeType
    from typing import Any, TypeVar

    from .._faults import Fault

    Function = TypeVar("Function", bound=Callable[..., Any])
    # Is handed the attachment. None means that the answer cannot be known.
    Question = Callable[[Any], "bool | None"]


class Hook:
    """A name in a module, which a repair wraps or reads.

    A module that starts with a dot is in the repaired package. A name is "function" or
    "Class.method". "*.method" stands for each class that has the method, and "first|second" for
    each of the two that exists; at least one must. Without a name, `module` is a key of the
    target's `names`.
    """

    def __init__(
        self, module: str, name: str, where: Question | None = None, during: str = ""
    ) -> None:
        self.module, self.name, self.where, self.during = module, name, where, during
        self.wrapper: Any = None  # which a name that is only read does not get

    def __call__(self, wrapper: Function) -> Function:
        self.wrapper = wrapper
        return wrapper

    @property
    def parameters(self) -> tuple[str, ...]:
        """Those that the wrapper uses. They follow its own two, the attachment and the original."""
        code: CodeType = self.wrapper.__code__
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
        self.before_module: dict[str, Any] = {}
        self.on_ready: Callable[..., object] | None = None
        self.on_failure: Callable[..., object] | None = None

    def wraps(
        self, module: str, name: str = "", where: Question | None = None, during: str = ""
    ) -> Hook:
        """Decorates `wrapper(attachment, original, PARAMETER, ...)`.

        With `during`, the name is wrapped only while that other module executes.
        """
        self.hooks.append(Hook(module, name, where, during))
        return self.hooks[-1]

    def reads(self, module: str, *names: str) -> None:
        """Declare names that the repair's functions use, and do not wrap."""
        self.hooks += [Hook(module, name) for name in names]

    def before(self, module: str = ".") -> Callable[[Function], Function]:
        """Decorates `action(attachment)`, which runs just before a module executes.

        For the package itself it also runs at a late import.
        """
        return lambda action: self.before_module.setdefault(module, action)

    def when_ready(self, action: Function) -> Function:
        """Decorates `action(attachment)`, which runs once all the hooks are resolved."""
        self.on_ready = action
        return action

    def if_failed(self, action: Function) -> Function:
        """Decorates `action(attachment, error)`, which runs if the package fails to import."""
        self.on_failure = action
        return action


def repairs_in(file: str) -> list[Repair]:
    """Load one of our modules, and return the repairs that it declares, in their order."""
    return [value for value in vars(load(file)).values() if isinstance(value, Repair)]


def backends_repairs(backend: str, files: Iterable[str] | None = None) -> list[Repair]:
    """Load these files of a backend's table, or all of them, and return their repairs."""
    files = load(f"_{backend}.registry").REPAIRS if files is None else files
    return [repair for file in files for repair in repairs_in(f"_{backend}.repairs.{file}")]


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


class Instead(Exception):
    """Carries an error that a repair means to raise. Any other error is a failure of the repair."""

    def __init__(self, error: Exception) -> None:
        self.error = error
