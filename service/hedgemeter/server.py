"""Run the application on gunicorn."""

import gc
import multiprocessing
import os
from collections.abc import Callable
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from threadpoolctl import threadpool_limits

from hedgemeter.app import create_app
from hedgemeter.elicitation.builders.menu import recipes
from hedgemeter.elicitation.options import DEFAULT_BATCH_SIZE
from hedgemeter.settings import Settings

THREADS = 8
KEEP_ALIVE_SECONDS = 75
"""Longer than load balancers keep an idle connection, so that they are the ones to close it."""


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(
        self, settings: Settings, address: str, workers: int, when_ready: Callable[[], None]
    ) -> None:
        self._settings = settings
        self._configuration: dict[str, Any] = {
            "bind": address,
            "workers": workers,
            "worker_class": "gthread",
            "threads": THREADS,
            "keepalive": KEEP_ALIVE_SECONDS,
            "control_socket_disable": True,
            "when_ready": lambda arbiter: when_ready(),
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._configuration.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return create_app(self._settings)

    def run(self) -> None:
        # Workers are the parallelism: numpy's own threads would only fight them.
        threadpool_limits(1)
        os.environ["OMP_NUM_THREADS"] = "1"  # For the processes that read uploads.
        # Each of those imports the main module, which is free if the fork server has done so.
        multiprocessing.set_forkserver_preload(["hedgemeter.cli"])
        # Made once here, and then shared by every worker.
        recipes(DEFAULT_BATCH_SIZE)
        gc.freeze()
        super().run()
