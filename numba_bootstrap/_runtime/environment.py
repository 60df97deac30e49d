"""Environment variables that are ours: set, marked for child processes, and taken back."""

from __future__ import annotations

import os
import sys

# A child inherits our variables, and must not take them for the user's: it may run in another
# environment. So NAME=value comes with BOOTSTRAP_SET_NAME=value. The mark avoids the prefix
# NUMBA_, since any change to such a variable makes Numba reload its configuration.
MARK = "BOOTSTRAP_SET_"
# All that any release has set. A mark on another name is someone else's variable.
OURS = (
    "NUMBA_CUDA_USE_NVIDIA_BINDING", "ASTCANOPY_CLANG_RESOURCE_DIR", "ROCM_PATH", "ROCM_HOME",
    "ROCMLITE_LIBRARY_PATH", "HSAILBIN", "NUMBA_HSA_DRIVER", "NUMBA_ROCM_BC_PATH",
    "NUMBA_HIP_LIBCLANG_FILE", "NUMBA_CAPTURED_ERRORS",
)  # fmt: skip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    Follower = Callable[[Any, "str | None"], None]


class Variables:
    """The variables that this process has changed."""

    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        self._before: dict[str, str | None] = {}
        self._followers: dict[str, Follower] = {}
        self._handed_down: dict[str, str | None] = {}

    def follow(self, name: str, follower: Follower) -> None:
        """Have `follower(config, value)` keep `numba.config` in step with a variable."""
        self._followers[name] = follower
        if name in self._before:
            self._write(name, os.environ.get(name))

    def drop_inherited(self) -> None:
        """Forget what a parent process decided, so that this one decides for itself."""
        for name in OURS:
            if MARK + name in os.environ:
                if os.environ.get(name) == os.environ[MARK + name]:
                    self._change(name, None)
                self._change(MARK + name, None)

    def set(self, name: str, value: str) -> None:
        """Set a variable. One that the user had set stays theirs, in its corrected form."""
        if os.environ.get(name) != value:
            if name not in os.environ:
                self._change(MARK + name, value)
            self._change(name, value)
            self.values[name] = value

    def hand_down(self, name: str, value: str | None) -> None:
        """Have child processes inherit another value of a variable that we have set, or none."""
        for each in (name, MARK + name):
            self._handed_down[each] = value
            os.putenv(each, value or "")  # on Windows, which alone needs this, empty is unset

    def for_child(self, environ: Mapping[str, str]) -> dict[str, str]:
        """A copy of our variables, as a child should inherit them."""
        changed = dict(environ)
        for name, value in self._handed_down.items():
            plain = name[len(MARK) :] if name.startswith(MARK) else name
            if environ.get(plain) == environ.get(MARK + plain) == self.values.get(plain, ""):
                del changed[name]
                changed.update({name: value} if value else {})
        return changed

    def ignore(self, name: str) -> None:
        """Remove a variable whose value cannot work."""
        self._change(name, None)

    def as_they_were(self) -> dict[str, str | None]:
        """Each variable that we have changed, with the value that it had; None if it had none."""
        return dict(self._before)

    def undo(self) -> None:
        """Restore every variable, except those that the user has set since."""
        for name, value in self._before.items():
            ours = self.values.get(name[len(MARK) :] if name.startswith(MARK) else name)
            if os.environ.get(name) == ours:
                self._write(name, value)
        self._before.clear()
        self.values.clear()

    def _change(self, name: str, value: str | None) -> None:
        self._before.setdefault(name, os.environ.get(name))
        self._write(name, value)

    def _write(self, name: str, value: str | None) -> None:
        """Change the environment, and Numba's view of it, without making Numba reload."""
        config = sys.modules.get("numba.core.config")
        seen = getattr(getattr(config, "_env_reloader", None), "old_environ", {})
        for environ in (os.environ, seen) if name.startswith("NUMBA_") else (os.environ,):
            if value is None:
                environ.pop(name, None)
            else:
                environ[name] = value
        if config is not None and name in self._followers:
            self._followers[name](config, value)
