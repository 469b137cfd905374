"""A webhook's receiver on loopback."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from tests.support.programs import free_port


class Receiver:
    """It keeps each request, and replies with `status` once `may_reply` is set."""

    def __init__(self):
        self.host = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.host}/hook"
        self.requests = []
        self.status = 204
        self.headers = {}
        self.may_reply = Event()
        self.may_reply.set()

    @property
    def events(self):
        return [json.loads(content) for _, _, content in self.requests]

    @contextmanager
    def listening(self):
        host, port = self.host.split(":")
        with _Server((host, int(port)), _Handler) as server:
            server.receiver = self
            Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield self
            finally:
                self.may_reply.set()
                server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 200


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        content = self.rfile.read(int(self.headers["Content-Length"]))
        receiver.requests.append((self.path, dict(self.headers), content))
        receiver.may_reply.wait(60)
        with suppress(OSError):  # The sender has given up, or was killed.
            self.send_response(receiver.status)
            self.send_header("Location", "/elsewhere")
            for name, value in receiver.headers.items():
                self.send_header(name, value)
            self.end_headers()

    def log_message(self, *_):
        pass
