"""`hedgemeter serve`, as a real process."""

import json
import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.data import instances
from tests.support.http import call, start, upload
from tests.support.logs import log_lines, worker_pids
from tests.support.metrics import request_counts
from tests.support.programs import wait_until
from tests.support.servers import KEY, replica

PRIVATE = "confidential"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(folder))
        with replica(folder, workers=2) as server:
            patch.undo()
            yield server


def lines_of(server, reply):
    """Once the request's own line, which is its last, has been written."""

    def so_far():
        id = reply.headers["X-Request-ID"]
        return [line for line in log_lines(server) if line.get("request_id") == id]

    wait_until(lambda: any("status" in line for line in so_far()))
    return so_far()


def answer(server, session, key):
    given = {"question_id": session["question"]["id"], "choice": "a"}
    return call(server, f"/v1/sessions/{session['id']}/answers", "POST", key, json=given)


def test_a_request_is_logged_by_its_route_and_a_good_probe_is_not(server):
    [line] = lines_of(server, call(server, "/v1/sessions/1"))
    expected = {"level": "info", "route": "/v1/sessions/<session_id>", "status": 404}
    assert line.items() >= expected.items()
    assert line["duration_ms"] > 0
    assert "/healthz" not in server.log_path.read_text()


def test_logs_are_json_and_hold_nothing_that_a_caller_sent(server):
    dataset = upload(server, instances(100, classes=[f"{PRIVATE}-{n}" for n in range(4)]))
    session = start(server, dataset_id=dataset["id"], respondent=PRIVATE)
    token = session["respondent_url"].partition("#")[2]
    assert answer(server, session, token).ok
    headers = dict.fromkeys(["User-Agent", "Referer", "X-Request-ID"], f"{PRIVATE}!")
    paths = f"/{PRIVATE}", f"/v1/sessions/{PRIVATE}", f"/v1/sessions?{PRIVATE}={PRIVATE}"
    replies = [call(server, path, headers=headers) for path in paths]
    replies.append(call(server, "/v1/sessions", key=PRIVATE))
    assert [lines_of(server, each)[0]["status"] for each in replies] == [404, 404, 422, 401]
    for malformed in (f"GET /a {PRIVATE} HTTP/1.1", f"GET / HTTP/1.1\r\nHost: a\r\n{PRIVATE}"):
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(f"{malformed}\r\n\r\n".encode())
            assert connection.recv(12) == b"HTTP/1.1 400"
    text = server.log_path.read_text()
    for secret in (PRIVATE, KEY, token, session["id"]):
        assert secret not in text
    lines = [json.loads(line) for line in text.splitlines() if not line.startswith("Hedgemeter is")]
    assert {line["logger"] for line in lines} == {"gunicorn.error", "hedgemeter.requests"}


def test_a_thousand_classes_fit_in_the_query(server):
    classes = [f"{number} {'é' * 30}" for number in range(1000)]
    table = "label,model\n" + "".join(f"{name},{name}\n" for name in classes)
    sent = {"data": table.encode(), "headers": {"Content-Type": "text/csv"}}
    reply = call(server, "/v1/datasets", "POST", params={"classes": classes}, **sent)
    assert reply.json()["classes"] == classes


def test_the_cookies_of_other_services_on_the_host_do_no_harm(server):
    cookies = "; ".join(f"other{number}={'x' * 4000}" for number in range(20))
    assert call(server, "/v1/studies", headers={"Cookie": cookies}).ok


@pytest.mark.parametrize(
    "too_long",
    [
        {"params": {"after": "x" * 300_000}},
        {"headers": {"Cookie": "x" * 300_000}},
        {"headers": {f"X-{number}": "x" for number in range(101)}},
    ],
    ids=["query", "cookie", "headers"],
)
def test_a_head_that_is_too_long_gets_a_problem(server, too_long):
    reply = call(server, "/v1/datasets", **too_long)
    assert (reply.status_code, reply.headers["Content-Type"]) == (431, "application/problem+json")
    assert "256 KB" in reply.json()["detail"]


def test_a_caller_on_loopback_is_not_taken_for_a_proxy(server):
    session = start(server, builder="scenario")
    headers = {"X-Forwarded-Proto": "https", "SCRIPT_NAME": "/v1"}
    reply = call(server, f"/v1/sessions/{session['id']}", headers=headers)
    assert reply.json()["respondent_url"].startswith(f"{server.url}/respond/")


def test_metrics_add_up_over_workers_and_outlive_them(server):
    sent = 0

    def both_workers_have_served():
        nonlocal sent
        with ThreadPoolExecutor(8) as pool:
            replies = list(pool.map(call, [server] * 16, ["/v1/datasets"] * 16))
        sent += len(replies)
        served = {lines_of(server, reply)[0]["pid"] for reply in replies}
        return served >= set(worker_pids(server)[-2:])

    def count():
        return request_counts(call(server, "/metrics").text)["GET", "/v1/datasets", "200"]

    wait_until(lambda: len(worker_pids(server)) == 2)
    wait_until(both_workers_have_served)
    assert count() == sent
    for pid in worker_pids(server):
        os.kill(pid, signal.SIGKILL)
    wait_until(lambda: len(worker_pids(server)) == 4)
    wait_until(both_workers_have_served)
    assert count() == sent


def test_the_demo_prints_a_key_and_a_link_that_survive_a_restart(tmp_path):
    def printed(pattern):
        return re.findall(pattern, server.log_path.read_text())

    with replica(tmp_path, "--demo", api_keys=None) as server:
        [key] = printed(r"KEY=(\w+)")
        [invitation] = printed(rf"{server.url}/join/demo#(\S+)")
        joined = call(
            server, "/v1/studies/demo/sessions", "POST", invitation, json={"respondent": "me"}
        ).json()
        id, token = joined["id"], joined["respondent_url"].partition("#")[2]
        assert printed(f"{server.url}/docs")
        assert key == (tmp_path / "api-key").read_text()
        assert start(server, key, dataset_id="demo")["question"]
        session = call(server, f"/v1/sessions/{id}", key=token).json()
        assert answer(server, session, token).ok
        server.kill()
        server.start()
        assert printed(r"KEY=(\w+)") == [key, key]
        assert call(server, f"/v1/sessions/{id}", key=token).json()["answered"] == 1
        assert len(call(server, "/v1/datasets", key=key).json()["datasets"]) == 2
        assert printed(r"/join/demo#(\S+)") == [invitation, invitation]
        assert call(server, "/v1/studies/demo", key=key).json()["joined"] == 4


def test_a_server_expires_sessions_by_itself_and_drains_when_told_to_stop(tmp_path):
    with replica(tmp_path, retention_days=1e-6, drain_seconds=600) as server:
        start(server, builder="scenario")
        wait_until(lambda: "Retention deleted 1 sessions" in server.log_path.read_text())
        server.process.terminate()
        wait_until(lambda: call(server, "/readyz").status_code == 503)
        reply = call(server, "/v1/sessions")
        assert (reply.json()["sessions"], reply.headers["Connection"]) == ([], "close")
        assert call(server, "/healthz").ok
        server.process.send_signal(signal.SIGINT)
        server.process.wait(60)
        assert lines_of(server, reply)
