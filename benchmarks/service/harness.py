"""Servers on loopback, and a light client that times them."""

import json
import tempfile
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from statistics import median

import psutil

from benchmarks.respondents import FLAWLESS, outcomes
from hedgemeter.server.worker import IDLE_SECONDS
from hedgemeter.settings import Settings
from tests.support.redis_servers import redis_server
from tests.support.servers import AUTHORIZATION, replica

STORES = ("Redis", "SQLite")


class Client:
    """One kept-alive connection. `seconds` is how long the last call took."""

    def __init__(self, port, pid):
        self._connection = HTTPConnection("127.0.0.1", port, timeout=600, blocksize=2**20)
        self._used_at = 0
        self.port = port
        self.server = psutil.Process(pid)

    def another(self):
        return Client(self.port, self.server.pid)

    def call(self, method, path, body=None, headers=None, checked=True):
        if isinstance(body, dict):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        if time.perf_counter() - self._used_at > IDLE_SECONDS / 2:
            self._connection.close()  # Before the server does. The request opens it again.
        began = self._used_at = time.perf_counter()
        self._connection.request(method, path, body, AUTHORIZATION | (headers or {}))
        response = self._connection.getresponse()
        data = response.read()
        self.seconds = time.perf_counter() - began
        self.status = response.status
        assert response.status < 300 or not checked, data
        return json.loads(data) if data.startswith(b"{") else data

    def typical(self, *call, repeats=15):
        """The median seconds of a call, after one to warm up."""
        return median(self.times(*call, repeats=repeats))

    def times(self, *call, repeats=15):
        """The seconds of each of several calls, after one to warm up."""
        return [(self.call(*call), self.seconds)[1] for _ in range(repeats + 1)][1:]

    def send_file(self, path, media_type, to="/v1/datasets", checked=True):
        headers = {"Content-Type": media_type, "Content-Length": path.stat().st_size}
        with path.open("rb") as file:
            return self.call("POST", to, file, headers, checked)

    def start(self, **options):
        return self.call("POST", "/v1/sessions", options)

    def answer(self, session, theta, who=FLAWLESS):
        question = session["question"]
        choice = who.choose(*outcomes(question), theta, Random(session["answered"] + theta))
        given = {"question_id": question["id"], "choice": choice}
        return self.call("POST", f"/v1/sessions/{session['id']}/answers", given)

    def finish(self, session, theta, who=FLAWLESS):
        """The ended session, and the seconds of each answer."""
        seconds = []
        while session["question"]:
            session = self.answer(session, theta, who)
            seconds.append(self.seconds)
        return session, seconds

    def worker_cpu(self):
        """Seconds, from Linux's CPU clock of each process: psutil's counts in ticks of 10 ms."""
        return sum(time.clock_gettime(~worker.pid << 3 | 2) for worker in self.server.children())


class Deployment:
    def __init__(self, stack, store):
        self._stack = stack
        self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(redis_server(self._folder)).url if store == "Redis" else None
        self.settings = Settings(redis_url=url, data_dir=str(self._folder))

    def start_server(self, workers, under=()):
        running = replica(
            self._folder, workers=workers, under=under, redis_url=self.settings.redis_url
        )
        return self._stack.enter_context(running)

    def add_replica(self, workers=1, under=()):
        server = self.start_server(workers, under)
        return Client(server.port, server.process.pid)


@contextmanager
def deployment(store):
    with ExitStack() as stack:
        yield Deployment(stack, store)
