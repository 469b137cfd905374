"""Run commands on Redis, retry those that lost a connection, and explain any failure."""

import ssl
from collections.abc import Sequence
from typing import Any

import redis
from redis.exceptions import RedisClusterException
from redis.sentinel import MasterNotFoundError

from hedgemeter.errors import Unavailable
from hedgemeter.store.redis.cluster import Cluster
from hedgemeter.store.redis.master import Access, Command, Master, master_at
from hedgemeter.store.redis.sentinel import SentinelMaster
from hedgemeter.store.redis.url import RedisUrl

# Redis' own words are never passed on: they can quote addresses, entries and passwords.
EXPLANATIONS: dict[type[BaseException], str] = {
    redis.AuthenticationError: "Redis refused the user name or password.",
    redis.BusyLoadingError: "Redis is still loading its data.",
    MasterNotFoundError: "No Sentinel that could be asked names a working master.",
    ssl.SSLCertVerificationError: "The TLS certificate of Redis could not be verified.",
    redis.TimeoutError: "Redis did not answer in time.",
    redis.OutOfMemoryError: "Redis is full. Delete records, or raise its maxmemory.",
    redis.ReadOnlyError: "Redis is a replica, or about to be one, and takes no writes.",
    redis.exceptions.MovedError: "Redis is part of a Cluster that has this record elsewhere.",
}


class RedisClient:
    """A Redis of any topology, whose failures all come as `Unavailable`."""

    def __init__(self, url: RedisUrl) -> None:
        self._topology = _topology_of(url)

    def run(self, commands: Sequence[Command], access: Access) -> list[Any]:
        """The reply to each command, all of which must be safe to repeat.

        A lost connection or a demoted master is worth a second try at once. Anything slower is
        left to the caller, who is told to come back.
        """
        try:
            try:
                return self._topology.run(commands, access)
            except (redis.ConnectionError, redis.ReadOnlyError):
                return self._topology.run(commands, access)
        except (redis.RedisError, RedisClusterException) as error:
            raise Unavailable(_explain(error)) from None

    def close(self) -> None:
        self._topology.close()


def _topology_of(url: RedisUrl) -> Master | Cluster:
    match url.topology:
        case "standalone":
            return master_at(url.addresses[0], url)
        case "sentinel":
            return SentinelMaster(url)
        case "cluster":
            return Cluster(url)


def _explain(error: BaseException) -> str:
    if explanation := EXPLANATIONS.get(type(error)):
        return explanation
    if isinstance(error, redis.ResponseError):
        if error.status_code in (None, "ERR"):
            return "Redis refused a command. It must be version 7 or later, with EVAL and INFO."
        return f"Redis refused a command with {error.status_code}."
    if error.__cause__:
        return _explain(error.__cause__)
    if isinstance(error, RedisClusterException):
        return "Redis is not a Cluster with a master for every slot."
    return "Redis cannot be reached."
