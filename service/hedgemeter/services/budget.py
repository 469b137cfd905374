"""A replica's one budget of memory and spool space, and each request's claim on it.

The server opens a claim for every request, and closes it once the reply has been sent. Code that
is about to hold something large calls `take`. Outside a server there is no limit.
"""

import mmap
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import IntEnum
from pathlib import Path
from threading import Lock, Semaphore
from typing import Self

import numpy as np

from hedgemeter.errors import TooLarge, Unavailable

MB = 2**20
LEAST_MEMORY_MB, USUAL_MEMORY_MB = 256, 2048
WORKER_MB = 512
"""What a worker needs outside the budget, for its code, caches and connections."""
BULK_SHARE = 0.75
"""Files and exports stop at this share, so that there is always room for a question."""
SPACE_SECONDS = 10
TURN_SECONDS = 120
MOST_IN_QUEUE = 64
POLL_SECONDS = 0.05
ALLOWANCE = MB
"""A request that holds no more than this is never refused."""

BUSY = "This replica is busy with other large requests. Try again shortly."


class Resource(IntEnum):
    MEMORY = 0
    SPOOL = 1


IN_WORDS = {Resource.MEMORY: "memory", Resource.SPOOL: "temporary space"}


def default_memory_mb(workers: int, root: Path = Path("/")) -> int:
    """The usual budget, or less where a container's limit would not leave the workers theirs."""
    limits = [limit // MB for limit in _memory_limits(root)]
    fitting = [max(limit - workers * WORKER_MB, limit // 3, LEAST_MEMORY_MB) for limit in limits]
    return min([USUAL_MEMORY_MB, *fitting])


def _memory_limits(root: Path) -> Iterator[int]:
    """The limit of each control group that holds this process, in either version of cgroups."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, path = line.split(":", 2)
            name = "memory.limit_in_bytes" if controller else "memory.max"
            for group in [own := Path(path.lstrip("/")), *own.parents]:
                with suppress(OSError, ValueError):  # Without a limit, it is missing or says "max".
                    yield int((root / "sys/fs/cgroup" / controller / group / name).read_text())


class Budget:
    """The limits, and an account for each worker, in memory that forked workers share."""

    def __init__(self, memory: int, spool: int, accounts: int = 1) -> None:
        self.limits = memory, spool
        cells = np.frombuffer(mmap.mmap(-1, 8 * (1 + accounts * len(Resource))), np.int64)
        self._last_refusal = cells[:1].view(np.float64)
        self._accounts = cells[1:].reshape(accounts, len(Resource))
        self._lock = Lock()
        self.spend_as(0)

    def spend_as(self, worker_number: int) -> None:
        self._own = self._accounts[worker_number]

    def write_off(self, worker_number: int) -> None:
        """Free what a dead worker held."""
        self._accounts[worker_number] = 0

    def add(self, resource: Resource, amount: int) -> None:
        with self._lock:
            self._own[resource] += amount

    def try_to_add(self, resource: Resource, amount: int, share: float) -> bool:
        # Adding before checking means that two workers can both be refused, but never both
        # overdraw. They thus need no shared lock, which a killed worker might never release.
        self.add(resource, amount)
        if self.used(resource) <= share * self.limits[resource]:
            return True
        self.add(resource, -amount)
        self._last_refusal[0] = time.monotonic()
        return False

    def used(self, resource: Resource) -> int:
        return int(self._accounts[:, resource].sum())

    @property
    def is_short(self) -> bool:
        """Whether it is overdrawn, or a request in any worker is waiting for room."""
        overdrawn = any(self.used(each) > self.limits[each] for each in Resource)
        return overdrawn or time.monotonic() - float(self._last_refusal[0]) < 1


class Claim:
    """What one request holds: memory, spool space, and one of a worker's `slots` for computing."""

    def __init__(self, budget: Budget, slots: Semaphore | None = None) -> None:
        self._budget = budget
        self._slots = slots
        self._has_slot = False
        self.held = [0] * len(Resource)

    def __enter__(self) -> Self:
        """Make it the current claim, once a slot is free."""
        self._outer = _CURRENT.set(self)
        self.take_slot()
        return self

    def __exit__(self, *_: object) -> None:
        self.release_slot()
        for resource in Resource:
            self.hold(resource, 0)
        _CURRENT.reset(self._outer)

    def take_slot(self) -> None:
        if self._slots and not self._has_slot:
            self._has_slot = self._slots.acquire()

    def release_slot(self) -> None:
        """Let another request compute. Call this before any wait that may be long."""
        if self._slots and self._has_slot:
            self._has_slot = False
            self._slots.release()

    def try_to_take(self, resource: Resource, amount: int, share: float) -> bool:
        if (total := self.held[resource] + amount) <= ALLOWANCE:
            self.hold(resource, total)
            return True
        if total > (most := share * self._budget.limits[resource]):
            raise TooLarge(
                f"This request needs more than the {most / MB:,.0f} MB of {IN_WORDS[resource]} "
                "that a replica can give it. Use fewer rows or less to display, or have the "
                f"operator raise HEDGEMETER_{resource.name}_MB."
            )
        if granted := self._budget.try_to_add(resource, amount, share):
            self.held[resource] = total
        return granted

    def take(self, resource: Resource, amount: int, share: float) -> None:
        deadline = time.monotonic() + SPACE_SECONDS
        while not self.try_to_take(resource, amount, share):
            self.release_slot()
            if time.monotonic() > deadline:
                raise Unavailable(BUSY)
            time.sleep(POLL_SECONDS)

    def hold(self, resource: Resource, amount: int) -> None:
        """Record that the request now holds exactly this much, whether or not there is room."""
        if amount != self.held[resource]:
            self._budget.add(resource, amount - self.held[resource])
            self.held[resource] = amount


_CURRENT: ContextVar[Claim] = ContextVar("claim")
_UNLIMITED = Budget(2**60, 2**60)


def current_claim() -> Claim:
    return _CURRENT.get(None) or Claim(_UNLIMITED)


def take(resource: Resource, amount: int, share: float = BULK_SHARE) -> None:
    """Hold `amount` more bytes for this request, waiting briefly for room.

    Raises `TooLarge` if the request can never fit, and `Unavailable` if it does not fit now.
    """
    current_claim().take(resource, amount, share)


@contextmanager
def borrowing() -> Iterator[None]:
    """Give back, at the end of the block, the memory that was taken inside it."""
    claim = current_claim()
    before = claim.held[Resource.MEMORY]
    try:
        yield
    finally:
        claim.hold(Resource.MEMORY, min(before, claim.held[Resource.MEMORY]))


class Queue:
    """A kind of slow work, of which a worker does one piece at a time."""

    def __init__(self) -> None:
        self._room = Semaphore(MOST_IN_QUEUE)
        self._turn = Semaphore()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until earlier work is done. Raises `Unavailable` if the queue is too long."""
        current_claim().release_slot()
        with _holding(self._room, 0), _holding(self._turn, TURN_SECONDS):
            yield


@contextmanager
def _holding(semaphore: Semaphore, patience: float) -> Iterator[None]:
    if not semaphore.acquire(timeout=patience):
        raise Unavailable(BUSY)
    try:
        yield
    finally:
        semaphore.release()
