"""An import hook that runs callbacks around a module's execution, and finds nothing by itself."""

from __future__ import annotations

import sys
from _thread import get_ident

from .locks import Released

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

    Callback = Callable[[ModuleType, "BaseException | None"], object]

BEFORE, AFTER = "before", "after"


class ImportHook:
    """A finder for `sys.meta_path`. A watched name that ends in "*" covers a package's modules."""

    def __init__(self) -> None:
        self.finding: dict[str, Callable[[str], object]] = {}  # called before a module is sought
        self._watchers: dict[str, list[tuple[str, Callback]]] = {}
        self._asking: set[tuple[int, str]] = set()

    def watch(self, name: str, event: str, callback: Callback) -> Callable[[], None]:
        """Call `callback(module, error)` BEFORE a module executes, or AFTER, even if it has raised.

        Returns a function that ends this.
        """
        watchers = self._watchers.setdefault(name, [])
        watchers.append((event, callback))
        module = sys.modules.get(name)
        if type(module).__name__ == "_LazyModule":  # which was found, and is yet to execute
            spec = object.__getattribute__(module, "__spec__")
            if type(spec.loader) is not _Loader:
                spec.loader = _Loader(self, spec)
        return lambda: watchers.remove((event, callback))

    def once_executed(
        self, name: str, callback: Callable[[ModuleType], object]
    ) -> Callable[[], None]:
        """As `watch`: call back each time that a module has executed well, and now if it has."""
        runs: dict[int, tuple[object]] = {}

        def once(module: ModuleType, error: BaseException | None = None) -> None:
            run = (module.__spec__,)  # each execution has its own
            if error is None and runs.setdefault(id(module.__spec__), run) is run:
                callback(module)

        end = self.watch(name, AFTER, once)
        module = _executed(name)
        if module is not None:
            once(module)
        return end

    def can_find(self, name: str) -> bool:
        """Whether a module of a package that is loaded exists. Nothing is executed."""
        return name in sys.modules or self._spec_of(name) is not None

    def _spec_of(self, name: str) -> ModuleSpec | None:
        parent = name.rpartition(".")[0]
        if parent in sys.modules:
            path = getattr(sys.modules[parent], "__path__", None)
        else:
            path = getattr(parent and self._spec_of(parent), "submodule_search_locations", None)
        return self._ask_others(name, path) if path else None

    def fire(
        self, event: str, name: str, module: ModuleType, error: BaseException | None = None
    ) -> None:
        """Run the callbacks for one event, in the order of their registration."""
        for watcher in self._watching(name):
            if watcher[0] == event and watcher in self._watching(name):  # it may have ended since
                watcher[1](module, error)

    def _watching(self, name: str) -> list[tuple[str, Callback]]:
        family = name.rpartition(".")[0] + ".*"
        return self._watchers.get(name, []) + self._watchers.get(family, [])

    def remove(self) -> None:
        """Stop watching, also for modules that are found but not yet executed."""
        self._watchers.clear()
        if self in sys.meta_path:
            sys.meta_path.remove(self)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Ask the other finders, and wrap the loader that they give."""
        key = (get_ident(), name)
        # numba-cuda's finder asks every finder in its turn, this one included.
        if not self._watching(name) or key in self._asking:
            return None
        self._asking.add(key)
        try:
            if name in self.finding:
                with Released():
                    self.finding[name](name)
            spec = self._ask_others(name, path, target)
            if spec is not None and hasattr(spec.loader, "exec_module"):
                spec.loader = _Loader(self, spec)  # type: ignore[assignment]
            return spec
        finally:
            self._asking.discard(key)

    def _ask_others(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        finders = [f for f in sys.meta_path if f is not self and hasattr(f, "find_spec")]
        return next(filter(None, (f.find_spec(name, path, target) for f in finders)), None)


def begun(name: str) -> ModuleType | None:
    """The module, if it has begun to execute. A mock, a stub or a lazy module is left untouched."""
    module = sys.modules.get(name)
    return module if type(module) is type(sys) and vars(module).get("__spec__") else None


def _executed(name: str) -> ModuleType | None:
    """The module, if it has executed. Waits for another thread that is still executing it."""
    if _is_executing(begun(name)):
        with Released():
            __import__(name)
    return None if _is_executing(begun(name)) else begun(name)


def _is_executing(module: ModuleType | None) -> bool:
    return module is not None and getattr(module.__spec__, "_initializing", False)


class _Loader:
    """Stands in for the real loader until the module executes, and leaves no trace on it."""

    def __init__(self, hook: ImportHook, spec: ModuleSpec) -> None:
        self._hook = hook
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self._loader.__class__  # for `isinstance`

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self._loader.__reduce_ex__(protocol)  # a pickle cannot take the hook along

    def __copy__(self) -> _Loader:
        return self

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        try:
            self._hook.fire(BEFORE, self._spec.name, module)
            self._loader.exec_module(module)
        except BaseException as error:
            self._hook.fire(AFTER, self._spec.name, module, error)
            raise
        self._hook.fire(AFTER, self._spec.name, module)
