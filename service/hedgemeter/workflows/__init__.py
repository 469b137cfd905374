"""Load, decide, append: what every front door calls."""

from hedgemeter.settings import Settings
from hedgemeter.store import open_store
from hedgemeter.workflows.datasets import Datasets
from hedgemeter.workflows.sessions import Sessions


class Service:
    """One process's way to the store. It holds no state that another process needs."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = open_store(settings)
        self.datasets = Datasets(self.store)
        self.sessions = Sessions(self.store, self.datasets)

    def close(self) -> None:
        self.store.close()
