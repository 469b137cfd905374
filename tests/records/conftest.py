"""Replicas in this process that share a store, of each kind in turn."""

from datetime import UTC, datetime

import pytest

from hedgemeter.services.ids import new_id
from hedgemeter.services.records import delete
from hedgemeter.store.collections import COLLECTIONS, DATASETS
from tests.records.steps import RETENTION_DAYS, service_of
from tests.support.api import upload
from tests.support.data import instances
from tests.support.stores import BACKENDS


@pytest.fixture(scope="package", params=BACKENDS)
def redis_url(request, tmp_path_factory):
    with BACKENDS[request.param](tmp_path_factory.mktemp(request.param)) as backend:
        # A busy machine must not pass for a slow Redis.
        separator = "&" if backend and "?" in backend.url else "?"
        yield backend and f"{backend.url}{separator}socket_timeout=30&socket_connect_timeout=30"


@pytest.fixture
def make_replica(make_client, redis_url):
    return lambda **settings: make_client(
        **{"redis_url": redis_url, "retention_days": RETENTION_DAYS} | settings
    )


@pytest.fixture
def client(make_replica):
    """A replica, on a store that is emptied afterwards."""
    client = make_replica()
    yield client
    store = service_of(client).store
    for collection in COLLECTIONS:
        for id in store.ids(collection, limit=10_000):
            delete(store, collection, id)


@pytest.fixture
def store(client):
    return service_of(client).store


@pytest.fixture
def new_dataset(client, store):
    """Store another copy of one data set, which is quicker than an upload."""
    first = upload(client, instances(200))["id"]
    entries = store.get(DATASETS, first)
    store.delete(DATASETS, first)

    def add():
        id = new_id(datetime.now(UTC))
        store.put(DATASETS, id, entries)
        return id

    return add
