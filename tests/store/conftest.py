from contextlib import ExitStack, closing

import pytest

from hedgemeter.settings import Settings
from hedgemeter.store import open_store


@pytest.fixture
def connect():
    """Open a store on a Redis URL, as a new worker would."""
    with ExitStack() as stores:
        yield lambda url: stores.enter_context(closing(open_store(Settings(redis_url=url))))
