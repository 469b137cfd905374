import pytest

from tests.support.redis_servers import redis_server

pytest.register_assert_rewrite("tests.faults.crowd", "tests.faults.deployment")


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with redis_server(tmp_path_factory.mktemp("redis")) as server:
        yield server
