"""Retries, errors and decoding, against replies that the tests make up or lose."""

import ast
import io
import json
import logging
import os
import sys
import threading
from graphlib import TopologicalSorter
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import numpy as np
import pytest

from hedgemeter import Client, errors
from hedgemeter.client import Unauthorized, UnexpectedReply, connection
from tests.client.conftest import URL
from tests.support.data import ndjson
from tests.support.programs import free_port, run
from tests.support.servers import KEY

WELCOME = {"name": None, "instructions": None, "status": "open", "expected_questions": 10}


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(connection.time, "sleep", taken.append)
    return taken


def replying(*replies, **settings):
    """A client that gets these replies in turn, and the requests that it has sent."""
    sent, left = [], iter(replies)

    def handle(request):
        sent.append(request)
        if isinstance(reply := next(left), Exception):
            raise reply
        return reply

    return Client(URL, KEY, transport=httpx.MockTransport(handle), **settings), sent


def problem(status, headers=None, **fields):
    return httpx.Response(status, headers=headers, json={"detail": "Do this.", **fields})


class LosingFirstReplies(httpx.BaseTransport):
    """Each call is carried out, but only its second attempt hears of it."""

    def __init__(self, inner):
        self._inner, self._is_lost = inner, False

    def handle_request(self, request):
        response = self._inner.handle_request(request)
        self._is_lost = not self._is_lost
        if self._is_lost:
            response.read()
            raise httpx.ReadError("Connection reset")
        return response


def test_a_call_whose_reply_is_lost_has_its_effect_once(api, transport, rows, tmp_path, pauses):
    (path := tmp_path / "rows.jsonl").write_bytes(ndjson(rows))
    unlucky = Client(URL, KEY, transport=LosingFirstReplies(transport))
    dataset = unlucky.upload_dataset(path)
    session = unlucky.start_session(dataset.id)
    session = unlucky.answer_question(session.id, session.question.id, "a")
    assert [(each.id, each.size) for each in api.list_datasets()] == [(dataset.id, len(rows))]
    assert [(each.id, each.answered) for each in api.list_sessions()] == [(session.id, 1)]
    unlucky.delete_session(session.id)
    assert not list(api.list_sessions())
    with pytest.raises(errors.NotFound):
        api.delete_session(session.id)


def test_arrays_are_sent_whole_in_each_attempt(api, transport, arrays, pauses):
    Client(URL, KEY, transport=LosingFirstReplies(transport)).upload_dataset(*arrays)
    assert [(each.name, each.size) for each in api.list_datasets()] == [(None, len(arrays[0]))]


def test_attempts_share_a_key_and_calls_do_not(pauses):
    api, sent = replying(problem(503), problem(422), problem(422))
    for _ in range(2):
        with pytest.raises(errors.InvalidInput):
            api.start_session()
    first, repeat, other = (request.headers["Idempotency-Key"] for request in sent)
    assert first == repeat != other


def test_it_waits_as_long_as_it_is_asked_and_longer_each_time(pauses):
    busy = [problem(503, {"Retry-After": "7"}), httpx.Response(502), httpx.Response(504)]
    api, _ = replying(*busy, httpx.ConnectError("refused"), httpx.Response(200, json=WELCOME))
    assert api.get_invitation("s").status == "open"
    assert pauses[0] == 7
    assert pauses[1:] == sorted(pauses[1:])


def test_it_gives_up_with_the_services_advice(pauses):
    api, sent = replying(*[problem(503)] * 3, retries=2)
    with pytest.raises(errors.Unavailable, match="Do this"):
        api.get_dataset("d")
    assert len(sent) == 3


def test_it_does_not_sleep_for_an_hour(pauses):
    api, _ = replying(problem(429, {"Retry-After": "3600"}))
    with pytest.raises(errors.Unavailable):
        api.get_dataset("d")
    assert not pauses


def test_a_service_that_is_not_there_is_named(pauses):
    url = f"http://127.0.0.1:{free_port()}"
    with Client(url, KEY) as api, pytest.raises(errors.Unavailable, match=f"{url} did not answer"):
        api.get_dataset("d")


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        (400, errors.InvalidInput),
        (401, Unauthorized),
        (403, Unauthorized),
        (404, errors.NotFound),
        (409, errors.Conflict),
        (413, errors.TooLarge),
        (415, errors.UnsupportedFormat),
        (500, UnexpectedReply),
    ],
)
def test_a_refusal_is_raised_at_once_as_its_kind(status, kind):
    api, sent = replying(problem(status))
    with pytest.raises(kind, match="Do this"):
        api.get_dataset("d")
    assert len(sent) == 1


def test_an_error_keeps_its_field_and_row(api):
    with pytest.raises(errors.InvalidInput, match="missing") as caught:
        api.upload_dataset(["a", "b", None], {"top": ["a", "b", "a"]})
    assert (caught.value.field, caught.value.row) == ("label", 3)


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (httpx.Response(200, html="<p>Sign in"), "Hedgemeter's address"),
        (httpx.Response(404, html="<p>Nothing here"), "check the address"),
        (httpx.Response(301, headers={"Location": "https://x.test/"}), "points to https://x.test/"),
    ],
)
def test_another_servers_reply_is_told_apart(reply, advice):
    api, sent = replying(reply)
    with pytest.raises(UnexpectedReply, match=advice):
        api.get_dataset("d")
    assert len(sent) == 1


def test_fields_of_a_newer_service_are_passed_over():
    api, _ = replying(httpx.Response(200, json=WELCOME | {"theme": {"colour": "red"}}))
    assert api.get_invitation("s").expected_questions == 10


