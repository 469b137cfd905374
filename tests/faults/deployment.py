"""HAProxy before three replicas that share a Redis."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests

from tests.support.data import instances
from tests.support.http import call, upload
from tests.support.programs import free_port, require, wait_until
from tests.support.servers import Replica

DRAIN_SECONDS = 2
CONFIGURATION = Path(__file__).with_name("haproxy.cfg")


@dataclass
class Deployment:
    port: int
    replicas: list[Replica]
    dataset_id: str = ""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def wait_until_all_ready(self):
        wait_until(lambda: call(self, "/all-ready").ok, 90, ignoring=requests.ConnectionError)

    def assert_alive_but_not_ready(self, cause):
        for replica in self.replicas:
            wait_until(lambda replica=replica: cause in call(replica, "/readyz").text)
            refusal = call(replica, "/readyz")
            assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "1")
            assert call(replica, "/healthz").status_code == 200


@contextmanager
def deployed(folder, redis_url):
    command = [require("haproxy"), "-q", "-db", "-f", CONFIGURATION]
    settings = {"redis_url": redis_url, "drain_seconds": DRAIN_SECONDS}
    replicas = [Replica(folder, (), 1, None, settings) for _ in range(3)]
    deployment = Deployment(free_port(), replicas)
    ports = {f"PORT_{number}": str(each.port) for number, each in enumerate(replicas)}
    with ExitStack() as stack:
        for replica in replicas:
            stack.callback(replica.kill)
        with ThreadPoolExecutor() as pool:
            list(pool.map(Replica.start, replicas))
        environment = os.environ | ports | {"PORT": str(deployment.port)}
        stack.callback(stack.enter_context(subprocess.Popen(command, env=environment)).kill)
        deployment.wait_until_all_ready()
        deployment.dataset_id = upload(deployment, instances())["id"]
        yield deployment
