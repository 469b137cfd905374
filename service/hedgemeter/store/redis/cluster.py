"""Redis Cluster: finding the master of each shard, and following it when it moves."""

# Parts of redis-py have no annotations.
# mypy: allow-untyped-calls

import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import redis
from redis.cluster import ClusterNode, RedisCluster
from redis.exceptions import AskError, ClusterDownError, MovedError, RedisClusterException

from hedgemeter.store.redis.keys import SHARDS, Shard
from hedgemeter.store.redis.master import Access, Command, Master, master_at
from hedgemeter.store.redis.url import Address, RedisUrl


class Cluster:
    """The masters of a Cluster, by shard. redis-py's client keeps the map of slots."""

    def __init__(self, url: RedisUrl) -> None:
        self._url = url
        self._cluster: RedisCluster | None = None
        self._mapping = threading.Lock()
        self._owners: dict[Shard, Master] = {}
        self._masters: dict[Address, Master] = {}

    def run(self, commands: Sequence[Command], access: Access) -> list[Any]:
        if not self._owners:
            self._map_shards(patience=self._url.options.socket_timeout)
        try:
            return self._run_by_owner(commands, access)
        except AskError:
            return [self._follow_redirection(command, access) for command in commands]
        except (redis.ConnectionError, redis.TimeoutError, redis.ReadOnlyError, ClusterDownError):
            # A replica may have taken over. One thread finds out, and the others do not wait.
            with suppress(redis.RedisError, RedisClusterException):
                self._map_shards(patience=0)
            raise

    def close(self) -> None:
        for master in self._masters.values():
            master.close()
        if self._cluster:
            self._cluster.close()

    def _run_by_owner(self, commands: Sequence[Command], access: Access) -> list[Any]:
        owners = [self._owners[command.shard] for command in commands]
        batches = defaultdict(list)
        for owner, command in zip(owners, commands, strict=True):
            batches[owner].append(command)
        replies = {owner: iter(owner.run(batch, access)) for owner, batch in batches.items()}
        return [next(replies[owner]) for owner in owners]

    def _follow_redirection(self, command: Command, access: Access) -> Any:
        try:
            return self._owners[command.shard].run([command], access)[0]
        except MovedError as moved:
            self._owners[command.shard] = self._master_at(moved.node_addr)
            return self._owners[command.shard].run([command], access)[0]
        except AskError as ask:
            # The slot is on its way to another master, and this key has gone ahead.
            asking = Command(command.shard, ("ASKING",))
            return self._master_at(ask.node_addr).run([asking, command], access)[1]

    def _map_shards(self, patience: float) -> None:
        if not self._mapping.acquire(timeout=patience):
            raise redis.TimeoutError
        try:
            if self._cluster:
                self._cluster.nodes_manager.initialize()
            else:
                self._cluster = RedisCluster(
                    startup_nodes=[ClusterNode(*address) for address in self._url.addresses],
                    # Keep using the URL's host names: every node may restart at a new address.
                    dynamic_startup_nodes=False,
                    **self._url.discovery_arguments(),
                )
            nodes = {shard: self._cluster.get_node_from_key(shard.prefix) for shard in SHARDS}
            self._owners = {
                shard: self._master_at((node.host, node.port)) for shard, node in nodes.items()
            }
        finally:
            self._mapping.release()

    def _master_at(self, address: Address) -> Master:
        if address not in self._masters:
            self._masters.setdefault(address, master_at(address, self._url))
        return self._masters[address]
