"""Which key holds what. All of this is part of the stored format.

Records are spread over a fixed set of shards, each with a hash tag and an index of its own. A
record and its index entry thus share a Cluster slot, and one script changes both or neither.
"""

import secrets
from dataclasses import dataclass
from zlib import crc32

from hedgemeter.store.interface import decode_name, encode_name

# One tag for the middle of each sixteenth of the slots, so that masters get even shares.
TAGS = (18, 455, 83, 223, 105, 443, 95, 235, 265, 375, 413, 155, 273, 363, 405, 48)
EVERY_PARENT = b"*"


@dataclass(frozen=True, eq=False)
class Shard:
    """The keys under one hash tag."""

    prefix: bytes

    def record(self, collection: str, id: str) -> bytes:
        """A hash: each entry under its position, and the record's scope under `scope`."""
        return b"%b:record:%b:%b" % (self.prefix, collection.encode(), encode_name(id))

    def index(self, collection: str) -> bytes:
        """A sorted set. Each id is in it twice: after its scope, and after `EVERY_PARENT`."""
        return b"%b:index:%b" % (self.prefix, collection.encode())

    def touches(self, collection: str, id: str) -> bytes:
        """A counter: how often the record was touched, if it ever was."""
        return b"%b:touches:%b:%b" % (self.prefix, collection.encode(), encode_name(id))

    def new_draft(self) -> bytes:
        """A record that is still being written. The only kind of key that expires."""
        return b"%b:draft:%b" % (self.prefix, secrets.token_hex(16).encode())

    def pulse(self) -> bytes:
        """A dummy key. A readiness check writes it, and so does a deletion that finds nothing."""
        return b"%b:pulse" % self.prefix


SHARDS = tuple(Shard(b"hedgemeter:{%d}" % tag) for tag in TAGS)


def shard_of(id: str) -> Shard:
    return SHARDS[crc32(encode_name(id)) % len(SHARDS)]


def scope_of(parent: str | None) -> bytes:
    """What a parent's ids start with in an index. No scope is the start of another."""
    if parent is None:
        return EVERY_PARENT
    name = encode_name(parent)
    return b"%d:%b:" % (len(name), name)


def parent_in(scope: bytes) -> str | None:
    """The inverse of `scope_of`."""
    return None if scope == EVERY_PARENT else decode_name(scope.partition(b":")[2][:-1])
