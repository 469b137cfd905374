"""Where records are kept: Redis for every real deployment, an SQLite file for one machine."""

from hedgemeter.settings import Settings
from hedgemeter.store.interface import Store, Version
from hedgemeter.store.redis.store import RedisStore
from hedgemeter.store.sqlite import SqliteStore

__all__ = ["Store", "Version", "open_store"]


def open_store(settings: Settings) -> Store:
    """Open the store that the settings name. Redis need not be up yet.

    Call this after any fork: a store is shared by threads, but not by processes.
    """
    if settings.redis_url:
        return RedisStore(settings.redis_url)
    return SqliteStore(settings.database_path)
