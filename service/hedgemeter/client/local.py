"""A service on this machine, which runs for as long as some process uses it."""

import atexit
import errno
import fcntl
import logging
import os
import random
import socket
import subprocess
import sys
import time
import zlib
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import IO

import httpx
import psutil

from hedgemeter.client import local_server
from hedgemeter.errors import Misconfigured, Unavailable

START_SECONDS = 120
STOP_SECONDS = 5
POLL_SECONDS = 0.02
PUBLIC_URL = "HEDGEMETER_PUBLIC_URL"
DEPLOYMENT_SETTINGS = {
    f"HEDGEMETER_{name}" for name in ("REDIS_URL", "API_KEYS", "TRUSTED_PROXIES")
}
LOOPBACK = "127.0.0.1"
PORTS = range(20_000, 32_000)
"""Systems give outgoing connections higher ports than these, so ours stays free between runs."""
VIRTUAL_INTERFACES = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vboxnet", "cni", "lxc")
PHYSICAL_INTERFACES = ("en", "eth", "wl")

logger = logging.getLogger("hedgemeter")


class LocalService:
    """This process's hold on a local `hedgemeter serve`, which it shares with other processes.

    It keeps its port from run to run, so that the links it gave out work again.
    """

    def __init__(self, data_dir: Path, share: bool | str) -> None:
        self._data_dir = data_dir
        self._host = host_for(share)
        self._public_url = os.environ.get(PUBLIC_URL, "")
        # Given a transport, httpx passes over the proxies that the environment names. There is
        # no TLS to verify, and loading certificates is slow.
        self.transport = httpx.HTTPTransport(verify=False)
        try:
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            (data_dir / "local").mkdir(mode=0o700, exist_ok=True)
            self._use = self._open("users")
        except OSError as error:
            raise Misconfigured(f"Give `data_dir` a folder that can be written. {error}") from None
        try:
            with (data_dir / "local" / "port").open("a+") as usual_port:
                fcntl.flock(usual_port, fcntl.LOCK_EX)  # One process at a time may start it.
                fcntl.flock(self._use, fcntl.LOCK_SH)
                self.url = self._join(_remembered(usual_port))
            self.key = (data_dir / "api-key").read_text().strip()
        except BaseException:
            self._use.close()
            raise
        atexit.register(self.close)

    def close(self) -> None:
        """Stop using the service. Its last user waits for it to end."""
        atexit.unregister(self.close)
        if self._use.closed:
            return
        self.transport.close()
        self._use.close()
        deadline = time.monotonic() + STOP_SECONDS
        with suppress(FileNotFoundError):  # A temporary folder may be gone by now.
            while self._is_running() and not self._has_users() and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)

    def _join(self, usual_port: int) -> str:
        has_started = False
        deadline = time.monotonic() + START_SECONDS
        http = httpx.Client(transport=self.transport)
        while time.monotonic() < deadline:
            if not self._is_running():
                if has_started:
                    break
                self._start(usual_port)
                has_started = True
            url = self._path("running").read_text()
            with suppress(httpx.TransportError):
                if http.get(f"{url}/healthz").is_success:
                    return url
            time.sleep(POLL_SECONDS)
        last_words = "".join(self._path("log").read_text().strip().splitlines()[-1:])
        raise Unavailable(f"The local service did not start. {last_words} See {self._path('log')}.")

    def _start(self, usual_port: int) -> None:
        port = _free_port(self._host, usual_port)
        if port != usual_port:
            moved = "Port %d is in use, so links that were sent earlier need port %d for now."
            logger.warning(moved, usual_port, port)
        environment = {k: v for k, v in os.environ.items() if k not in DEPLOYMENT_SETTINGS}
        environment["HEDGEMETER_DATA_DIR"] = str(self._data_dir)
        environment.setdefault("HEDGEMETER_LOG_LEVEL", "warning")
        environment[PUBLIC_URL] = self._public_url.replace("{port}", str(port))
        # With -P, no file beside the script is taken for a library.
        command = [sys.executable, "-P", local_server.__file__, str(self._path("users"))]
        with self._open("running") as running, self._path("log").open("w") as log:
            fcntl.flock(running, fcntl.LOCK_EX)
            self._path("running").write_text(_url_of(self._host, port))
            subprocess.run(
                [*command, "serve", "--workers=1", f"--host={self._host}", f"--port={port}"],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[running.fileno()],
                start_new_session=True,  # Interrupting a cell signals the kernel's whole group.
                check=False,
            )

    def _is_running(self) -> bool:
        return not self._could_lock("running", fcntl.LOCK_SH)

    def _has_users(self) -> bool:
        """Whether any process uses the service. Users share the lock; a stopping server owns it."""
        is_free = self._could_lock("users", fcntl.LOCK_EX)
        return not is_free and self._could_lock("users", fcntl.LOCK_SH)

    def _could_lock(self, name: str, kind: int) -> bool:
        with self._open(name) as file, suppress(BlockingIOError):
            fcntl.flock(file, kind | fcntl.LOCK_NB)
            return True
        return False

    def _open(self, name: str) -> IO[str]:
        return self._path(name).open("a+")

    def _path(self, name: str) -> Path:
        """One of the server's files. Each public address has its own server, and so its own."""
        public = f"-{zlib.crc32(self._public_url.encode()):x}" if self._public_url else ""
        return self._data_dir / "local" / f"{self._host}{public}.{name}"


def _remembered(file: IO[str]) -> int:
    file.seek(0)
    if not (port := file.read().strip()).isdecimal():
        file.truncate(0)
        file.write(port := str(random.SystemRandom().choice(PORTS)))
    return int(port)


def host_for(share: bool | str) -> str:
    """The address to listen on: loopback, the machine's own, or the one that `share` is."""
    if isinstance(share, bool):
        return _own_address() if share else LOOPBACK
    try:
        if not (address := ip_address(share)).is_unspecified:
            return str(address)
    except ValueError:
        pass
    raise Misconfigured("`share` is True, or the IP address at which others reach this machine.")


def _free_port(host: str, preferred: int) -> int:
    """`preferred`, or else the next that is free, so that a second choice is stable too."""
    for port in range(preferred, preferred + 100):
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                trial.bind((host, port))
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise Misconfigured(
                        f"This machine cannot listen on {host} ({error.strerror}). "
                        "Pass one of its own addresses as `share`."
                    ) from None
            else:
                return port
    raise Misconfigured(f"Port {preferred} and the 99 after it are all in use. Free one.")


def _url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _own_address() -> str:
    states = psutil.net_if_stats()
    found = [
        (not name.startswith(PHYSICAL_INTERFACES), name, entry.address)
        for name, entries in psutil.net_if_addrs().items()
        if name in states and states[name].isup and not name.startswith(VIRTUAL_INTERFACES)
        for entry in entries
        if entry.family == socket.AF_INET and not entry.address.startswith(("127.", "169.254."))
    ]
    if not found:
        raise Misconfigured("This machine is on no network. Connect it, or leave `share` out.")
    return min(found)[-1]
