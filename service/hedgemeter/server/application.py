"""The gunicorn application: its settings and hooks."""

import gc
import os
import sys
import threading
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.config import Config
from gunicorn.glogging import Logger
from gunicorn.http.errors import ParseException
from threadpoolctl import threadpool_limits

from hedgemeter.api.context import EXTENSION
from hedgemeter.api.problems import problem
from hedgemeter.app import create_app
from hedgemeter.observability import logs
from hedgemeter.observability.metrics import Metrics
from hedgemeter.server import jobs
from hedgemeter.server.scratch import Scratch
from hedgemeter.server.worker import (
    BROKEN_OFF,
    IDLE_SECONDS,
    MOST_HEAD_BYTES,
    SILENCE_SECONDS,
    Worker,
)
from hedgemeter.services.budget import MB, Budget, default_memory_mb
from hedgemeter.services.launcher import warm_up
from hedgemeter.services.offload import launcher
from hedgemeter.settings import Settings

FINISHING_SECONDS = 30
"""How long a stopping replica waits for its open requests, once it has drained."""
SWITCH_SECONDS = 0.001
"""Python's thread switch interval. An answer may wait so long at each of a dozen system calls."""
SPARE_WORKERS = 16
"""The budget has room for this many more workers, which an operator can add with SIGTTIN."""


class JsonLogger(Logger):  # type: ignore[misc]
    def setup(self, cfg: Config) -> None:
        super().setup(cfg)
        logs.configure(cfg.loglevel)


class Server(BaseApplication):  # type: ignore[misc]
    """A replica. Each worker has a number, whose folder and metrics pass to its successor."""

    def __init__(
        self, settings: Settings, address: str, workers: int, when_ready: Callable[[], None]
    ) -> None:
        most = 2 * (workers + SPARE_WORKERS)  # On SIGHUP, old and new workers overlap.
        memory_mb = settings.memory_mb or default_memory_mb(workers)
        self.settings = settings
        self.draining = threading.Event()
        self.budget = Budget(memory_mb * MB, settings.spool_mb * MB, most)
        self._scratch = Scratch()
        self._free_numbers = set(range(most))
        self._metrics = Metrics(2 * workers)
        self._configuration: dict[str, Any] = {
            "bind": address,
            "workers": workers,
            "worker_class": Worker,
            "http_parser": "python",  # What the tests run, whatever else is installed.
            "keepalive": IDLE_SECONDS,
            "timeout": SILENCE_SECONDS,
            "graceful_timeout": FINISHING_SECONDS + round(settings.draining_time),
            # The worker bounds a request's head as a whole, and must see every byte that is sent.
            "limit_request_line": 0,
            "limit_request_field_size": MOST_HEAD_BYTES,
            "sendfile": False,
            "control_socket_disable": True,
            "logger_class": JsonLogger,
            "loglevel": settings.log_level,
            # By default gunicorn believes the forwarded headers of any caller on loopback.
            "forwarded_allow_ips": "",
            "when_ready": lambda arbiter: when_ready(),
            "pre_fork": self._number_worker,
            "post_fork": self._enter_worker,
            "worker_int": lambda worker: os._exit(0),
            "child_exit": self._clear_up_after,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._configuration.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        app = create_app(self.settings, self.draining, self._metrics)
        # gunicorn finds a fault in a body's chunks only when a route reads them.
        app.errorhandler(ParseException)(lambda _: problem(HTTPStatus.BAD_REQUEST, BROKEN_OFF))
        for job in jobs.jobs_of(app.extensions[EXTENSION]):
            jobs.start(job, self.draining)
        return app

    def run(self) -> None:
        threadpool_limits(1)  # Workers are the parallelism: numpy's threads would only fight them.
        sys.setswitchinterval(SWITCH_SECONDS)
        launcher.stop()  # Loading the demo starts one, and each worker needs its own.
        warm_up()
        gc.freeze()  # The collector would touch, and so copy, every page that a worker inherits.
        with self._scratch:
            super().run()

    def _number_worker(self, arbiter: Arbiter, worker: Worker) -> None:
        worker.number = min(self._free_numbers)
        self._free_numbers.remove(worker.number)

    def _enter_worker(self, arbiter: Arbiter, worker: Worker) -> None:
        self._scratch.move_into(worker.number)
        self._metrics.write_as(worker.number)
        self.budget.spend_as(worker.number)
        launcher.start()

    def _clear_up_after(self, arbiter: Arbiter, worker: Worker) -> None:
        self._scratch.clear(worker.number)
        self.budget.write_off(worker.number)
        self._free_numbers.add(worker.number)
