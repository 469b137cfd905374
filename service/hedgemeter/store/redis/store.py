"""Records as Redis commands."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from math import ceil

from hedgemeter.errors import Unavailable
from hedgemeter.store.interface import Store, Version, decode_name, encode_name
from hedgemeter.store.redis import scripts
from hedgemeter.store.redis.client import RedisClient
from hedgemeter.store.redis.keys import EVERY_PARENT, SHARDS, Shard, parent_in, scope_of, shard_of
from hedgemeter.store.redis.master import Access, Argument, Command
from hedgemeter.store.redis.url import RedisUrl

# A large record goes up in batches, so that it never holds up other people's answers.
BATCH_BYTES = 1 << 20
BATCH_ENTRIES = 1000
# A draft expires this long after its last batch, in case its writer has died.
DRAFT_SECONDS = 60


class RedisStore(Store):
    """A `Store` on Redis 7 or later. It connects when first used."""

    def __init__(self, url: str) -> None:
        self._client = RedisClient(RedisUrl.parse(url))

    def put(
        self, collection: str, id: str, entries: Sequence[bytes], parent: str | None = None
    ) -> bool:
        shard = shard_of(id)
        draft = shard.new_draft()
        keys = (shard.record(collection, id), shard.index(collection), draft)
        arguments = (encode_name(id), scope_of(parent), EVERY_PARENT, entries[0], len(entries) - 1)
        try:
            for batch in _batches_after_first(entries):
                self._write(_script(shard, scripts.ADD_TO_DRAFT, [draft], DRAFT_SECONDS, *batch))
            return self._write(_script(shard, scripts.CREATE, keys, *arguments))
        except Unavailable:
            # The draft may be what filled Redis, so do not wait for it to expire.
            if len(entries) > 1:
                with suppress(Unavailable):
                    self._client.run([Command(shard, ("UNLINK", draft))], Access.UNCONFIRMED)
            raise

    def get_many(
        self, collection: str, ids: Sequence[str], positions: Sequence[int] | None = None
    ) -> list[list[bytes] | None]:
        commands = [_read_record(collection, id, positions) for id in ids]
        replies = self._client.run(commands, Access.UNCONFIRMED)
        return [_in_order(reply) for reply in replies] if positions is None else replies

    def append(
        self, collection: str, id: str, position: int, entry: bytes, even_if_full: bool = False
    ) -> bool:
        shard = shard_of(id)
        script = scripts.APPEND_EVEN_IF_FULL if even_if_full else scripts.APPEND
        command = _script(shard, script, [shard.record(collection, id)], position, entry)
        return self._write(command, Access.REMOVE if even_if_full else Access.ADD)

    def ids(
        self, collection: str, parent: str | None = None, after: str = "", limit: int = 100
    ) -> list[str]:
        scope = scope_of(parent)
        # Twice a shard's fair share nearly always fills the page in one round.
        share = 2 * ceil(limit / len(SHARDS))
        page: list[bytes] = []
        start = scope + encode_name(after)
        while len(page) < limit:
            bounds = (b"(" + start, b"(" + scope + b"\xff", "BYLEX", "LIMIT", 0, share)
            runs = self._client.run(
                [Command(shard, ("ZRANGE", shard.index(collection), *bounds)) for shard in SHARDS],
                Access.UNCONFIRMED,
            )
            members = sorted(chain.from_iterable(runs))
            cut_short = [run[-1] for run in runs if len(run) == share]
            if not cut_short:
                page += members
                break
            # Past the first run that was cut short, ids may be missing.
            start = min(cut_short)
            page += members[: members.index(start) + 1]
        return [decode_name(member.removeprefix(scope)) for member in page[:limit]]

    def parents(self, collection: str, ids: Sequence[str]) -> dict[str, str | None]:
        commands = [
            Command(shard, ("HGET", shard.record(collection, id), "scope"))
            for id, shard in zip(ids, map(shard_of, ids), strict=True)
        ]
        scopes = self._client.run(commands, Access.UNCONFIRMED)
        return {id: parent_in(scope) for id, scope in zip(ids, scopes, strict=True) if scope}

    def versions(self, collection: str, ids: Sequence[str]) -> dict[str, Version]:
        by_shard: dict[Shard, list[str]] = {}
        for id in ids:
            by_shard.setdefault(shard_of(id), []).append(id)
        commands = [_versions(shard, collection, own) for shard, own in by_shard.items()]
        replies = chain.from_iterable(self._client.run(commands, Access.UNCONFIRMED))
        found = dict(zip(chain.from_iterable(by_shard.values()), replies, strict=True))
        return {id: Version(*found[id]) for id in ids if found[id]}

    def touch(self, collection: str, id: str) -> bool:
        shard = shard_of(id)
        keys = (shard.record(collection, id), shard.touches(collection, id))
        return self._write(_script(shard, scripts.TOUCH, keys), Access.REMOVE)

    def delete(self, collection: str, id: str, revision: int | None = None) -> bool:
        shard = shard_of(id)
        own = (shard.record(collection, id), shard.touches(collection, id))
        keys = (*own, shard.index(collection), shard.pulse())
        expected = () if revision is None else (revision,)
        command = _script(shard, scripts.DELETE, keys, encode_name(id), EVERY_PARENT, *expected)
        return self._write(command, Access.REMOVE)

    def scrub(self) -> None:
        """Do nothing: when the append-only file is rewritten is for Redis' operator to say."""

    def compact(self) -> None:
        """Do nothing: Redis frees a record's memory as it is deleted."""

    def check(self) -> None:
        pulses = [_script(shard, scripts.PULSE, [shard.pulse()]) for shard in SHARDS]
        self._client.run(pulses, Access.ADD)

    def close(self) -> None:
        self._client.close()

    def _write(self, command: Command, access: Access = Access.ADD) -> bool:
        return bool(self._client.run([command], access)[0])


def _script(shard: Shard, source: bytes, keys: Sequence[bytes], *arguments: Argument) -> Command:
    return Command(shard, ("EVAL", source, len(keys), *keys, *arguments))


def _versions(shard: Shard, collection: str, ids: Sequence[str]) -> Command:
    pairs = ((shard.record(collection, id), shard.touches(collection, id)) for id in ids)
    return _script(shard, scripts.VERSIONS, list(chain.from_iterable(pairs)))


def _read_record(collection: str, id: str, positions: Sequence[int] | None) -> Command:
    shard = shard_of(id)
    record = shard.record(collection, id)
    if positions is None:
        return Command(shard, ("HGETALL", record))
    return _script(shard, scripts.ENTRIES_AT, [record], *positions)


def _in_order(record: dict[bytes, bytes]) -> list[bytes] | None:
    # A missing entry is read as empty. Raising here would fail the other records of the batch.
    return [record.get(b"%d" % position, b"") for position in range(len(record) - 1)] or None


def _batches_after_first(entries: Sequence[bytes]) -> Iterator[list[Argument]]:
    """Positions and entries in turn, as HSET takes them."""
    batch: list[Argument] = []
    size = 0
    for position, entry in enumerate(entries[1:], start=1):
        batch += (position, entry)
        size += len(entry)
        if size >= BATCH_BYTES or len(batch) == 2 * BATCH_ENTRIES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
