"""A gunicorn worker that gives each connection a thread, and cuts off callers who stall.

gunicorn's own threaded worker lets stalled callers take every thread, and its asyncio worker waits
for them until it runs out of files. So this is a `worker_class` of our own. gunicorn still speaks
the HTTP, through the base class on which its gevent worker is built.
"""

import math
import os
import resource
import select
import socket
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from http import HTTPStatus
from threading import Semaphore, Thread
from typing import Any

from gunicorn import util
from gunicorn.http.errors import LimitRequestHeaders, ParseException
from gunicorn.workers.base_async import AsyncWorker
from werkzeug.exceptions import ClientDisconnected

from hedgemeter.api.problems import problem
from hedgemeter.services.budget import MB, Claim, Resource, current_claim

FEWEST_CONNECTIONS, MOST_CONNECTIONS = 32, 1000
SPARE_FILES = 256
"""How many open files are kept free for the store, and for reading uploads."""
SLOTS = 8
"""How many requests compute at once. One that waits for something else gives up its slot."""
PROBES = ("/healthz", "/readyz")

IDLE_SECONDS = 620
"""How long a connection may idle. It outlasts the 600 s that Google's load balancers keep one."""
SILENCE_SECONDS = 60
"""How long a caller may stall while sending a request or reading its reply."""
SHORT_SECONDS = 4
"""How long a caller may stall while another request is waiting for room in the budget."""
STOPPING_SECONDS = 1
"""How long a connection may idle once the worker is stopping."""
DISCARDING_SECONDS = 30
TICK_SECONDS = 0.25

BLOCK_BYTES = 128 * 1024
MOST_HEAD_BYTES = 256 * 1024
TCP_NOTSENT_LOWAT = getattr(socket, "TCP_NOTSENT_LOWAT", 25)
"""conda's builds of Python lack this constant, so its value on Linux stands in."""

BROKEN_OFF = "The body was cut short or damaged, so none of it was used. Send it again."
LONG_HEAD = (
    f"A request's address and headers take at most {MOST_HEAD_BYTES // 1024} KB, in 100 headers. "
    "Shorten the query, or clear this site's cookies."
)


class Socket(socket.socket):
    """A caller's socket, which knows since when it has been waiting for that caller."""

    def __init__(self, accepted: socket.socket) -> None:
        super().__init__(fileno=accepted.detach())
        self.setblocking(True)
        with suppress(OSError):  # Or the system holds megabytes for each caller who does not read.
            self.setsockopt(socket.IPPROTO_TCP, TCP_NOTSENT_LOWAT, BLOCK_BYTES)
        self.waiting_since: float | None = time.monotonic()
        self.is_serving = False
        self.head_bytes = 0

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        if not self.is_serving and self.head_bytes > MOST_HEAD_BYTES:
            self.head_bytes = 0
            raise LimitRequestHeaders(LONG_HEAD)
        data = b""
        with self._waiting(), suppress(ConnectionError):
            data = super().recv(min(size, BLOCK_BYTES), flags)
        if not self.is_serving:
            self.head_bytes += len(data)
        elif data:
            current_claim().take_slot()
        else:
            raise ClientDisconnected(BROKEN_OFF)  # gunicorn would pass off the part as the whole.
        return data

    def sendall(self, data: Any, flags: int = 0, /) -> None:
        # The memory that made the reply is free again. Only these bytes are still held.
        current_claim().hold(Resource.MEMORY, len(data))
        for start in range(0, len(data), BLOCK_BYTES):
            with self._waiting():
                super().sendall(data[start : start + BLOCK_BYTES], flags)

    def cut_off(self) -> None:
        """From any thread: end the wait, and with it the connection."""
        with suppress(OSError):
            self.shutdown(socket.SHUT_RDWR)

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        current_claim().release_slot()
        self.waiting_since = time.monotonic()
        try:
            yield
        finally:
            self.waiting_since = None


