"""The collections of records: which belongs to which, and when each expires.

Creating, listing, deleting, retention and copying all follow this table.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

from hedgemeter.store.formats.datasets import PROFILE, PROFILES
from hedgemeter.store.formats.idempotency import RESERVATIONS
from hedgemeter.store.formats.sessions import EVENTS
from hedgemeter.store.formats.studies import CHANGES

DATASETS, SESSIONS, LABEL_STUDIO = "datasets", "sessions", "label-studio"
IDEMPOTENCY_KEYS, SIGN_OUTS = "idempotency-keys", "sign-outs"
STUDIES, OUTBOXES = "studies", "deliveries"


class Expiry(NamedTuple):
    """Which entry says when a record was last in use, and how long it is kept after that."""

    position: int
    time_in: Callable[[bytes], datetime]
    lifetime: timedelta | None = None
    """If this is None, the operator's retention period applies."""


class Collection(NamedTuple):
    """A kind of record."""

    noun: str
    """What a message calls one record."""
    parent: str | None = None
    """The collection of a record's parent. A parent does not expire while it has children."""
    extends: str | None = None
    """The collection whose record of the same id this one adds to. They are deleted together."""
    expiry: Expiry | None = None

    def owners(self, id: str, parent: str | None) -> list[tuple[str, str]]:
        """The collection and id of the record's parent, and of the record that it extends."""
        links = [(self.parent, parent), (self.extends, id)]
        return [(name, owner) for name, owner in links if name and owner is not None]


COLLECTIONS = {
    DATASETS: Collection(
        "data set", expiry=Expiry(PROFILE, lambda entry: PROFILES.decode(entry).created_at)
    ),
    SESSIONS: Collection(
        "session", parent=DATASETS, expiry=Expiry(-1, lambda entry: EVENTS.decode(entry).at)
    ),
    LABEL_STUDIO: Collection("link to Label Studio", extends=SESSIONS),
    # Deletion goes up this table, so a study goes before its sessions and is never seen half empty.
    STUDIES: Collection(
        "study",
        parent=DATASETS,
        expiry=Expiry(-1, lambda entry: CHANGES.decode(entry).at),
    ),
    OUTBOXES: Collection("outbox of a study", extends=STUDIES),
    IDEMPOTENCY_KEYS: Collection(
        "idempotency key",
        expiry=Expiry(0, lambda entry: RESERVATIONS.decode(entry).at, timedelta(1)),
    ),
    SIGN_OUTS: Collection(
        "sign-out",
        expiry=Expiry(0, lambda entry: datetime.fromisoformat(entry.decode()), timedelta(1)),
    ),
}
"""Each collection is listed after those of its owners."""
