"""Read a record by folding its entries into one value. A worker reads each entry only once."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Generic, NamedTuple, TypeVar

from cachetools import LRUCache

from hedgemeter.store import Store, Version

CACHED_ENTRIES = 100_000
ENTRIES_A_RECORD = 50
"""In the cache, a record counts as this many entries more than it has, for its overhead."""

T = TypeVar("T")


class Folded(NamedTuple, Generic[T]):
    """A record's value as of its last entry."""

    value: T
    version: Version
    last_entry: bytes


class Folds(Generic[T]):
    """One collection's records as values.

    `fold` is given a record's id, its value so far or None, and the entries that follow. It must
    return a new value, since threads share the old one.
    """

    def __init__(
        self, store: Store, collection: str, fold: Callable[[str, T | None, Sequence[bytes]], T]
    ) -> None:
        self._store, self._collection, self._fold = store, collection, fold
        self._cache: LRUCache[str, Folded[T]] = LRUCache(
            CACHED_ENTRIES, lambda kept: min(ENTRIES_A_RECORD + kept.version.length, CACHED_ENTRIES)
        )
        self._lock = Lock()

    def read(self, id: str) -> Folded[T] | None:
        """The record as it stands, or None if there is none."""
        if not (version := self._store.versions(self._collection, [id]).get(id)):
            return None
        with self._lock:
            kept = self._cache.get(id)
        if not (folded := (kept and self._extend(id, kept, version)) or self._start(id, version)):
            return None
        with self._lock:
            self._cache[id] = folded
        return folded

    def _start(self, id: str, version: Version) -> Folded[T] | None:
        entries = (self._store.get(self._collection, id) or [])[: version.length]
        if not entries:
            return None
        return Folded(
            self._fold(id, None, entries), version._replace(length=len(entries)), entries[-1]
        )

    def _extend(self, id: str, kept: Folded[T], version: Version) -> Folded[T] | None:
        """Fold in the new entries. None if the last that was read has gone, as in a failover."""
        positions = range(kept.version.length - 1, version.length)
        entries = self._store.get(self._collection, id, positions) if positions else None
        if not entries or entries[0] != kept.last_entry:
            return None
        value = self._fold(id, kept.value, entries[1:]) if entries[1:] else kept.value
        return Folded(value, version, entries[-1])
