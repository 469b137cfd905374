"""What a server says of itself that bears on the safety of a write.

It is read from INFO, because managed services take CONFIG away.
"""

import re
from typing import NamedTuple, Self

# Not `connected_slaves`, which also counts a backup that is being downloaded.
ONLINE_REPLICA = re.compile(rb"state=online,.*\blag=(\d+)")
# A replica reports every second, but its master takes a minute to give up on a silent one.
SILENT_AFTER_SECONDS = 3


class Standing(NamedTuple):
    is_master: bool
    evicts_records: bool
    responsive_replicas: int
    has_replica: bool

    @staticmethod
    def questions(in_cluster: bool) -> list[tuple[bytes, ...]]:
        info = (b"INFO", b"memory", b"replication")
        return [info, (b"CLUSTER", b"NODES")] if in_cluster else [info]

    @classmethod
    def from_replies(cls, info: bytes, cluster_nodes: bytes = b"") -> Self:
        fields = dict(line.split(b":", 1) for line in info.splitlines() if b":" in line)
        lags = [int(seconds) for seconds in ONLINE_REPLICA.findall(info)]
        return cls(
            is_master=fields[b"role"] == b"master",
            # The volatile policies spare records, which never expire.
            evicts_records=fields.get(b"maxmemory_policy", b"").startswith(b"allkeys")
            and fields.get(b"maxmemory") != b"0",
            responsive_replicas=sum(lag < SILENT_AFTER_SECONDS for lag in lags),
            has_replica=bool(lags) or _is_followed(cluster_nodes),
        )


def _is_followed(cluster_nodes: bytes) -> bool:
    """Whether the Cluster has a replica of this node on its books, reachable or not."""
    nodes = [line.split()[:4] for line in cluster_nodes.splitlines()]
    followed = {master for _id, _address, _flags, master in nodes}
    return any(b"myself" in flags and id in followed for id, _address, flags, _master in nodes)
