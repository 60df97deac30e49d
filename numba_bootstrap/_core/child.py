"""Runs a part of ourselves in a child process, so that a crash or a hang can be reported.

The child writes one marked line of JSON for each event. Anything else that it prints is kept, in
case it dies.
"""

from __future__ import annotations

import collections
import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
import time
from typing import Any, Callable, Mapping, Sequence

from . import loader
from .host import Host
from .standard import standard_modules

with standard_modules():
    import queue

_MARK = "numba-bootstrap-event "
_TICK_SECONDS = 0.25
_SET_PARENT_DEATH_SIGNAL = 1
_START = """\
import sys
sys.path[:], sys._numba_bootstrap_role = {path!a}, "command"
if "numba_bootstrap" not in sys.modules:
    from importlib.util import module_from_spec, spec_from_file_location
    spec = spec_from_file_location("numba_bootstrap", {package!a})
    sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
from numba_bootstrap._core.child import follow_parent
follow_parent()
from numba_bootstrap.{module} import main
main(*sys.argv[1:])
"""


class Lost(Exception):
    """The child crashed or left before its next event. The message says how."""


class Hung(Lost):
    """The child gave no event in time."""


def can_start(host: Host) -> bool:
    """Whether the executable is a Python. A frozen or embedding program would start itself."""
    name = os.path.basename(host.executable or "").lower()
    return name.startswith(("python", "pypy")) and not getattr(sys, "frozen", False)


def command(module: str, *args: str, host: Host | None = None) -> list[str]:
    """This interpreter, with its flags and path, running `main(*args)` of one of our modules.

    Unlike with `-m`, nothing is imported from the current directory. `host` names another Python.
    """
    host = host or Host.current()
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    package = os.path.join(os.path.dirname(os.path.dirname(__file__)), "__init__.py")
    start = _START.format(path=list(host.path), package=package, module=module)
    return [host.executable, *flags, "-c", start, *args]


def follow_parent() -> None:
    """In the child: have Linux end this process when its parent ends, however that happens."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def _environ(host: Host) -> dict[str, str]:
    """Ours, such that the child's loader sees what this process's does."""
    environ = {**host.environ, "PYTHONIOENCODING": "utf-8"}
    if "LD_LIBRARY_PATH" in environ or loader.path_at_start(host):
        environ["LD_LIBRARY_PATH"] = loader.path_at_start(host)
    return environ


def lines(host: Host, arguments: Sequence[str], mark: str, seconds: float) -> list[str]:
    """What `python ARGUMENTS` prints after `mark`; nothing if it cannot start, fails or hangs."""
    if not can_start(host):
        return []
    try:
        process = subprocess.Popen(
            [host.executable, "-B", *arguments],
            env=_environ(host),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:
        return []
    try:
        output = process.communicate(timeout=seconds)[0]
    except subprocess.TimeoutExpired:
        return []
    finally:
        _end(process)
    printed = [] if process.returncode else output.decode("utf-8", "replace").splitlines()
    return [line[len(mark) :] for line in printed if line.startswith(mark)]


def _end(process: subprocess.Popen[Any]) -> None:
    process.kill()
    try:
        process.wait(2)
    except subprocess.TimeoutExpired:
        pass  # stuck inside the kernel, where no signal reaches


def emit(**event: Any) -> None:
    """In the child: send an event."""
    print(f"\n{_MARK}{json.dumps(event)}", flush=True)


class Child:
    """A running child. Use it as a context manager, which ends it."""

    def __init__(
        self, arguments: Sequence[str], environ: Mapping[str, str | None] | None = None
    ) -> None:
        """`environ` has the variables to change. None removes one."""
        changed = {**_environ(Host.current()), **(environ or {})}
        self._process = subprocess.Popen(
            arguments,
            env={name: value for name, value in changed.items() if value is not None},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        self._events: queue.Queue[dict[str, Any] | None] = queue.Queue()
        self._noise: collections.deque[str] = collections.deque(maxlen=3)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        for line in self._process.stdout or ():
            if line.startswith(_MARK) and line.endswith("}\n"):
                self._events.put(json.loads(line[len(_MARK) :]))
            elif line.startswith("numba_bootstrap: "):  # the trace of NUMBA_BOOTSTRAP_DEBUG
                sys.stderr.write(line)
            elif line.strip():
                self._noise.append(line.strip())
        self._events.put(None)

    def go(self, word: str = "") -> None:
        """End the child's stdin, for which it may be waiting, with this word."""
        if self._process.stdin and not self._process.stdin.closed:
            with contextlib.suppress(OSError), self._process.stdin:  # it may have ended
                self._process.stdin.write(word)

    def next(self, seconds: float, tick: Callable[[], object] = lambda: None) -> dict[str, Any]:
        """The next event, or `Lost`. `tick` is called several times a second until then."""
        end = time.monotonic() + seconds
        try:
            while (left := end - time.monotonic()) > _TICK_SECONDS:
                with contextlib.suppress(queue.Empty):
                    event = self._events.get(timeout=_TICK_SECONDS)
                    break
                tick()
            else:
                event = self._events.get(timeout=max(left, 0))
            if event is not None:
                return event
            status = self._process.wait(max(seconds, 1))
        except (queue.Empty, subprocess.TimeoutExpired):
            raise Hung(f"it hung: no answer within {seconds:g} s") from None
        if status < 0:
            how = f"crashed with {signal.Signals(-status).name}"
        elif status > 255:
            how = f"crashed with status {status:#x}"
        else:
            how = f"left with status {status}"
        raise Lost(" ".join([f"the process {how}.", *self._noise]))

    def __enter__(self) -> Child:
        return self

    def __exit__(self, *_: object) -> None:
        _end(self._process)
        self.go()