def test_records_that_a_list_left_out_are_logged(caplog):
    page = {"datasets": [], "next": None}
    api, _ = replying(httpx.Response(200, json=page, headers={"Records-Left-Out": "d1"}))
    assert not list(api.list_datasets())
    assert caplog.record_tuples[-1][1:] == (logging.WARNING, caplog.messages[-1])
    assert "d1" in caplog.messages[-1]


def test_an_id_stays_one_segment_under_the_prefix():
    sent = []
    transport = httpx.MockTransport(lambda request: sent.append(request) or httpx.Response(204))
    api = Client(f"{URL}/prefix/", KEY, transport=transport)
    api.delete_session("../datasets/d?x#y")
    assert sent[0].url.raw_path == b"/prefix/v1/sessions/..%2Fdatasets%2Fd%3Fx%23y"
    for id in ("", "..", None):
        with pytest.raises(errors.InvalidInput):
            api.delete_session(id)


def test_numpys_values_are_sent_as_plain_ones():
    api, sent = replying(problem(404))
    costs = {"miss": {np.int64(3): np.float32(2), np.str_("a"): 1, True: 5}}
    with pytest.raises(errors.NotFound):
        api.rank_models_by_costs("d", costs, models=np.array(["top"]))
    assert json.loads(sent[0].content) == {
        "costs": {"miss": {"3": 2, "a": 1, "true": 5}},
        "models": ["top"],
    }


@pytest.mark.parametrize(
    "arguments",
    [
        {"url": "example.org"},
        {"url": "a-secret-key", "key": URL},
        {"url": f"{URL}/join/s#a-secret-key"},
        {"url": URL, "key": "a-secret-key\nHost: x"},
        {"key": "a-secret-key"},
        {"url": URL, "share": True},
    ],
)
def test_a_wrong_setting_is_refused_without_quoting_a_secret(arguments):
    with pytest.raises(errors.Misconfigured) as caught:
        Client(**arguments)
    assert "a-secret-key" not in str(caught.value)


def test_the_environment_names_the_service(transport, monkeypatch):
    monkeypatch.setenv("HEDGEMETER_URL", URL)
    with pytest.raises(Unauthorized, match="API key"):
        list(Client(transport=transport).list_datasets())
    monkeypatch.setenv("HEDGEMETER_KEY", f"{KEY}\n")
    api = Client(transport=transport)
    assert not list(api.list_datasets())
    assert repr(api) == f"Client({URL!r})"


@pytest.fixture
def listener(monkeypatch):
    """A server on loopback that can play the service or a proxy, and the targets that it got."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    targets = []

    class Handler(BaseHTTPRequestHandler):
        def do_DELETE(self):
            targets.append(self.path)
            self.send_response_only(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"127.0.0.1:{server.server_port}", targets
        server.shutdown()


@pytest.mark.parametrize("exempt", ["fd00::/8", "[::1]", "::1,10.0.0.0/8,.example.org", "a:b:c"])
def test_no_proxy_may_hold_anything_and_is_obeyed(listener, monkeypatch, exempt):
    address, targets = listener
    monkeypatch.setenv("HTTP_PROXY", address)
    for hosts in (exempt, f"{exempt},127.0.0.1"):
        monkeypatch.setenv("NO_PROXY", hosts)
        with Client(f"http://{address}", KEY) as api:
            api.delete_session("s")
    assert targets == [f"http://{address}/v1/sessions/s", "/v1/sessions/s"]


def test_a_proxy_that_cannot_be_used_is_named_without_its_password(listener, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"gopher://me:a-secret@{listener[0]}")
    with pytest.raises(errors.Misconfigured, match="NO_PROXY") as caught:
        Client(f"http://{listener[0]}", KEY)
    assert "a-secret" not in str(caught.value)


@pytest.mark.parametrize("is_watched", [True, False])
def test_a_long_upload_shows_a_bar_only_to_a_person(transport, monkeypatch, is_watched):
    monkeypatch.setattr(connection, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    monkeypatch.setattr(screen, "isatty", lambda: is_watched, raising=False)
    Client(URL, KEY, transport=transport).upload_dataset(["a", "b"], {"top": ["a", "a"]})
    assert ("Uploading" in screen.getvalue()) == is_watched


def test_importing_it_loads_no_server_code_and_nothing_that_windows_lacks():
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource"]))
from hedgemeter import Client
from hedgemeter.cli.main import main
for arguments in (["--help"], ["study", "--help"]):
    main(arguments, standalone_mode=False)
Client({URL!r}, "key")
print(*[name for name, module in sys.modules.items() if module])
try:
    Client()
except Exception as error:
    print(error)
"""
    *_, loaded, refusal = run(sys.executable, "-c", script).splitlines()
    packages = {name.split(".")[0] for name in loaded.split()}
    assert not packages & {"flask", "gunicorn", "redis", "sqlite3", "numpy", "pyarrow", "pandas"}
    parts = {name.split(".")[1] for name in loaded.split() if name.startswith("hedgemeter.")}
    shared = {"class_names", "errors", "proxy", "schemas", "settings", "wording"}
    assert parts == {"cli", "client", *shared}
    assert "does not run on Windows" in refusal


def test_no_modules_of_the_client_import_each_other():
    """Imports within functions, and those only for annotations, count too."""
    folder = Path(connection.__file__).parent
    imports = {path.stem: set() for path in folder.rglob("*.py") if path.stem != "__init__"}
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("hedgemeter.client"):
                names = {*node.module.split(".")[2:], *(alias.name for alias in node.names)}
                imports.get(path.stem, set()).update(names & imports.keys())
    order = list(TopologicalSorter(imports).static_order())  # It raises on a cycle.
    assert order.index("study") < order.index("client")
