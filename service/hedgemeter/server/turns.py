"""Let a worker's threads run one at a time, unless one is slow.

Threads are there for the requests that wait: an upload, a slow caller, a stuck store. Quick ones
that run together hand the interpreter's lock from core to core at every numpy or socket call,
which costs 40% more.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock
from time import monotonic


class Turns:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._next_in_line = Lock()
        self._finished = Event()
        self._ends_at = 0.0

    @contextmanager
    def take(self) -> Iterator[None]:
        """Wait until the turn before has finished or run out."""
        with self._next_in_line:
            self._finished.wait(self._ends_at - monotonic())
            self._finished = finished = Event()
            self._ends_at = monotonic() + self._seconds
        try:
            yield
        finally:
            finished.set()
