"""The call that respondents wait for: an answer, with the next question in its reply."""

from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime
from itertools import product

import numpy as np
import redis

from benchmarks.respondents import FLAWLESS, Respondent
from benchmarks.service.figures import estimate, milliseconds, ratio
from benchmarks.service.harness import deployment
from benchmarks.service.inputs import Shape
from benchmarks.tables import table
from hedgemeter.services.ids import new_id
from hedgemeter.store import open_store
from hedgemeter.store.collections import DATASETS

FEW_ROWS, MANY_ROWS = "2,000 rows, 10 classes", "1,000,000 rows, 10 classes"
SHAPES = {
    FEW_ROWS: Shape(2000, probabilities=True),
    MANY_ROWS: Shape(1_000_000, probabilities=True),
    "10,000 rows, 77 classes": Shape(10_000, classes=77, probabilities=True),
    "10,000 rows, 1,000 classes": Shape(10_000, classes=1000, probabilities=True),
    "The same with 32 models and no probabilities": Shape(10_000, classes=1000, models=32),
}
LONG = {
    "paper": {"utility": "paper", "tolerance": 0.01},
    "flexible": {"tolerance": 0.01, "max_excess": 1e-6},
}
"""Options with which a session goes on and on, for somebody who errs."""
ERRING = Respondent(wobble=0.25, flips=0.1)
FLOORS = {
    "None": {},
    "97% of all cases": {"min_coverage": 0.97},
    "99% of one class": {"min_class_coverage": {"class_1": 0.99}},
}
ROUNDS, GROWTH_REPEATS = 8, 10
THETAS = np.linspace(1.1, 2.9, ROUNDS)
WARMTHS = ("cold", "warm")


def by_data_set():
    """The default utility against the paper's, on data sets of several shapes."""
    seconds = _seconds(SHAPES, LONG, repeats=1)
    return table([_row(name, seconds) for name in SHAPES])


def growth():
    """The default utility on a million rows against 2,000."""
    variants = {name: LONG["flexible"] | floors for name, floors in FLOORS.items()}
    seconds = _seconds([FEW_ROWS, MANY_ROWS], variants, GROWTH_REPEATS)

    def cell(variant, warmth):
        return ratio(seconds[MANY_ROWS, variant, warmth], seconds[FEW_ROWS, variant, warmth])

    return table([{"Floor": v} | {w.title(): cell(v, w) for w in WARMTHS} for v in variants])


def _seconds(shapes, variants, repeats):
    """A worker's CPU time for one answer in a session that it has never seen.

    It is given by shape, variant of the options, and warmth. A cold worker has not seen the data
    set either. Round n times the nth answer, and the last round's also ends its session.
    """
    seconds = defaultdict(list)
    with deployment("Redis") as deployed, closing(open_store(deployed.settings)) as store:
        host, stranger = deployed.add_replica(), deployed.add_replica()
        ids = {name: host.send_file(*SHAPES[name].file("Parquet"))["id"] for name in shapes}
        for options in variants.values():  # So that no round pays for a process's first answer.
            stranger.finish(host.start(dataset_id=ids[FEW_ROWS], max_questions=2, **options), 2)
        for number, theta in [*enumerate(THETAS)] * repeats:
            for (name, id), (variant, options) in product(ids.items(), variants.items()):
                store.put(DATASETS, copy := new_id(datetime.now(UTC)), store.get(DATASETS, id))
                for warmth in WARMTHS:
                    session = host.start(dataset_id=copy, max_questions=ROUNDS, **options)
                    cpu = _cpu_of_answer(host, stranger, session, number, theta)
                    seconds[name, variant, warmth].append(cpu)
    return seconds


def _cpu_of_answer(host, stranger, session, after, theta):
    """Of the answer that follows so many others, or of the last if the session is shorter."""
    for _ in range(after):
        session = host.answer(session, theta, ERRING)
        if not session["question"]:
            last = session["last_answer"]["question_id"]
            session = host.call("DELETE", f"/v1/sessions/{session['id']}/answers/{last}")
            break
    before = stranger.worker_cpu()
    stranger.answer(session, theta)
    return stranger.worker_cpu() - before


def _row(name, seconds):
    row = {"Data set": name}
    for warmth in WARMTHS:
        paper, default = (seconds[name, utility, warmth] for utility in LONG)
        row[f"Default, {warmth}"] = milliseconds(default)
        row[f"Against `paper`, {warmth}"] = ratio(default, paper)
    return row


def session_sizes():
    """What a finished session takes in Redis."""
    rows = []
    with deployment("Redis") as deployed, redis.from_url(deployed.settings.redis_url) as server:
        client = deployed.add_replica()

        def kilobytes(theta, who=FLAWLESS, **options):
            session, _ = client.finish(client.start(**options), theta, who)
            keys = server.scan_iter(f"*{session['id']}*", count=1000)
            return sum(server.memory_usage(key, samples=0) for key in keys) / 1024

        for name in (FEW_ROWS, "10,000 rows, 1,000 classes"):
            id = client.send_file(*SHAPES[name].file("Parquet"))["id"]
            usual = [kilobytes(theta, dataset_id=id) for theta in THETAS[::3]]
            longest = [
                kilobytes(theta, ERRING, dataset_id=id, max_questions=30, **LONG["flexible"])
                for theta in THETAS[::3]
            ]
            sizes = {"With default options": usual, "With up to 30 answers": longest}
            cells = {title: estimate(np.mean, each, unit=" KB") for title, each in sizes.items()}
            rows.append({"Data set": name} | cells)
    return table(rows)
