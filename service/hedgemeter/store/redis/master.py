"""Talking to one master, and deciding when it may be trusted with a write."""

# Parts of redis-py have no annotations.
# mypy: allow-untyped-calls

from collections.abc import Sequence
from enum import Enum, auto
from time import monotonic
from typing import Any, NamedTuple

import redis
from redis.client import Pipeline

from hedgemeter.errors import Unavailable
from hedgemeter.store.redis.keys import Shard
from hedgemeter.store.redis.server_state import ServerState
from hedgemeter.store.redis.url import Address, RedisUrl

Argument = str | bytes | int

# How long a master's state is believed before it is asked again.
STATE_SECONDS = 1.0
# After a time-out, requests fail at once for this long, or they would occupy every thread.
REST_SECONDS = 1.0

TOO_FEW_REPLICAS = "Redis has too few replicas in step with it to make a write safe."
EVICTS_RECORDS = "Redis could evict records. Set its maxmemory-policy to noeviction."
NO_APPEND_ONLY_FILE = (
    "Redis keeps no append-only file, so a restart would lose records. Set `appendonly yes` on it. "
    "If it is a managed service that fails over to a replica, add durability=replicas to "
    "HEDGEMETER_REDIS_URL instead."
)
NO_WAIT = (
    "Redis does not allow WAIT, so no write can be confirmed on a replica. Allow it. If the "
    "service makes each write durable by itself, add min_replicas=0 to HEDGEMETER_REDIS_URL."
)


class Command(NamedTuple):
    """A Redis command, and the shard that holds its keys."""

    shard: Shard
    arguments: tuple[Argument, ...]


class Access(Enum):
    """What commands do, which decides the checks that they must pass."""

    UNCONFIRMED = auto()  # A read, or a write that may be lost.
    ADD = auto()
    REMOVE = auto()


class Quorum(NamedTuple):
    """How many replicas must confirm a write, and how many are given the time to."""

    needed: int
    awaited: int


class Master:
    """One master. Commands go as one pipeline, so WAIT shares the connection of its write."""

    def __init__(self, pool: redis.ConnectionPool, url: RedisUrl) -> None:
        self._pool = pool
        self._server = redis.Redis(connection_pool=pool)
        self._url = url
        # Half the socket's time-out, so that a slow replica is not taken for a slow master.
        self._wait_milliseconds = round(url.options.socket_timeout * 1000 / 2)
        self._state: ServerState | None = None
        self._state_until = 0.0
        self._resting_until = 0.0

    def run(self, commands: Sequence[Command], access: Access) -> list[Any]:
        """Send commands in one round trip, and return their replies."""
        started = monotonic()
        if started < self._resting_until:
            raise redis.TimeoutError
        pipeline = self._server.pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command.arguments)
        try:
            if access is Access.UNCONFIRMED:
                return pipeline.execute()
            return self._write(pipeline, access)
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
        """Drop idle connections, since only a new one would find a new master."""
        self._state = None
        self._pool.disconnect(inuse_connections=False)

    def _write(self, pipeline: Pipeline, access: Access) -> list[Any]:
        state = self._state
        if state is None or monotonic() >= self._state_until:
            state = self._inspect()
        if access is Access.ADD:
            self._require_that_records_last(state)
        quorum = self._quorum(state)
        if not quorum.needed:
            return pipeline.execute()
        if state.responsive_replicas < quorum.needed:
            raise Unavailable(TOO_FEW_REPLICAS)
        pipeline.wait(quorum.awaited, self._wait_milliseconds)
        # Take the connection here, to learn which server gets the write. The pipeline releases it.
        pipeline.connection = connection = self._pool.get_connection()
        written_to = (connection.host, connection.port)
        *replies, confirmed = pipeline.execute()
        if confirmed < quorum.needed:
            raise Unavailable(TOO_FEW_REPLICAS)
        if confirmed < quorum.awaited:
            # The replica that is missing may be the next master.
            self._inspect(written_to)
        return replies

    def _inspect(self, address: Address | None = None) -> ServerState:
        state = ServerState.read(self._server, in_cluster=self._url.topology == "cluster")
        if not state.is_master or self._is_being_replaced(address):
            raise redis.ReadOnlyError("not the master")
        if self._quorum(state).needed:
            self._require_wait()
        self._state, self._state_until = state, monotonic() + STATE_SECONDS
        return state

    def _require_that_records_last(self, state: ServerState) -> None:
        if state.evicts_records:
            raise Unavailable(EVICTS_RECORDS)
        if self._url.options.durability == "appendonly" and not state.has_append_only_file:
            raise Unavailable(NO_APPEND_ONLY_FILE)

    def _require_wait(self) -> None:
        """Try WAIT alone first. If it were refused after a write, a stored write would fail."""
        try:
            self._server.wait(0, 1)
        except redis.ResponseError as error:
            if error.status_code in (None, "ERR", "NOPERM"):
                raise Unavailable(NO_WAIT) from None
            raise

    def _quorum(self, state: ServerState) -> Quorum:
        chosen = self._url.options.min_replicas
        return self._default_quorum(state) if chosen is None else Quorum(chosen, chosen)

    def _default_quorum(self, state: ServerState) -> Quorum:
        needed = int(state.has_replica or self._url.options.durability == "replicas")
        return Quorum(needed, needed)

    def _is_being_replaced(self, address: Address | None) -> bool:
        """Whether a failover is taking over from `address`, by default the present master."""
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
