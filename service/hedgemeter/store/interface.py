"""What the service asks of a store."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Version(NamedTuple):
    """How many entries a record has, and how often it has been touched."""

    length: int
    touches: int


class Store(Protocol):
    """Records that only grow: each is a non-empty list of opaque entries.

    A record lives in a collection, under an id, and may name a parent by which it can be listed.
    Every method is safe to call from several threads and to repeat, and raises `Unavailable`
    when the store is down, slow or full. A write that returns is as durable as the store allows.
    """

    def put(
        self, collection: str, id: str, entries: Sequence[bytes], parent: str | None = None
    ) -> bool:
        """Create a record, whole or not at all.

        Returns False, and changes nothing, if the id is taken by a record whose first entry
        differs.
        """

    def get(
        self, collection: str, id: str, positions: Sequence[int] | None = None
    ) -> list[bytes] | None:
        """All of a record's entries, or those at `positions`, where -1 is the last.

        None if there is no such record, or it lacks one of the positions. An entry that can be
        read may not be durable yet: before acknowledging one that is already there, write it again.
        """
        return self.get_many(collection, [id], positions)[0]

    def get_many(
        self, collection: str, ids: Sequence[str], positions: Sequence[int] | None = None
    ) -> list[list[bytes] | None]:
        """The entries of several records, as from `get`, in few round trips."""

    def append(
        self, collection: str, id: str, position: int, entry: bytes, even_if_full: bool = False
    ) -> bool:
        """Add an entry if the record still has exactly `position` entries.

        Returns whether `entry` is now at `position`. If it was there already, that is a success,
        and it is made durable like a new one: the first attempt may have failed halfway.
        `even_if_full` is for the small entry that a deletion needs before it can make room.
        """

    def ids(
        self, collection: str, parent: str | None = None, after: str = "", limit: int = 100
    ) -> list[str]:
        """List a collection, or one parent's part of it, in ascending order of id.

        An id may be listed for a moment while its record is being created or deleted.
        """

    def parents(self, collection: str, ids: Sequence[str]) -> dict[str, str | None]:
        """The parent that each of these records was put with. Missing records are left out."""

    def versions(self, collection: str, ids: Sequence[str]) -> dict[str, Version]:
        """The version of each of these records. Missing records are left out."""

    def revision(self, collection: str, id: str) -> int | None:
        """A number that grows with each new entry and each `touch`. None if there is no record."""
        version = self.versions(collection, [id]).get(id)
        return sum(version) if version else None

    def touch(self, collection: str, id: str) -> bool:
        """Raise a record's revision, even in a full store. Returns whether the record exists."""

    def delete(self, collection: str, id: str, revision: int | None = None) -> bool:
        """Remove a record; with `revision`, only if it is still at that. Returns whether it did."""

    def scrub(self) -> None:
        """Clear what was deleted out of the files, as far as a client can. Call after deleting."""

    def compact(self) -> None:
        """Give back the space of deleted records. It can be slow, so call it in the background."""

    def check(self) -> None:
        """Raise `Unavailable` unless a write would be accepted now."""

    def close(self) -> None:
        """Release connections."""


def encode_name(name: str) -> bytes:
    """An id as bytes that sort like its text. One from a request may have half a surrogate pair."""
    return name.encode(errors="surrogatepass")


def decode_name(name: bytes) -> str:
    return name.decode(errors="surrogatepass")
