"""Create a record that no deletion under way can take along unseen. `deletion` says how."""

from collections.abc import Sequence

from hedgemeter.errors import NotFound
from hedgemeter.services.deletion import delete
from hedgemeter.store import Store
from hedgemeter.store.collections import COLLECTIONS


def create(
    store: Store, collection: str, id: str, entries: Sequence[bytes], parent: str | None = None
) -> bool:
    """Store a record, or raise `NotFound` if its parent, or the record that it extends, is gone.

    Returns False if another record has the id. That one is then as safe as this would have been.
    """
    kind = COLLECTIONS[collection]
    owners = kind.owners(id, parent)
    for owner in owners:
        if store.revision(*owner) is None:
            raise _missing(owner[0])
    if not (is_ours := store.put(collection, id, entries, parent)):
        confirm(store, collection, id, 0)
    for owner in owners:
        if not store.touch(*owner):
            delete(store, collection, id)
            raise _missing(owner[0])
    return is_ours


def confirm(
    store: Store, collection: str, id: str, position: int, even_if_full: bool = False
) -> bool:
    """Write an entry again, since its writer may have failed before a replica had it.

    Returns whether there is such an entry.
    """
    entries = store.get(collection, id, [position])
    return entries is not None and store.append(collection, id, position, entries[0], even_if_full)


def _missing(collection: str) -> NotFound:
    return NotFound(f"There is no such {COLLECTIONS[collection].noun}. It may have been deleted.")