class Worker(AsyncWorker):  # type: ignore[misc]
    """Its `app` is the `Server`, which has the replica's budget and settings."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._connections: set[Socket] = set()
        # Each connection may have a file open as well, for its body or its reply.
        self._most = max((_allow_many_files() - SPARE_FILES) // 2, FEWEST_CONNECTIONS)
        self._slots = Semaphore(SLOTS)
        # Each probe has a slot of its own, since /readyz can be stuck on the store.
        self._slots_of_probes = {path: Semaphore() for path in PROBES}
        self._stop_at = math.inf
        self._next_tick = 0.0

    def run(self) -> None:
        (listener,) = self.sockets
        while time.monotonic() < self._stop_at and self.ppid == os.getppid():
            self._tick()
            if len(self._connections) > self._most:
                self._make_room()
            elif select.select([listener], [], [], TICK_SECONDS)[0]:
                self._accept(listener)
        self.alive = False
        listener.close()  # A caller who is refused knows that it is safe to try elsewhere.
        deadline = time.monotonic() + self.cfg.graceful_timeout
        while self._connections and time.monotonic() < deadline:
            self._tick()
            time.sleep(TICK_SECONDS / 5)

    def handle_exit(self, *_: Any) -> None:
        """On SIGTERM, fail /readyz but go on serving until load balancers have noticed."""
        if self._stop_at == math.inf:  # A second signal may interrupt the first.
            self._stop_at = time.monotonic() + self.app.settings.draining_time
            self.app.draining.set()

    def handle_request(self, listener: Any, request: Any, caller: Socket, address: Any) -> Any:
        if self.app.draining.is_set():
            request.force_close()
        # Headers may follow a body too, and gunicorn would hold a hundred of the longest.
        request.body.reader.limit_trailer_section = BLOCK_BYTES
        caller.is_serving, caller.head_bytes = True, 0
        try:
            with Claim(self.app.budget, self._slots_of_probes.get(request.path, self._slots)):
                return super().handle_request(listener, request, caller, address)
        finally:
            _discard(request, caller)
            caller.is_serving = False

    def handle_error(self, request: Any, caller: Socket, address: Any, error: Any) -> None:
        if not isinstance(error, LimitRequestHeaders):
            super().handle_error(request, caller, address, error)
            return
        reply = problem(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, LONG_HEAD)
        reply.headers["Connection"] = "close"
        with suppress(OSError, LimitRequestHeaders):
            caller.sendall(f"HTTP/1.1 {reply.status}\r\n{reply.headers}".encode() + reply.data)
            util.close_graceful(caller, max_drain=MB)

    def timeout_ctx(self) -> AbstractContextManager[None]:
        """gunicorn's hook for timing out an idle connection, which `_tick` does here."""
        return nullcontext()

    def _accept(self, listener: Any) -> None:
        try:
            accepted, address = listener.accept()
            self._connections.add(connection := Socket(accepted))
            Thread(target=self._serve, args=(listener, connection, address), daemon=True).start()
        except (BlockingIOError, ConnectionError):
            pass  # Another worker has taken it, or the caller has gone.
        except OSError:
            self._make_room()  # There are no more files.
        except RuntimeError:  # There are no more threads, so leave some for reading uploads.
            self._connections.discard(connection)
            connection.close()
            self._most = max(len(self._connections) // 2, FEWEST_CONNECTIONS)

    def _serve(self, listener: Any, connection: Socket, address: Any) -> None:
        try:
            self.handle(listener, connection, address)
        finally:
            self._connections.discard(connection)

    def _make_room(self) -> None:
        if waits := self._waits():
            self._cut_off(max(waits, key=waits.__getitem__))
        else:
            time.sleep(TICK_SECONDS)

    def _tick(self) -> None:
        """Tell gunicorn that the worker lives, and cut off those who have stalled for too long."""
        if time.monotonic() < self._next_tick:
            return
        self._next_tick = time.monotonic() + TICK_SECONDS
        self.notify()
        within_request = SHORT_SECONDS if self.app.budget.is_short else SILENCE_SECONDS
        between_requests = IDLE_SECONDS if self.alive else STOPPING_SECONDS
        for connection, seconds in self._waits().items():
            if seconds > (within_request if connection.is_serving else between_requests):
                self._cut_off(connection)

    def _waits(self) -> dict[Socket, float]:
        """For each connection that is waiting for its caller, how many seconds it has waited."""
        now, connections = time.monotonic(), self._connections.copy()
        return {each: now - since for each in connections if (since := each.waiting_since)}

    def _cut_off(self, connection: Socket) -> None:
        self._connections.discard(connection)
        connection.cut_off()


def _discard(request: Any, caller: Socket) -> None:
    """Read and drop the rest of a body. A caller who is cut off while sending gets no reply."""
    deadline = time.monotonic() + DISCARDING_SECONDS
    with suppress(ClientDisconnected, ParseException, OSError):
        while request.body.read(BLOCK_BYTES):
            if time.monotonic() > deadline:
                caller.cut_off()


def _allow_many_files() -> int:
    """Raise the soft limit on open files, which is often 1,024 or less, and say how many to use."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MOST_CONNECTIONS + SPARE_FILES
    if 0 <= soft < wanted:  # No limit is written as -1.
        soft = hard if 0 <= hard < wanted else wanted
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
        return soft
    return wanted
