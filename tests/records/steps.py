"""Control over a replica at each of its calls to the store."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import count
from threading import Semaphore
from unittest.mock import patch

from hedgemeter.api.context import EXTENSION
from hedgemeter.services.retention import sweep
from hedgemeter.store.collections import COLLECTIONS

RACES = int(os.environ.get("RACES", "25"))
"""How many races of each kind are run."""
RETENTION_DAYS = 30
WRITES = ("put", "append", "touch", "delete")
STEPS = (*WRITES, "get_many", "ids", "parents", "versions")


class Death(BaseException):
    """Like a kill, it is not something that the service can catch."""


def service_of(client):
    return client.application.extensions[EXTENSION]


def when_all_so_far_is_old():
    return datetime.now(UTC) + timedelta(RETENTION_DAYS)


def sweep_by(client, now=None):
    return sweep(service_of(client), now)


def census(store):
    return +Counter({name: len(store.ids(name, limit=1000)) for name in COLLECTIONS})


@contextmanager
def before_each_step(client, hook, steps=STEPS):
    def hooked(step):
        return lambda *arguments, **options: (hook(), step(*arguments, **options))[1]

    store = service_of(client).store
    with ExitStack() as patches:
        for name in steps:
            patches.enter_context(patch.object(store, name, hooked(getattr(store, name))))
        yield


def dies(client, act, after, steps=STEPS):
    """Let `act` take so many steps. Returns whether it had more to take."""
    taken = count()

    def hook():
        if next(taken) >= after:
            raise Death

    with before_each_step(client, hook, steps), suppress(Death):
        act()
        return False
    return True


def interleave(acts, random):
    """Run each replica's act, one step at a time, in an order that only `random` decides."""
    turns, paused, running = {client: Semaphore(0) for client in acts}, Semaphore(0), list(acts)

    def run(client):
        turns[client].acquire()
        try:
            with before_each_step(client, lambda: (paused.release(), turns[client].acquire())):
                acts[client](client)
        finally:
            running.remove(client)
            paused.release()

    with ThreadPoolExecutor(len(acts)) as threads:
        runs = [threads.submit(run, client) for client in acts]
        while running:
            client = random.choice(running)
            # Long turns too: a race needs one side to stall while another does several things.
            for _ in range(random.choice([1, 1, 2, 4, 12])):
                if client in running:
                    turns[client].release()
                    paused.acquire()
    for each in runs:
        each.result()
