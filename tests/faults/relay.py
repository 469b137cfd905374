"""A TCP relay on loopback that can lose replies."""

import select
import socket
import socketserver
from contextlib import contextmanager, suppress
from threading import Semaphore, Thread

from tests.support.programs import wait_until


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.port = self.server_address[1]
        self.target = ("127.0.0.1", target_port)
        self.marker = None
        self.to_drop = Semaphore(0)
        self.dropped = []

    def drop_replies(self, to, count):
        """Deliver requests that hold these bytes, and hang up when their replies come."""
        self.marker = to
        total = len(self.dropped) + count
        self.to_drop.release(count)
        wait_until(lambda: len(self.dropped) == total, 120)


class _Forwarder(socketserver.BaseRequestHandler):
    def handle(self):
        relay, caller = self.server, self.request
        with suppress(OSError), socket.create_connection(relay.target) as target:
            poll = select.poll()
            for end in (caller, target):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                poll.register(end, select.POLLIN)
            is_marked = False
            while True:
                is_request = poll.poll()[0][0] == caller.fileno()
                source, sink = (caller, target) if is_request else (target, caller)
                if not (data := source.recv(1 << 16)):
                    return
                if is_request:
                    is_marked = is_marked or (relay.marker and relay.marker in data)
                elif is_marked and relay.to_drop.acquire(blocking=False):
                    relay.dropped.append(data)
                    return
                else:
                    is_marked = False
                sink.sendall(data)


@contextmanager
def relay_to(port):
    with Relay(port) as relay:
        Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
