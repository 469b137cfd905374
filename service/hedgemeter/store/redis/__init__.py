"""The store on Redis: standalone, behind Sentinel, or as a Cluster."""

from hedgemeter.store.redis.store import RedisStore

__all__ = ["RedisStore"]
