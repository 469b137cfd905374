"""Prometheus metrics."""

import os
from pathlib import Path

from prometheus_client import CollectorRegistry, Histogram, generate_latest, values
from prometheus_client.multiprocess import MultiProcessCollector

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"
FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60)


def share_between_workers(folder: Path, seat: int) -> None:
    """Keep this process's counts in the seat's file, going on from those of its last holder.

    The library's default is a file for each process id, and those pile up as workers die.
    """
    os.environ[FOLDER_VARIABLE] = str(folder)
    values.ValueClass = values.MultiProcessValue(lambda: seat)  # type: ignore[no-untyped-call]


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._durations = Histogram(
            "hedgemeter_request_duration_seconds",
            "The time from taking up a request to starting its reply.",
            ["method", "route", "status"],
            buckets=BUCKETS,
            registry=None,
        )
        if FOLDER_VARIABLE in os.environ:
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
        else:
            self._registry.register(self._durations)
        # `labels` checks and converts its arguments, and takes a lock, on every call.
        self._series: dict[tuple[str, str, int], Histogram] = {}

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        labels = method, route, status
        if (series := self._series.get(labels)) is None:
            series = self._series[labels] = self._durations.labels(*labels)
        series.observe(seconds)

    def exposition(self) -> bytes:
        return generate_latest(self._registry)
