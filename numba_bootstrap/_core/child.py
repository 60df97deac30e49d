"""Running a part of ourselves in a child process, where a crash or a hang of the driver is news.

The child writes one marked line of JSON for each event. Anything else that it prints is kept, in
case it dies.
"""

from __future__ import annotations

import collections
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from typing import Any, Mapping, Sequence

_MARK = "numba-bootstrap-event "


class Lost(Exception):
    """The child crashed or left before its next event. The message says how."""


class Hung(Lost):
    """The child gave no event in time."""


def command(module: str, *args: str) -> list[str]:
    """This interpreter, with its flags, running one of our modules."""
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    return [sys.executable, *flags, "-m", f"numba_bootstrap.{module}", *args]


def emit(**event: Any) -> None:
    """In the child: send an event."""
    print(f"\n{_MARK}{json.dumps(event)}", flush=True)


class Child:
    """A running child. Use it as a context manager, which ends it."""

    def __init__(self, arguments: Sequence[str], environ: Mapping[str, str] | None = None) -> None:
        self._process = subprocess.Popen(
            arguments,
            env={**os.environ, "PYTHONIOENCODING": "utf-8", **(environ or {})},
            stdin=subprocess.DEVNULL,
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

    def next(self, seconds: float) -> dict[str, Any]:
        """The next event, or `Lost`."""
        try:
            event = self._events.get(timeout=seconds)
            if event is not None:
                return event
            status = self._process.wait(seconds)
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
        self._process.kill()
        try:
            self._process.wait(5)
        except subprocess.TimeoutExpired:
            pass  # stuck inside the kernel driver, where no signal reaches
