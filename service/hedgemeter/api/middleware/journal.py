"""Requests that have been served, waiting to be counted and logged."""

import time
from collections import deque
from threading import Lock
from typing import NoReturn

from hedgemeter.api.middleware.logs import Served, log_requests
from hedgemeter.api.middleware.metrics import Metrics

EXTENSION = "hedgemeter.journal"
BATCH = 32
FLUSH_SECONDS = 0.1


class Journal:
    """In a batch the code stays in the processor's cache, and costs a fraction as much."""

    def __init__(self) -> None:
        self.metrics = Metrics()
        self._waiting: deque[Served] = deque()
        self._flushing = Lock()

    def add(self, served: Served) -> None:
        self._waiting.append(served)
        if len(self._waiting) >= BATCH:
            self.flush()

    def flush(self) -> None:
        with self._flushing:
            batch = [self._waiting.popleft() for _ in range(len(self._waiting))]
            for each in batch:
                self.metrics.observe(each.method, each.route, each.status, each.seconds)
            log_requests(batch)

    def keep_flushing(self) -> NoReturn:
        while True:
            time.sleep(FLUSH_SECONDS)
            self.flush()
