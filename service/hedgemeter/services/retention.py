"""Sweep the store of what has expired, and of what a request that died has left behind.

Every step may be repeated, so replicas sweep without knowing of each other.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

from hedgemeter.services.ids import id_batches, may_be_older
from hedgemeter.services.listing import orphans, read_many
from hedgemeter.services.records import delete, delete_unchanged
from hedgemeter.services.service import Service
from hedgemeter.services.studies.erasure import expire_study
from hedgemeter.settings import Settings
from hedgemeter.store import Store
from hedgemeter.store.collections import COLLECTIONS, SESSIONS, STUDIES, Expiry

LONGEST_PAUSE = timedelta(hours=1)
SHORTEST_PAUSE = timedelta(seconds=1)
UNUSED = 1
"""The revision of a record that has only its first entry, and has never been touched."""

logger = logging.getLogger(__name__)


def longest_pause(settings: Settings) -> float:
    """The most seconds that should pass between two sweeps."""
    tenth = timedelta(settings.retention_days) / 10 if settings.retention_days else LONGEST_PAUSE
    return min(max(tenth, SHORTEST_PAUSE), LONGEST_PAUSE).total_seconds()


def sweep(service: Service, now: datetime | None = None) -> Counter[str]:
    """Make one pass, children first. Returns how many records it deleted from each collection."""
    store, days = service.store, service.settings.retention_days
    swept: Counter[str] = Counter()
    for collection, kind in reversed(COLLECTIONS.items()):
        if kind.parent or kind.extends:
            swept[collection] += _delete_leftovers(store, collection)
        if kind.expiry and (lifetime := kind.expiry.lifetime or (days and timedelta(days))):
            cutoff = (now or datetime.now(UTC)) - lifetime
            idle = _idle(store, collection, kind.expiry, cutoff)
            swept[collection] += sum(_deleter(service, collection)(*each) for each in idle)
    for collection, count in (+swept).items():
        logger.info("Retention deleted %d %s.", count, collection)
    store.compact()
    return +swept


def _deleter(service: Service, collection: str) -> Callable[[str, int], bool]:
    """The function that deletes a record of this collection, if it is still at some revision."""
    own: dict[str, Callable[[str, int], bool]] = {
        SESSIONS: service.sessions.delete_unchanged,
        STUDIES: partial(expire_study, service),
    }
    return own.get(collection, partial(delete_unchanged, service.store, collection))


def _idle(
    store: Store, collection: str, expiry: Expiry, cutoff: datetime
) -> Iterator[tuple[str, int]]:
    """Each record last used before `cutoff`, with a revision at which that was so."""

    def among(ids: list[str]) -> list[str]:
        def last_use(id: str, entries: list[bytes]) -> tuple[str, datetime]:
            return id, expiry.time_in(*entries)

        uses = read_many(store, collection, ids, last_use, [expiry.position], orphans_too=True)
        return [id for id, at in uses if at < cutoff]

    for ids in id_batches(store, collection):
        for id in among([id for id in ids if may_be_older(id, cutoff)]):
            # Check again after reading the revision. Any later answer then stops the deletion.
            if (revision := store.revision(collection, id)) and among([id]):
                yield id, revision


def _delete_leftovers(store: Store, collection: str) -> int:
    """Delete the orphans that a dead request leaves: extensions, and children never put to use.

    Other orphans are kept, because they hold answers that restoring their parent would save.
    """
    count = 0
    for ids in id_batches(store, collection):
        for id, missing in orphans(store, collection, ids).items():
            if missing == COLLECTIONS[collection].extends:
                count += delete(store, collection, id)
            else:
                count += delete_unchanged(store, collection, id, UNUSED)
    return count
