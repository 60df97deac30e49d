"""Running other programs when Ctrl-C or a signal may come."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from typing import Iterator, Mapping, Sequence


@contextlib.contextmanager
def held() -> Iterator[list[int]]:
    """Only list the signals that would stop us, and act on the last when the block has ended.

    Catching their exceptions is not enough: one can come while `Popen` has not yet returned.
    """
    stops: list[int] = []
    handlers = {}
    for stop in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", None)):
        if stop and callable(signal.getsignal(stop)):  # one that is ignored stays so
            with contextlib.suppress(ValueError):  # in a thread
                handlers[stop] = signal.signal(stop, lambda number, frame: stops.append(number))
    try:
        yield stops
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        if stops:
            signal.raise_signal(stops[-1])


def run_to_its_end(command: Sequence[str], folder: str | None) -> str:
    """Run a program on the terminal, and say how it failed. If we are stopped, it may tidy up."""
    with held() as stops:
        try:
            process = subprocess.Popen(command, cwd=folder)
        except OSError as error:
            return str(error)
        while process.poll() is None and not stops:
            time.sleep(0.05)
        # After Ctrl-C, the terminal has sent the program its own.
        if stops and stops[0] != signal.SIGINT and sys.platform != "win32":
            process.send_signal(signal.SIGINT)  # SIGTERM would end it halfway
        process.wait()
    return f"{command[0]} left with status {process.returncode}" if process.returncode else ""


def run_quietly(
    command: Sequence[str] | str,
    environ: Mapping[str, str],
    folder: str | None = None,
    seconds: float = float("inf"),
) -> tuple[int, str]:
    """The status of a program or a shell's line, and the end of its output.

    Neither it nor its own children outlive the call, a stop or the time limit.
    """
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryFile() as output, held() as stops:
        try:
            process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                env=environ,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            return 127, str(error)
        while process.poll() is None and not stops and time.monotonic() < deadline:
            time.sleep(0.02)
        is_late = process.poll() is None
        _end_with_children(process)
        status = process.wait()
        output.seek(max(output.seek(0, os.SEEK_END) - 100_000, 0))
        text = output.read().decode("utf-8", "replace")
    return status, f"{text}\nTimeoutError: no end within {seconds:g} s" if is_late else text


def _end_with_children(process: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    elif process.poll() is None:
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(process.pid)], capture_output=True)
