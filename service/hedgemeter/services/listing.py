"""Read many records, of which any may be damaged, orphaned or from a later release.

Such a record is left out, so that it cannot fail the rest. It is named in the log, and to whoever
has called `watch_left_out`.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Protocol, TypeVar

from hedgemeter.errors import HedgemeterError, NotFound, TooLarge, Unavailable
from hedgemeter.store import Store
from hedgemeter.store.collections import COLLECTIONS
from hedgemeter.store.formats.codec import Unreadable


class Identified(Protocol):
    """Any record that has an id."""

    @property
    def id(self) -> str: ...


LeftOut = dict[str, str | None]
"""The id of each record, with its collection if that is known."""

T = TypeVar("T")
Record = TypeVar("Record", bound=Identified)

logger = logging.getLogger(__name__)
_left_out: ContextVar[LeftOut | None] = ContextVar("left_out", default=None)


def watch_left_out() -> LeftOut:
    """A dictionary that gains each record that this thread leaves out from now on."""
    records: LeftOut = {}
    _left_out.set(records)
    return records


def read_many(
    store: Store,
    collection: str,
    ids: Sequence[str],
    decode: Callable[[str, list[bytes]], T],
    positions: Sequence[int] | None = None,
    orphans_too: bool = False,
) -> list[T]:
    """Decode each record that is there and can be used, from its id and its entries."""
    orphaned = {} if orphans_too else orphans(store, collection, ids)
    records = []
    for id, entries in zip(ids, store.get_many(collection, ids, positions), strict=True):
        if entries and id in orphaned:
            owner = COLLECTIONS[orphaned[id]].noun
            _leave_out(collection, id, NotFound(f"The {owner} that it belongs to is missing."))
        elif entries:
            try:
                records.append(decode(id, entries))
            except Exception as error:
                _leave_out(collection, id, error)
    return records


def each_usable(records: Iterable[Record], use: Callable[[Record], T]) -> Iterator[T]:
    """Apply `use` to each record, and leave out those for which it meets a bad or deleted one."""
    for record in records:
        try:
            yield use(record)
        except Exception as error:
            _leave_out(None, record.id, error)


def each_readable(collection: str, ids: Iterable[str], read: Callable[[str], T]) -> Iterator[T]:
    """Apply `read` to each id, and leave out the records that are missing or cannot be read."""
    for id in ids:
        try:
            yield read(id)
        except NotFound:
            continue
        except Exception as error:
            _leave_out(collection, id, error)


def orphans(store: Store, collection: str, ids: Sequence[str]) -> dict[str, str]:
    """The records that have lost an owner, each with the collection that it is missing from."""
    kind = COLLECTIONS[collection]
    if not (kind.parent or kind.extends):
        return {}
    owners = {id: kind.owners(id, parent) for id, parent in store.parents(collection, ids).items()}
    wanted = {owner for each in owners.values() for owner in each}
    present = {
        (name, id)
        for name in {name for name, _ in wanted}
        for id in store.parents(name, [id for where, id in wanted if where == name])
    }
    return {id: owner[0] for id, each in owners.items() for owner in each if owner not in present}


def _leave_out(collection: str | None, id: str, error: Exception) -> None:
    if isinstance(error, Unavailable | TooLarge) and not isinstance(error, Unreadable):
        # The record may be sound, and a reply without it would be wrong.
        raise error
    if isinstance(error, HedgemeterError):
        logger.warning("The record %s is left out. %s", id, error)
    else:
        logger.warning("The record %s is left out. It could not be used.", id, exc_info=error)
    if (watched := _left_out.get()) is not None:
        watched.setdefault(id, collection)
