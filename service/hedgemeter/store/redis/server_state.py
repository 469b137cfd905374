"""What a server says of itself that bears on the safety of a write.

It is read from INFO, because managed services take CONFIG away.
"""

from typing import Any, NamedTuple, Self

import redis

# A replica reports every second, but its master takes a minute to give up on a silent one.
SILENT_AFTER_SECONDS = 3


class ServerState(NamedTuple):
    """A server's role, persistence, eviction policy and replicas."""

    is_master: bool
    has_append_only_file: bool
    evicts_records: bool
    responsive_replicas: int
    has_replica: bool

    @classmethod
    def read(cls, server: redis.Redis, in_cluster: bool) -> Self:
        info = server.info("memory", "persistence", "replication")
        if info.get("loading"):
            # While it is loading, a server wrongly reports that it has no append-only file.
            raise redis.BusyLoadingError
        # Not `connected_slaves`, which also counts a backup that is being downloaded.
        parts = [part for part in info.values() if isinstance(part, dict)]
        lags = [part["lag"] for part in parts if part.get("state") == "online"]
        return cls(
            is_master=info["role"] == "master",
            has_append_only_file=info.get("aof_enabled") == 1,
            # The volatile policies spare records, which never expire.
            evicts_records=info.get("maxmemory_policy", "").startswith("allkeys")
            and info.get("maxmemory") != 0,
            responsive_replicas=sum(lag < SILENT_AFTER_SECONDS for lag in lags),
            has_replica=bool(lags) or (in_cluster and _is_followed(server.cluster("NODES"))),
        )


def _is_followed(nodes: Any) -> bool:
    """Whether the Cluster lists a replica of this node, even one that cannot be reached."""
    followed = {node["master_id"] for node in nodes.values()}
    return any("myself" in node["flags"] and node["node_id"] in followed for node in nodes.values())
