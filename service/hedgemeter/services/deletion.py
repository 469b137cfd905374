"""Delete a record with all that belongs to it, and with nothing that was added meanwhile.

A record and its children may lie on different servers, so no one step can cover them. Instead,
a new child touches its parent before it is acknowledged (see `creation`), and a record is deleted
only at the revision at which it was seen to have no children. Whichever comes second fails.

Nothing is locked or marked, so a deletion that dies leaves every remaining record whole and in
use. At worst it leaves an extension of a record that is gone, which `retention` clears away.
"""

from collections.abc import Iterable
from itertools import chain

from hedgemeter.errors import Conflict, Unavailable
from hedgemeter.services.ids import id_batches
from hedgemeter.store import Store
from hedgemeter.store.collections import COLLECTIONS

MAX_ATTEMPTS = 20


class HasChildren(Conflict):
    """A record was not deleted, because others belong to it."""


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
