"""Redis behind Sentinel: finding the master, and noticing that it is being replaced."""

# Parts of redis-py have no annotations.
# mypy: allow-untyped-calls

from collections.abc import Iterator
from time import monotonic
from typing import Any, cast

import redis

from hedgemeter.errors import Unavailable
from hedgemeter.store.redis.master import Master, Quorum
from hedgemeter.store.redis.server_state import ServerState
from hedgemeter.store.redis.url import Address, RedisUrl

# The master as one Sentinel sees it.
Opinion = dict[str, Any]

# After a Sentinel has timed out, it is not asked again for this long.
SILENCE_SECONDS = 10.0

NO_OPINION = (
    "A Sentinel does not allow SENTINEL MASTER, so a failover could lose writes unnoticed. "
    "Give its user +sentinel|master."
)


class SentinelMaster(Master):
    """The master that the Sentinels name when a connection is made.

    A master is the last to hear of its own failover. Until then it takes writes, and the replicas
    that were not promoted confirm them, only to discard them. So a write waits for every replica,
    and when one has gone the Sentinels are asked why.
    """

    def __init__(self, url: RedisUrl) -> None:
        credentials = {
            "username": url.options.sentinel_username,
            "password": url.options.sentinel_password,
        }
        self._group = redis.Sentinel(
            url.addresses, sentinel_kwargs=url.discovery_arguments() | credentials
        )
        self._silent_until = dict.fromkeys(self._group.sentinels, 0.0)
        self._sentinel_pool = redis.SentinelConnectionPool(
            url.service, self._group, ssl=url.tls, db=url.db, **url.connection_arguments()
        )
        super().__init__(self._sentinel_pool, url)

    def close(self) -> None:
        super().close()
        self._group.close()

    def _default_quorum(self, state: ServerState) -> Quorum:
        # Sentinel is there to promote a replica, so one exists even if the master has lost it.
        return Quorum(needed=1, awaited=state.responsive_replicas)

    def _is_being_replaced(self, address: Address | None) -> bool:
        address = address or self._sentinel_pool.master_address
        opinions = list(self._opinions())
        naming_it = [each for each in opinions if (each["ip"], each["port"]) == address]
        # A failover is known at first only to the Sentinel that leads it.
        if any("failover_in_progress" in opinion["flags"] for opinion in naming_it):
            return True
        return _newest_epoch(opinions) > _newest_epoch(naming_it)

    def _opinions(self) -> Iterator[Opinion]:
        for sentinel, silent_until in self._silent_until.items():
            if monotonic() < silent_until:
                continue
            try:
                yield cast(Opinion, sentinel.sentinel_master(self._url.service))
            except redis.TimeoutError:
                self._silent_until[sentinel] = monotonic() + SILENCE_SECONDS
            except redis.ResponseError as error:
                # A Sentinel that does not watch this master cannot replace it.
                if "No such master" not in str(error):
                    raise Unavailable(NO_OPINION) from None
            except redis.RedisError:
                continue


def _newest_epoch(opinions: list[Opinion]) -> int:
    return max((opinion["config-epoch"] for opinion in opinions), default=-1)
