"""Talking to one master, and deciding when it may be trusted with a write."""

# Parts of redis-py have no annotations.
# mypy: allow-untyped-calls

from collections.abc import Sequence
from enum import Enum, auto
from time import monotonic
from typing import Any, NamedTuple

import hiredis
import redis
from redis.connection import Connection

from hedgemeter.errors import Unavailable
from hedgemeter.store.redis.keys import Shard
from hedgemeter.store.redis.standing import Standing
from hedgemeter.store.redis.url import Address, RedisUrl

Argument = bytes | int

# How long a master's good standing is believed before it is asked again.
STANDING_SECONDS = 1.0
# After a time-out, requests fail at once for this long, or they would occupy every thread.
REST_SECONDS = 1.0

TOO_FEW_REPLICAS = "Redis has too few replicas in step with it to make a write safe."
EVICTS_RECORDS = "Redis could evict records. Set its maxmemory-policy to noeviction."


class Command(NamedTuple):
    shard: Shard
    arguments: tuple[Argument, ...]


class Access(Enum):
    UNCONFIRMED = auto()  # A read, or a write that may be lost.
    ADD = auto()
    REMOVE = auto()


class Quorum(NamedTuple):
    """How many replicas must confirm a write, and how many are given the time to."""

    needed: int
    awaited: int


class Master:
    """Sends commands straight down a pooled connection, since WAIT must share the write's."""

    def __init__(self, pool: redis.ConnectionPool, url: RedisUrl) -> None:
        self._pool = pool
        self._url = url
        # Half the socket's time-out, so that a slow replica is not taken for a slow master.
        self._wait_milliseconds = round(url.options.socket_timeout * 1000 / 2)
        self._standing: Standing | None = None
        self._standing_until = 0.0
        self._resting_until = 0.0

    def run(self, commands: Sequence[Command], access: Access) -> list[Any]:
        """Send commands in one round trip, and return their raw replies."""
        started = monotonic()
        if started < self._resting_until:
            raise redis.TimeoutError
        pipeline = [command.arguments for command in commands]
        try:
            connection = self._pool.get_connection()
            try:
                if access is Access.UNCONFIRMED:
                    return _exchange(connection, pipeline)
                return self._write(connection, pipeline, access)
            finally:
                self._pool.release(connection)
        except (redis.ConnectionError, redis.TimeoutError) as error:
            # Silent Sentinels and slow name servers come as connection errors.
            was_slow = monotonic() - started >= self._url.options.socket_connect_timeout
            if was_slow or isinstance(error, redis.TimeoutError):
                self._resting_until = monotonic() + REST_SECONDS
            self._start_afresh()
            raise
        except (redis.ReadOnlyError, Unavailable):
            self._start_afresh()
            raise

    def close(self) -> None:
        self._pool.disconnect()

    def _start_afresh(self) -> None:
        """Another server may be master by now, and only a new connection would find it."""
        self._standing = None
        self._pool.disconnect(inuse_connections=False)

    def _write(
        self, connection: Connection, pipeline: list[tuple[Argument, ...]], access: Access
    ) -> list[Any]:
        standing = self._standing
        if standing is None or monotonic() >= self._standing_until:
            standing = self._inspect(connection)
        if standing.evicts_records and access is Access.ADD:
            raise Unavailable(EVICTS_RECORDS)
        chosen = self._url.options.min_replicas
        quorum = self._default_quorum(standing) if chosen is None else Quorum(chosen, chosen)
        if not quorum.needed:
            return _exchange(connection, pipeline)
        if standing.responsive_replicas < quorum.needed:
            raise Unavailable(TOO_FEW_REPLICAS)
        wait = (b"WAIT", quorum.awaited, self._wait_milliseconds)
        *replies, confirmed = _exchange(connection, [*pipeline, wait])
        if confirmed < quorum.needed:
            raise Unavailable(TOO_FEW_REPLICAS)
        if confirmed < quorum.awaited:
            # The replica that is missing may be the next master.
            self._inspect(connection)
        return replies

    def _inspect(self, connection: Connection) -> Standing:
        questions = Standing.questions(in_cluster=self._url.topology == "cluster")
        standing = Standing.from_replies(*_exchange(connection, questions))
        if not standing.is_master or self._is_being_replaced(connection):
            raise redis.ReadOnlyError("not the master")
        self._standing, self._standing_until = standing, monotonic() + STANDING_SECONDS
        return standing

    def _default_quorum(self, standing: Standing) -> Quorum:
        return Quorum(1, 1) if standing.has_replica else Quorum(0, 0)

    def _is_being_replaced(self, connection: Connection) -> bool:
        return False


def master_at(address: Address, url: RedisUrl) -> Master:
    host, port = address
    pool = redis.ConnectionPool(
        redis.SSLConnection if url.tls else redis.Connection,
        host=host,
        port=port,
        db=url.db,
        **url.connection_arguments(),
    )
    return Master(pool, url)


def _exchange(connection: Connection, pipeline: Sequence[tuple[Argument, ...]]) -> list[Any]:
    # redis-py's own packing first converts each argument in Python, which is slow and not needed.
    packed = b"".join(map(hiredis.pack_command, pipeline))  # type: ignore[arg-type]
    connection.send_packed_command([packed])
    replies = []
    refusal = None
    try:
        # Every reply is read, even after a refusal, or the next borrower would get the rest.
        for _ in pipeline:
            try:
                replies.append(connection.read_response())
            except redis.ResponseError as error:
                refusal = refusal or error
    except BaseException:
        connection.disconnect()
        raise
    if refusal:
        raise refusal
    return replies
