import os
from contextlib import ExitStack

import hypothesis
import pytest
from threadpoolctl import threadpool_limits

from hedgemeter.api.context import EXTENSION
from hedgemeter.app import create_app
from hedgemeter.settings import Settings
from tests.support.api import upload
from tests.support.data import instances
from tests.support.redis_servers import redis_server
from tests.support.servers import AUTHORIZATION, KEY

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")
# As in a worker. Beside other test processes, idle BLAS threads would spin on the cores they need.
threadpool_limits(1)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every program that tests need, so there a skip hides a fault."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with redis_server(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def make_client(tmp_path):
    """Make an app with the given settings, on SQLite by default, and a client that has its key."""
    with ExitStack() as services:

        def make(**settings):
            app = create_app(Settings(**{"data_dir": str(tmp_path), "api_keys": (KEY,)} | settings))
            app.testing = True
            services.callback(app.extensions[EXTENSION].close)
            client = app.test_client()
            client.environ_base["HTTP_AUTHORIZATION"] = AUTHORIZATION["Authorization"]
            return client

        yield make


@pytest.fixture
def client(make_client):
    return make_client()


@pytest.fixture(scope="session")
def rows():
    return instances()


@pytest.fixture
def dataset(client, rows):
    return upload(client, rows)
