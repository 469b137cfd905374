"""Background jobs. Every worker of every replica runs each, so a pass must be safe to repeat."""

import logging
import random
from collections.abc import Callable, Iterator
from functools import partial
from threading import Event, Thread
from typing import NamedTuple

from hedgemeter.errors import Unavailable
from hedgemeter.integrations import webhooks
from hedgemeter.services import retention
from hedgemeter.services.service import Service
from hedgemeter.services.studies import upkeep

logger = logging.getLogger(__name__)


class Job(NamedTuple):
    """A function that does one pass, and the longest pause between passes."""

    name: str
    seconds: float
    run: Callable[[], object]


def jobs_of(service: Service) -> Iterator[Job]:
    pause = retention.longest_pause(service.settings)
    yield Job("Retention", pause, partial(retention.sweep, service))
    yield Job("The upkeep of studies", 5, partial(upkeep.finish_work, upkeep.Rounds(service)))
    yield Job("The delivery of webhooks", 2, partial(webhooks.deliver_due, upkeep.Rounds(service)))


def start(job: Job, stop: Event) -> Thread:
    """Repeat the job on a thread of its own, until `stop` is set."""
    thread = Thread(target=_repeat, args=(job, stop), name=job.name, daemon=True)
    thread.start()
    return thread


def _repeat(job: Job, stop: Event) -> None:
    # The pause is random, so that workers which started together do not run the job together.
    while not stop.wait(random.uniform(0, job.seconds)):
        try:
            job.run()
        except Unavailable:
            logger.warning("%s is put off, since the store is unavailable.", job.name)
        except Exception:
            logger.exception("%s failed, and will be tried again.", job.name)
