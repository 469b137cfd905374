"""Callers who stall, with or without a key, keep nobody else waiting."""

import socket
import sys
import time
from contextlib import suppress

import pytest

from hedgemeter.server.application import FINISHING_SECONDS
from hedgemeter.server.worker import IDLE_SECONDS, SILENCE_SECONDS, SLOTS
from hedgemeter.services.budget import MOST_IN_QUEUE
from tests.support.data import instances
from tests.support.http import call, start, upload
from tests.support.logs import log_lines, worker_pids
from tests.support.programs import require, wait_until
from tests.support.servers import KEY, replica
from tests.support.stalls import head, stalled, status_of_reply, ways_to_stall

WAYS = ways_to_stall({"id": "", "respondent_url": "#"})


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with replica(tmp_path_factory.mktemp("data")) as server:
        yield server
    assert [line for line in log_lines(server) if "exceptions" in line] == []


def assert_answers_promptly(server, session):
    """Well inside the time after which those who stall are cut off."""
    began = time.monotonic()
    given = {"question_id": session["question"]["id"], "choice": "a"}
    assert call(server, f"/v1/sessions/{session['id']}/answers", "POST", json=given).ok
    assert time.monotonic() - began < SILENCE_SECONDS / 2


@pytest.mark.parametrize("way", WAYS)
def test_stalled_callers_keep_no_answer_and_no_upload_waiting(server, way):
    session = start(server, builder="scenario")
    with stalled(server.port, [ways_to_stall(session)[way]] * 2 * (SLOTS + MOST_IN_QUEUE)):
        assert_answers_promptly(server, session)
        assert upload(server, instances(1000))["size"] == 1000


@pytest.mark.parametrize("files", ["256:4096", "400:400"], ids=["a soft limit", "a hard limit"])
def test_more_stalled_callers_than_open_files_lock_nobody_out(tmp_path, files):
    with replica(tmp_path, under=[require("prlimit"), f"--nofile={files}"]) as server:
        session = start(server, builder="scenario")
        with stalled(server.port, [WAYS["half a header"]] * 600):
            assert_answers_promptly(server, session)
            assert upload(server, instances(100))["size"] == 100
    assert {line["level"] for line in log_lines(server)} == {"info"}


@pytest.mark.parametrize(("key", "size", "status"), [(None, 10**8, 401), (KEY, 10**10, 413)])
def test_key_and_size_are_checked_before_the_body_is_waited_for(server, key, size, status):
    headers = {"Content_Type": "text/csv", "Content_Length": size, "Expect": "100-continue"}
    with stalled(server.port, [head("POST", "/v1/datasets", key, **headers)]) as [connection]:
        assert status_of_reply(connection) == status


def test_a_caller_who_sends_a_whole_body_before_reading_learns_of_its_refusal(server):
    opening = head("POST", "/v1/datasets", Content_Length=2**25) + bytes(2**25)
    with stalled(server.port, [opening]) as [connection]:
        assert status_of_reply(connection) == 401
        connection.sendall(head("GET", "/v1/datasets", KEY))
        assert status_of_reply(connection) == 200


def test_a_caller_who_closes_its_side_still_gets_its_reply(server):
    with stalled(server.port, [head("GET", "/v1/datasets", KEY)]) as [connection]:
        connection.shutdown(socket.SHUT_WR)
        assert status_of_reply(connection) == 200
        assert connection.recv(1) == b""


def test_a_stalled_upload_gives_up_its_room_to_one_that_needs_it(tmp_path):
    hog = head("POST", "/v1/datasets", KEY, Content_Type="text/csv", Content_Length=12 * 2**20)
    with (
        replica(tmp_path, spool_mb=16, under=["env", f"TMPDIR={tmp_path}"]) as server,
        stalled(server.port, [hog]) as [connection],
    ):
        wait_until(lambda: list(tmp_path.glob("hedgemeter-*/0/hedgemeter-*")))
        assert upload(server, instances(10_000))["size"] == 10_000
        with suppress(ConnectionResetError):
            assert connection.recv(1) == b""


def test_stalled_callers_do_not_hold_up_a_stop(tmp_path):
    with replica(tmp_path) as server, stalled(server.port, [b"", WAYS["half a header"]]):
        assert call(server, "/healthz").ok
        began = time.monotonic()
        server.stop()
    assert time.monotonic() - began < FINISHING_SECONDS
    assert server.process.returncode == 0


def after(statement):
    """A command that runs the service once the statement has changed its worker's module."""
    serve = "from hedgemeter.cli.main import main; main(sys.argv[2:])"
    start = "import sys, threading; from hedgemeter.server import application, worker"
    return [sys.executable, "-c", f"{start}\n{statement}\n{serve}"]


# The system's own limit on threads does not bind root, as whom the tests may run.
FEW_THREADS = """
class Scarce(threading.Thread):
    def start(self):
        if threading.active_count() > 100:
            raise RuntimeError("can't start new thread")
        super().start()
worker.Thread = Scarce
"""


def test_more_stalled_callers_than_threads_lock_nobody_out(tmp_path):
    with replica(tmp_path, under=after(FEW_THREADS)) as server:
        session = start(server, builder="scenario")
        with stalled(server.port, [b""] * 300):
            assert_answers_promptly(server, session)
        assert len(worker_pids(server)) == 1


def test_a_silent_body_is_cut_off_while_an_idle_connection_outlasts_load_balancers(tmp_path):
    assert IDLE_SECONDS > 600
    openings = [probe := head("GET", "/healthz"), WAYS["an upload"]]
    with (
        replica(tmp_path, under=after("worker.SILENCE_SECONDS = 1")) as server,
        stalled(server.port, openings) as [idle, silent],
    ):
        assert status_of_reply(idle) == 200
        assert silent.recv(1) == b""
        time.sleep(0.5)
        idle.sendall(probe)
        assert status_of_reply(idle) == 200


def test_an_idle_connection_is_closed_in_the_end(tmp_path):
    with (
        replica(tmp_path, under=after("worker.IDLE_SECONDS = 1")) as server,
        stalled(server.port, [b"", WAYS["half a header"]]) as connections,
    ):
        assert [each.recv(1) for each in connections] == [b"", b""]
