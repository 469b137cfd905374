"""Create and delete records, so that a deletion never takes or strands one that is being added.

A record and its children may lie on different servers, so no one step can cover them. Instead,
a new child touches its parent before it is acknowledged, and a record is deleted only at the
revision at which it was seen to have no children. Whichever of the two comes second fails.

Nothing is locked or marked, so a deletion that dies leaves every remaining record whole and in
use. At worst it leaves an extension of a record that is gone, which `retention` clears away.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

from hedgemeter.errors import Conflict, NotFound, Unavailable
from hedgemeter.services.ids import id_batches
from hedgemeter.store import Store
from hedgemeter.store.collections import COLLECTIONS

MAX_ATTEMPTS = 20


class HasChildren(Conflict):
    """A record was not deleted, because others belong to it."""


def create(
    store: Store, collection: str, id: str, entries: Sequence[bytes], parent: str | None = None
) -> bool:
    """Store a record, or raise `NotFound` if its parent, or the record that it extends, is gone.

    Returns False if another record has the id. That record is then made durable in its place.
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


def delete(store: Store, collection: str, id: str, with_children: bool = True) -> bool:
    """Delete a record, readable or not, and return whether there was one.

    Without `with_children`, raise `HasChildren` if it has any.
    """
    found = _delete(store, collection, id, with_children)
    store.scrub()
    return found


def delete_each(store: Store, collection: str, ids: Iterable[str]) -> None:
    """Delete records with their children. The slow scrub comes once, at the end."""
    for id in ids:
        _delete(store, collection, id)
    store.scrub()


def delete_unchanged(store: Store, collection: str, id: str, revision: int) -> bool:
    """Delete a record if it has no children and is still at `revision`. Returns whether it did."""
    if _has_children(store, collection, id) or not store.delete(collection, id, revision):
        return False
    _delete_extensions(store, collection, id)
    return True


def _missing(collection: str) -> NotFound:
    return NotFound(f"There is no such {COLLECTIONS[collection].noun}. It may have been deleted.")


def _delete_children(store: Store, collection: str, id: str) -> None:
    """Delete all that belongs to a record, and leave the record itself."""
    for name, kind in reversed(COLLECTIONS.items()):
        if kind.parent == collection:
            for child in chain.from_iterable(id_batches(store, name, id)):
                _delete(store, name, child)


def _delete(store: Store, collection: str, id: str, with_children: bool = True) -> bool:
    for attempt in range(MAX_ATTEMPTS):
        revision = store.revision(collection, id)
        if revision is None:
            # An earlier deletion may have died here, or may not have reached a replica.
            store.delete(collection, id, revision=0)
            _delete_extensions(store, collection, id)
            return attempt > 0
        if with_children:
            _delete_children(store, collection, id)
        elif _has_children(store, collection, id):
            raise HasChildren(f"Other records belong to this {COLLECTIONS[collection].noun}.")
        if delete_unchanged(store, collection, id, revision):
            return True
    raise Unavailable(f"This {COLLECTIONS[collection].noun} keeps changing. Try again.")


def _has_children(store: Store, collection: str, id: str) -> bool:
    children = (name for name, kind in COLLECTIONS.items() if kind.parent == collection)
    return any(store.ids(name, id, limit=1) for name in children)


def _delete_extensions(store: Store, collection: str, id: str) -> None:
    for name, kind in COLLECTIONS.items():
        if kind.extends == collection:
            _delete(store, name, id)
