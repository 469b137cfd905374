"""Where records are kept: Redis for every real deployment, an SQLite file for one machine."""

from hedgemeter.store.interface import Store, Version
from hedgemeter.store.opening import open_store

__all__ = ["Store", "Version", "open_store"]
