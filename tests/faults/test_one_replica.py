"""Faults that one replica must bear by itself."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest
import requests

from hedgemeter.server.worker import SLOTS
from tests.support.data import instances, ndjson
from tests.support.http import call
from tests.support.logs import worker_pids
from tests.support.programs import wait_until
from tests.support.servers import KEY, replica
from tests.support.stalls import status_of_reply

# It ends with a whole row, so nothing in it shows that more was to come.
HALF = ndjson(instances(1000))
LENGTH = f"Content-Length: {2 * len(HALF)}"


@pytest.fixture(scope="module")
def temporary(tmp_path_factory):
    return tmp_path_factory.mktemp("tmp")


@pytest.fixture(scope="module")
def server(temporary, redis):
    settings = {"redis_url": f"{redis.url}?socket_timeout=100", "drain_seconds": 0}
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TMPDIR", str(temporary))
            server = stack.enter_context(replica(redis.folder, **settings))
        yield server


def uploads_in(folder):
    return [name for _, _, names in os.walk(folder) for name in names if "hedgemeter" in name]


@contextmanager
def half_an_upload(server, temporary, framing=LENGTH, body=HALF):
    head = (
        f"POST /v1/datasets HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {KEY}\r\n"
        f"Content-Type: application/x-ndjson\r\n{framing}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(head.encode() + body)
        wait_until(lambda: uploads_in(temporary))
        yield connection


def assert_nothing_is_left(server, temporary):
    wait_until(lambda: not uploads_in(temporary))
    assert call(server, "/v1/datasets").json()["datasets"] == []


@pytest.mark.parametrize(
    ("framing", "body"),
    [(LENGTH, HALF), ("Transfer-Encoding: chunked", b"%x\r\n%b\r\n" % (len(HALF), HALF))],
    ids=["with a length", "chunked"],
)
def test_half_an_upload_does_not_become_a_data_set(server, temporary, framing, body):
    with half_an_upload(server, temporary, framing, body) as connection:
        connection.shutdown(socket.SHUT_WR)
        assert status_of_reply(connection) == 400
    assert_nothing_is_left(server, temporary)


@pytest.mark.parametrize(
    "end", [b"not a size\r\n", b"0\r\nTrailer: " + b"x" * 140_000], ids=["size", "endless trailer"]
)
def test_a_damaged_chunk_is_a_problem_and_no_data_set(server, temporary, end):
    chunk = b"%x\r\n%b\r\n" % (len(HALF), HALF)
    with half_an_upload(server, temporary, "Transfer-Encoding: chunked", chunk) as connection:
        connection.sendall(end)
        assert status_of_reply(connection) == 400
    assert_nothing_is_left(server, temporary)


def test_the_upload_of_a_killed_worker_is_cleared_away(server, temporary):
    with half_an_upload(server, temporary):
        os.kill(worker_pids(server)[-1], signal.SIGKILL)
        assert_nothing_is_left(server, temporary)


def test_the_upload_of_a_killed_server_is_cleared_away_by_the_next(server, temporary):
    someone_elses = temporary / "hedgemeter-data"
    someone_elses.mkdir()
    with half_an_upload(server, temporary):
        server.kill()
    assert uploads_in(temporary)
    server.start()
    assert_nothing_is_left(server, temporary)
    someone_elses.rmdir()
    assert len(list(temporary.iterdir())) == 1


def test_healthz_answers_while_every_thread_is_stuck_on_redis(server, redis):
    request = f"GET /v1/sessions HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {KEY}\r\n\r\n"
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        with redis.frozen():
            stuck = [
                stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
                for _ in range(2 * SLOTS)
            ]
            for connection in stuck:
                connection.sendall(request.encode())
            readiness = pool.submit(call, server, "/readyz")
            for _ in range(5):
                assert requests.get(f"{server.url}/healthz", timeout=30).ok
            assert not readiness.done()
        assert [status_of_reply(connection) for connection in stuck] == [200] * len(stuck)
        assert readiness.result().ok


def test_a_stopping_server_refuses_callers_but_finishes_an_upload(server, temporary):
    def is_refused():
        with socket.socket() as caller:
            return caller.connect_ex(("127.0.0.1", server.port)) != 0

    with half_an_upload(server, temporary) as connection:
        server.process.terminate()
        wait_until(is_refused)
        connection.sendall(HALF.replace(b"row-", b"ROW-"))
        assert status_of_reply(connection) == 201
    assert server.process.wait(60) == 0
    assert list(temporary.iterdir()) == []
    server.start()
    [dataset] = call(server, "/v1/datasets").json()["datasets"]
    assert dataset["size"] == 2000
    assert call(server, f"/v1/datasets/{dataset['id']}", "DELETE").ok
