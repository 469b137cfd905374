"""Running other programs from tests."""

import os
import shutil
import socket
import time
from itertools import count

import pytest

INSTALL_LINES = {
    "redis-server": "apt-get install redis-server (or: brew install redis)",
    "etcd": "micromamba install -c conda-forge etcd",
    "kube-apiserver": "micromamba install -c conda-forge kubernetes-server",
    "kubectl": "micromamba install -c conda-forge kubernetes-client",
}

# Below the ports that the system gives to outgoing connections, one of which could otherwise
# take a server's port before it starts or while it restarts.
PORTS = range(10_000, 32_000)
_candidates = count(os.getpid() * 997)
_claims = []


def require(program):
    """The path of a program. Without it, skip the test and say how to install it."""
    path = shutil.which(program)
    if path is None:
        line = INSTALL_LINES.get(program, f"apt-get install {program}")
        pytest.skip(f"{program} is not installed: {line}")
    return path


def free_port():
    """A loopback port that is free, and that no test process will be given while this one runs."""
    for _ in PORTS:
        port = PORTS[next(_candidates) % len(PORTS)]
        # Holding the UDP port of the same number is the claim that other processes see.
        with socket.socket(type=socket.SOCK_DGRAM) as claim, socket.socket() as trial:
            try:
                claim.bind(("127.0.0.1", port))
                trial.bind(("127.0.0.1", port))
            except OSError:
                continue
            _claims.append(claim.detach())
            return port
    raise OSError("No loopback port is free.")


def wait_until(condition, timeout=30, ignoring=()):
    """Call `condition` until it returns something true, and return that.

    Exceptions of the types in `ignoring` count as "not yet".
    """
    deadline = time.monotonic() + timeout
    last_error = None
    while time.monotonic() < deadline:
        try:
            if result := condition():
                return result
        except ignoring as error:
            last_error = error
        time.sleep(0.02)
    raise TimeoutError(f"{condition} did not come true in {timeout} s.") from last_error
