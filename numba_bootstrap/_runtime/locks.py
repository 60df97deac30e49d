"""Holding and releasing locks so that the user's program can never hang.

This module is loaded under the import lock, so it imports nothing that another thread could be
executing, not even `__future__`.
"""

import _imp


class Released:
    """A `with` block without the lock that Python holds for all threads while it asks a finder.

    Whoever imports from inside a finder may wait for a module that another thread is executing, and
    that thread cannot go on without the lock.
    """

    def __enter__(self) -> None:
        self._depth = 0
        while _imp.lock_held():
            try:
                _imp.release_lock()
            except RuntimeError:  # it is another thread's
                break
            self._depth += 1

    def __exit__(self, *_: object) -> None:
        for _level in range(self._depth):
            _imp.acquire_lock()


class TimedLock:
    """Waits so long for the lock, and then goes on without it.

    Its holder may be waiting for an import of this thread's, or be left behind by a fork.
    """

    def __init__(self, seconds: float) -> None:
        from _thread import RLock  # not above, where nothing may fail

        self._lock, self._seconds = RLock(), seconds

    def __enter__(self) -> None:
        self._lock.acquire(timeout=self._seconds)

    def __exit__(self, *details: object) -> None:
        try:
            self._lock.release()
        except RuntimeError:  # this thread went on without it
            pass
