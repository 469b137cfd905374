"""What one caller can do to the others: stalling, queueing uploads, and asking for gigabytes."""

import multiprocessing
import os
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice

import numpy as np

from benchmarks.service.figures import estimate, milliseconds, ratio
from benchmarks.service.harness import Client, deployment
from benchmarks.service.inputs import Shape
from benchmarks.tables import table
from tests.support import swelling
from tests.support.stalls import stalled, ways_to_stall

STALLED, UPLOADS = 1000, 20
LOADS = (
    ("Redis", "flexible", 25_000),
    ("Redis", "paper", 25_000),
    ("Redis", "paper", 1000),
    ("SQLite", "paper", 25_000),
)
ROUNDS, ROUND_SECONDS = 6, 1.25
SETTLING_SECONDS = 1
"""For the server to accept the new connections, and fill the buffers of those that do not read."""
PAUSE_SECONDS = 0.005
"""Between answers. Without it the respondents would fill a core themselves."""
POD_MB = 3072


def under_load():
    """An answer's time beside stalled connections and queued uploads, against idle."""
    rows = []
    for store, utility, size in LOADS:
        with deployment(store) as deployed:
            client = deployed.add_replica(workers=2)
            dataset = client.send_file(*Shape(2000, probabilities=True).file())
            options = {"dataset_id": dataset["id"], "utility": utility}
            row = {"Store": store, "Utility": f"`{utility}`", "Rows an upload": f"{size:,}"}
            rows.append(row | _busy_against_idle(client, options, Shape(size).file()))
    return table(rows)


def _busy_against_idle(client, options, file):
    def rounds(count):
        return [_answer_times(client, options, ROUND_SECONDS) for _ in range(count)]

    ways, statuses = ways_to_stall(client.start(**options)), Counter()
    rounds(1)
    idle = rounds(ROUNDS // 2)  # Half before and half after, since the machine's speed drifts.
    openings = islice(cycle(ways.values()), STALLED)
    with _uploading(client, file, statuses), stalled(client.port, openings):
        time.sleep(SETTLING_SECONDS)
        busy = rounds(ROUNDS)
    idle += rounds(ROUNDS // 2)
    return {
        "Median against idle": estimate(partial(_slowdown, 50), busy, idle, unit="×"),
        "p99 against idle": estimate(partial(_slowdown, 99), busy, idle, unit="×"),
        "p99": estimate(lambda times: 1000 * _percentile(99, times), busy, unit=" ms"),
        "Answers timed": sum(map(len, busy)),
        "Uploads by status": _in_words(statuses),
    }


def _percentile(percent, rounds):
    return np.percentile(np.concatenate(rounds), percent)


def _slowdown(percent, busy, idle):
    return _percentile(percent, busy) / _percentile(percent, idle)


def _in_words(statuses):
    return ", ".join(f"{count} × {status}" for status, count in sorted(statuses.items()))


def _answer_times(client, options, seconds):
    """Each session is on a new connection, so that both workers answer."""
    times, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        respondent = client.another()
        session = respondent.start(**options)
        while session["question"]:
            time.sleep(PAUSE_SECONDS)
            session = respondent.answer(session, 1.9)
            times.append(respondent.seconds)
    return times


@contextmanager
def _uploading(client, file, statuses):
    """From a process of its own, whose threads do not delay the one that keeps the time."""
    context = multiprocessing.get_context("fork")
    with context.Manager() as manager, ProcessPoolExecutor(1, context) as pool:
        stop = manager.Event()
        done = pool.submit(_keep_uploading, client.port, client.server.pid, file, stop)
        try:
            yield
        finally:
            stop.set()
        statuses.update(done.result())


def _keep_uploading(port, pid, file, stop):
    def upload(_):
        client, statuses = Client(port, pid), []
        while not stop.is_set():
            client.send_file(*file, checked=False)
            statuses.append(client.status)
        return statuses

    with ThreadPoolExecutor(UPLOADS) as pool:
        return [status for each in pool.map(upload, range(UPLOADS)) for status in each]


def beside_a_busy_process(repeats=5):
    """An upload on one core, alone and beside a loop in the same session, as in a notebook."""
    on_one_core = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]
    with_a_loop = ["sh", "-c", 'while :; do :; done & exec "$@"', "sh"]
    rows = []
    with deployment("SQLite") as deployed:
        client = deployed.add_replica(under=on_one_core + with_a_loop)
        [loop] = [child for child in client.server.children() if child.name() == "sh"]

        def seconds(file, set_loop):
            set_loop()
            client.send_file(*file)
            return client.seconds

        for size in (6000, 100_000):
            seconds(file := Shape(size).file(), loop.suspend)
            turns = [
                (seconds(file, loop.resume), seconds(file, loop.suspend)) for _ in range(repeats)
            ]
            beside, alone = zip(*turns, strict=True)
            upload = f"{size:,} rows, {file[0].stat().st_size / 1e6:.1f} MB"
            cells = {"Alone": milliseconds(alone), "Beside a busy process": ratio(beside, alone)}
            rows.append({"Upload": upload} | cells)
    return table(rows)


def memory():
    """Small requests that swell, all at once, on a replica with the default budget."""
    rows = []
    with deployment("Redis") as deployed:
        server = deployed.start_server(workers=2)
        session = swelling.session_with_images(server)
        answers = swelling.Request(f"/v1/sessions/{session['id']}/answers")
        kinds = {
            "Parquet that repeats 100 KB in 20,000 rows": [swelling.repeated_text()],
            "Gzipped JSON of 1,000,000 rows": [swelling.gzipped_rows()] * 8,
            "A workbook with a cell at Z1048576": [swelling.stray_cell()] * 4,
            "Gzipped probabilities whose sets are long": [swelling.long_sets()],
            "200 answers with images of 250 KB": [answers],
        }
        with swelling.memory_samples(server) as samples, ThreadPoolExecutor(32) as pool:
            sent = {
                kind: [pool.submit(each.send, server) for each in requests]
                for kind, requests in kinds.items()
            }
        for kind, replies in sent.items():
            statuses, sizes = zip(*(each.result() for each in replies), strict=True)
            outcome = {"Statuses": _in_words(Counter(statuses))}
            outcome["Largest reply"] = f"{max(sizes) / 1e6:,.0f} MB"
            rows.append({"Request": kind} | outcome)
        time.sleep(1)
        before, peak, after = samples[0], max(samples), swelling.resident_bytes(server)
    return (
        f"{table(rows)}\n\nAll its processes together held {before >> 20:,} MB before, "
        f"{peak >> 20:,} MB at most, and {after >> 20:,} MB after. A pod has {POD_MB:,} MB."
    )
