"""Copy one store into another. Records only grow, so nothing need ever be overwritten."""

from collections.abc import Iterator
from contextlib import closing
from enum import Enum
from typing import NamedTuple

from msgspec.structs import replace

from hedgemeter.services.ids import id_batches
from hedgemeter.settings import Settings
from hedgemeter.store import Store, open_store
from hedgemeter.store.collections import COLLECTIONS


class CopyOutcome(Enum):
    """What became of a record, in the words that the command prints."""

    COPIED = "copied"
    EXTENDED = "brought up to date"
    PRESENT = "there already"
    DIFFERENT = "left out, since the target has a different record under that id"
    ORPHANED = "left out, since the record that it belongs to is different in the target"

    @property
    def is_in_target(self) -> bool:
        return self not in (CopyOutcome.DIFFERENT, CopyOutcome.ORPHANED)


class Copy(NamedTuple):
    """What became of one record."""

    collection: str
    id: str
    outcome: CopyOutcome


def copy_to_redis(settings: Settings) -> Iterator[Copy]:
    """Copy the SQLite store that the settings name into their Redis."""
    with (
        closing(open_store(replace(settings, redis_url=None))) as source,
        closing(open_store(settings)) as target,
    ):
        target.check()
        yield from copy_store(source, target)


def copy_store(source: Store, target: Store) -> Iterator[Copy]:
    """Copy each record after its owners, and read it back. Entries are not decoded."""
    copied: set[tuple[str, str]] = set()
    for collection, kind in COLLECTIONS.items():
        for ids in id_batches(source, collection):
            for id, parent in source.parents(collection, ids).items():
                if not (entries := source.get(collection, id)):
                    continue
                # A session's questions point into its data set, and would show another's rows.
                others = (owner for owner in kind.owners(id, parent) if owner not in copied)
                if any(source.revision(*each) or target.revision(*each) for each in others):
                    outcome = CopyOutcome.ORPHANED
                else:
                    outcome = _copy(target, collection, id, entries, parent)
                if outcome.is_in_target:
                    copied.add((collection, id))
                    _copy_touches(source, target, collection, id)
                yield Copy(collection, id, outcome)


def _copy_touches(source: Store, target: Store, collection: str, id: str) -> None:
    """A study's revision includes its touches, and must not be lower in the copy."""
    for _ in range((source.revision(collection, id) or 0) - (target.revision(collection, id) or 0)):
        target.touch(collection, id)


def _copy(
    target: Store, collection: str, id: str, entries: list[bytes], parent: str | None
) -> CopyOutcome:
    held = target.get(collection, id)
    if held is None:
        outcome = CopyOutcome.COPIED
        target.put(collection, id, entries, parent)
    elif held[: len(entries)] == entries[: len(held)]:
        outcome = CopyOutcome.EXTENDED if len(held) < len(entries) else CopyOutcome.PRESENT
        # Rewrite the last shared entry too: an interrupted run may not have made it durable.
        for position in range(min(len(held), len(entries)) - 1, len(entries)):
            if not target.append(collection, id, position, entries[position]):
                break
    else:
        return CopyOutcome.DIFFERENT
    read_back = target.get(collection, id) or []
    return outcome if read_back[: len(entries)] == entries else CopyOutcome.DIFFERENT
