"""Create one record for a request, however often it is sent and to whichever replicas.

The first attempt to get as far as storing reserves the key, with the id that the record will have.
Any attempt may then finish the work, so none waits for another, and a dead one blocks nothing.
"""

import hmac
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple, Self

from hedgemeter.errors import Conflict, InvalidInput
from hedgemeter.services.ids import new_id
from hedgemeter.services.records import create
from hedgemeter.store import Store
from hedgemeter.store.collections import COLLECTIONS, IDEMPOTENCY_KEYS
from hedgemeter.store.formats.idempotency import FULFILLED, RESERVATIONS, Reservation

HEADER = "Idempotency-Key"


class IdempotencyKey(NamedTuple):
    """A caller's key and its request, as digests that say nothing of either."""

    id: str
    request: bytes

    @classmethod
    def of(cls, credential: str, key: str) -> Self:
        secret = hmac.digest(credential.encode(), key.encode(), "sha256")
        return cls(hmac.digest(secret, b"id", "sha256").hex(), secret)

    def covering(self, part: bytes) -> Self:
        """The same key, for a request that also has this part."""
        return type(self)(self.id, hmac.digest(self.request, part, "sha256"))


def create_once(
    store: Store,
    key: IdempotencyKey | None,
    collection: str,
    make_entries: Callable[[], Sequence[bytes]],
    parent: str | None = None,
    announce: Callable[[str], object] | None = None,
) -> str:
    """Create a record under a new id, unless this key has done so already. Returns the id.

    The record may be another attempt's, so read it back. `announce` is called with the id before
    the record exists. If it or `make_entries` fails, the key is not used up.
    """
    if key and (id := _created_by(store, key)):
        if store.revision(collection, id) is None:
            raise Conflict(
                f"The {COLLECTIONS[collection].noun} that this {HEADER} created has been deleted. "
                "Send a new key to create another."
            )
        return id
    entries = make_entries()
    id = reserved_id(store, key)
    if announce:
        announce(id)
    create(store, collection, id, entries, parent)
    if key:
        store.append(IDEMPOTENCY_KEYS, key.id, 1, FULFILLED)
    return id


def _created_by(store: Store, key: IdempotencyKey) -> str | None:
    """The id of the record that this key has created, if it has."""
    if not (entries := store.get(IDEMPOTENCY_KEYS, key.id)):
        return None
    id = _id_in(key, entries[0])
    return id if len(entries) > 1 else None


def reserved_id(store: Store, key: IdempotencyKey | None) -> str:
    """The id for what a request creates. It is the same for every attempt with one key."""
    now = datetime.now(UTC)
    if not key:
        return new_id(now)
    reservation = Reservation(now, key.request, new_id(now))
    while not create(store, IDEMPOTENCY_KEYS, key.id, [RESERVATIONS.encode(reservation)]):
        # The earlier reservation is there, unless it has just expired.
        if entries := store.get(IDEMPOTENCY_KEYS, key.id, [0]):
            return _id_in(key, entries[0])
    return reservation.record_id


def _id_in(key: IdempotencyKey, entry: bytes) -> str:
    reservation = RESERVATIONS.decode(entry)
    if reservation.request != key.request:
        raise InvalidInput(
            f"This {HEADER} was used for a different request. Send a new key with each new one.",
            HEADER,
        )
    return reservation.record_id
