"""What the operator is told when Label Studio is not set up, is down, or is something else."""

import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.api import problem, start
from tests.support.programs import free_port

TOKEN = "a-label-studio-token"


@contextmanager
def answering(status):
    """A server that gives every request this status, and quotes its token."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(f"<p>{self.headers['Authorization']}".encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", paths
        finally:
            server.shutdown()


@pytest.fixture
def open_project(make_client):
    def call(url, token=TOKEN):
        client = make_client(label_studio_url=url, label_studio_token=token)
        id = start(client, builder="scenario")["id"]
        response = client.post(f"/v1/sessions/{id}/integrations/label-studio")
        assert TOKEN not in response.text
        return response

    return call


@pytest.mark.parametrize(("url", "token"), [(None, TOKEN), ("http://127.0.0.1", None)])
def test_without_settings(open_project, url, token):
    assert "HEDGEMETER_LABEL_STUDIO_URL" in problem(open_project(url, token), 409)["detail"]


def test_without_the_sdk(open_project, monkeypatch):
    monkeypatch.setitem(sys.modules, "label_studio_sdk", None)
    response = open_project(f"http://127.0.0.1:{free_port()}")
    assert "`label-studio` extra" in problem(response, 409)["detail"]


def test_when_nothing_listens(open_project):
    response = open_project(f"http://127.0.0.1:{free_port()}")
    assert "did not answer" in problem(response, 503)["detail"]


@pytest.mark.parametrize(
    ("given", "status", "advice"),
    [
        (200, 409, "_URL"),
        (302, 409, "_URL"),
        (404, 409, "_URL"),
        (401, 409, "_TOKEN"),
        (429, 503, "Try again"),
        (502, 503, "Try again"),
    ],
)
def test_a_bad_reply_is_explained_and_not_retried(open_project, given, status, advice):
    with answering(given) as (url, paths):
        assert advice in problem(open_project(url), status)["detail"]
    assert len(paths) == 1
