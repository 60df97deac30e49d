"""The one mechanism that applies repairs to a package, and has them step aside."""

from __future__ import annotations

import sys

from .._core import log
from .._core.errors import BootstrapError
from .._core.host import Host
from .hook import AFTER, BEFORE
from .patches import Patches, function_of
from .repair import Hook, Incompatible, Instead, Repair, resolve
from .session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from inspect import Signature
    from types import ModuleType
    from typing import Any

    from .calls import Original
    from .hook import Callback


class Attachment:
    """Applies repairs to one package, and tracks which are active. If `late`, it has loaded."""

    def __init__(
        self,
        session: Session,
        host: Host,
        package: str,
        late: bool = False,
        patches: Patches | None = None,
    ) -> None:
        self.session = session
        self.host = host
        self.package = package
        self.label = package  # as messages name it
        self.names: Mapping[str, Sequence[tuple[str, str]]] = {}  # a target's own, for hooks
        self.late = late
        self.patches = patches or session.patches  # those that end with this import of the package
        self._unresolved: dict[Repair, list[Hook]] = {}
        self._off: dict[Repair, str] = {}  # and why
        self._settled = False

    def module(self, name: str) -> str:
        """The full name of a hook's module."""
        return (self.package + name).rstrip(".") if name.startswith(".") else name

    def applied(self, repair: Repair, what: str) -> None:
        """Note that a repair is now in force."""
        log.debug("repair %s: %s", repair.code, what)
        self.session.repairs[repair.code] = what

    def apply(self, *repairs: Repair) -> None:
        """Put these in place as the package's modules execute, in this order."""
        for repair in repairs:
            self._attempt(repair, self._start, repair)
        self._on(self.package, AFTER, self._finish)
        if self.late:
            self._settle()

    def loaded(self, name: str) -> Any:
        """A hook's module, which has begun to execute."""
        return sys.modules[self.module(name)]

    def blame(self, error: Exception) -> None:
        """If a repair should have prevented this error, report why it has not."""
        text = f"{type(error).__name__}: {error}"
        for repair in list(self._unresolved):
            if repair.fault is None or not repair.fault.search(text):
                continue
            if repair in self._off and self.needs(repair) is not False:
                self._report(repair)
            elif repair.code not in self.session.repairs and self.needs(repair):
                self._step_aside(
                    repair, f"{self.label} no longer calls the function that it patches"
                )

    def is_spared(self, repair: Repair) -> bool:
        """Whether this release of the package cannot have the repair's fault."""
        try:
            return repair.where is not None and repair.where(self) is False
        except Exception:
            return False

    def needs(self, repair: Repair) -> bool | None:
        """Whether the package fails here without this repair; None until an error shows it."""
        try:
            concerned = repair.where is None or repair.where(self)
            return concerned and (repair.needed(self) if repair.needed else None)
        except Exception:
            return None

    def _start(self, repair: Repair) -> None:
        concerned = True if repair.where is None else repair.where(self)
        if concerned is False:
            return
        self.session.ready.add(repair.code)
        self._unresolved[repair] = []
        if repair.code in self.session.disabled:
            self._off[repair] = ""
            return
        hooks = {hook: hook.where is None or hook.where(self) for hook in repair.hooks}
        if concerned is None or None in hooks.values():
            raise Incompatible(f"how {self.label} works cannot be read from its source")
        used = [hook for hook in hooks if hooks[hook] and hook.name]
        for hook in (hook for hook in hooks if hooks[hook] and not hook.name):
            for module, name in self.names.get(hook.module, ()):
                used.append(Hook(module, name))
                used[-1].wrapper = hook.wrapper
        self._unresolved[repair] = used
        for hook in used:
            self._watch(repair, hook)
        for module, action in repair.before_module.items():
            self._before(repair, self.module(module), action)

    def _on(self, name: str, event: str, callback: Callback) -> None:
        self.patches.on_undo(self.session.hook.watch(name, event, callback))

    def _before(self, repair: Repair, name: str, action: Callable[..., object]) -> None:
        if name == self.package:  # which is about to execute, or has
            self._attempt(repair, action, self)
        else:
            self._on(name, BEFORE, lambda module, error: self._attempt(repair, action, self))

    def _watch(self, repair: Repair, hook: Hook) -> None:
        name = self.module(hook.during or hook.module)
        lent: dict[str, Patches] = {}

        def lend(module: ModuleType) -> None:
            __import__(hook.module)
            patches = lent[module.__name__] = Patches()
            self._wrap(repair, hook, sys.modules[hook.module], patches)

        def executed(module: ModuleType) -> None:
            if hook.wrapper is None:
                resolve(module, hook.name)
            elif not hook.during:
                self._wrap(repair, hook, module, self.patches)
            if repair.on_ready and self._unresolved[repair] == [hook]:
                repair.on_ready(self)
            self._unresolved[repair] = [h for h in self._unresolved[repair] if h is not hook]

        if hook.during:
            self._on(name, BEFORE, lambda module, error: self._attempt(repair, lend, module))
            self._on(name, AFTER, lambda module, error: lent.pop(module.__name__, Patches()).undo())
            if name == self.package and not self.late:  # which is about to execute
                self._attempt(repair, lend, sys.modules[name])
        self.patches.on_undo(
            self.session.hook.once_executed(name, lambda m: self._attempt(repair, executed, m))
        )

    def _wrap(self, repair: Repair, hook: Hook, module: ModuleType, patches: Patches) -> None:
        from .calls import signature_of  # so that the import line does not load that file

        for owner, name in resolve(module, hook.name):
            signature = None
            if hook.parameters:
                signature = signature_of(function_of(owner, name), hook.parameters)
                for lacking in set(hook.parameters) - set(signature.parameters):
                    raise Incompatible(f"{owner.__name__}.{name} has no parameter {lacking}")
            patches.wrap(owner, name, self._handler(repair, hook, signature))

    def _handler(
        self, repair: Repair, hook: Hook, signature: Signature | None
    ) -> Callable[..., Any]:
        from .calls import Original

        def handle(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            original = Original(function, args, kwargs)
            try:
                values = original.arguments(signature, hook.parameters) if signature else []
                call = (hook.wrapper, self, original, *values)
            except TypeError:  # the call does not fit, and gets the function's own error
                call = None
            try:
                done = call and self._attempt(repair, *call, original=original)
                return done[0] if done else original()
            finally:
                original.error = None  # or a cycle would keep the caller's arrays alive

        return handle

    def _attempt(self, repair: Repair, action: Any, *args: Any, original: Any = None) -> list[Any]:
        """Run a repair's code, and give its result in a list. If it fails, the list is empty."""
        if repair in self._off:
            return []
        meant = []
        try:
            return [action(*args)]
        except BootstrapError:
            raise
        except Instead as instead:
            meant.append(instead.error)
        except Exception as error:
            if original and original.error is error:
                raise
            kind, text = type(error), str(error)
        if meant:
            raise meant.pop()
        if not (original and _is_excused(kind, original)):
            why = text if kind is Incompatible else f"it failed with {kind.__name__}: {text}"
            self._step_aside(repair, why)
        return []

    def _step_aside(self, repair: Repair, why: str) -> None:
        log.debug("repair %s steps aside: %s", repair.code, why)
        self._off[repair] = self.session.incompatible[repair.code] = why
        self.patches.on_undo(lambda: self.session.incompatible.pop(repair.code, None))
        self._unresolved.setdefault(repair, [])
        if self._settled and self.needs(repair):
            self._report(repair)

    def _finish(self, module: ModuleType, error: BaseException | None) -> None:
        """The package has loaded, or has failed to."""
        try:
            for repair in list(self._unresolved):
                if repair.on_failure and isinstance(error, Exception):
                    self._attempt(repair, repair.on_failure, self, error)
        finally:
            self._settle()

    def _settle(self) -> None:
        """Turn off each repair whose module is missing, and report those that are needed."""
        for repair, hooks in list(self._unresolved.items()):
            for name in {self.module(hook.during or hook.module) for hook in hooks}:
                if repair not in self._off and self._lacks(name.rstrip(".*")):
                    self._step_aside(repair, f"there is no module {name.rstrip('.*')}")
        self._settled = True
        for repair in list(self._off):
            if self.needs(repair):
                self._report(repair)

    def _lacks(self, name: str) -> bool:
        own = name.startswith(self.package.partition(".")[0] + ".")
        return own and not self.session.hook.can_find(name)

    def _report(self, repair: Repair) -> None:
        """A repair that is needed is off. That warns, unless the user has switched it off."""
        from .._faults.settings import needed_repair

        finding = needed_repair(repair.code, self._off[repair])
        if self.session.strict and self._off[repair]:
            raise BootstrapError(str(finding))
        self.session.record([finding])


def _is_excused(kind: type[Exception], original: Original) -> bool:
    """A wrapper's error says nothing against its repair if the call itself fails in that way."""
    try:
        if original.error is None:
            original()
    except Exception:
        pass  # it is kept for the caller
    return kind in (MemoryError, RecursionError, type(original.error))
