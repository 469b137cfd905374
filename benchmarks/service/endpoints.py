"""Every other call."""

from contextlib import closing
from datetime import UTC, datetime

import numpy as np

from benchmarks.service.figures import milliseconds, ratio
from benchmarks.service.harness import deployment
from benchmarks.service.inputs import Shape
from benchmarks.tables import table
from hedgemeter.services.ids import new_id
from hedgemeter.store import open_store
from hedgemeter.store.collections import SESSIONS

READS = (
    "/v1/datasets/{dataset}",
    "/v1/datasets/{dataset}/ranking",
    "/v1/datasets/{dataset}/group",
    "/v1/datasets/{dataset}/report",
    "/v1/datasets?limit=1",
    "/v1/sessions?limit=1",
    "/v1/sessions/{open}",
    "/v1/sessions/{open}/question",
    "/v1/sessions/{open}/question.html",
    "/v1/sessions/{open}/question.txt",
    "/v1/sessions/{ended}/answers",
    "/v1/sessions/{ended}/posterior",
    "/v1/sessions/{ended}/report",
    "/v1/export/sessions?session_id={ended}",
    "/v1/export/answers?session_id={ended}&format=csv",
    "/respond/{open}",
    "/healthz",
    "/readyz",
    "/metrics",
)
CROWD_READS = {
    "A page of 100 sessions": "/v1/sessions?dataset_id={}",
    "The group summary": "/v1/datasets/{}/group",
    "The data set's report": "/v1/datasets/{}/report",
    "Export of sessions": "/v1/export/sessions?format=csv&dataset_id={}",
}
CROWDS = 100, 1000
PEOPLE = 10
COLUMNS = {
    "Redis, 10 classes": ("Redis", Shape(2000, probabilities=True)),
    "SQLite, 10 classes": ("SQLite", Shape(2000, probabilities=True)),
    "Redis, 1,000 classes": ("Redis", Shape(10_000, classes=1000, probabilities=True)),
}


def calls():
    rows = {}
    for column, (store, shape) in COLUMNS.items():
        with deployment(store) as deployed:
            for call, seconds in _calls(deployed.add_replica(), shape):
                rows.setdefault(call, {"Call": call})[column] = milliseconds(seconds)
    return table(list(rows.values()))


def _calls(client, shape):
    dataset = client.send_file(*shape.file("Parquet"))["id"]
    ended = client.finish(client.start(dataset_id=dataset), 1.9)[0]["id"]
    ids = {"dataset": dataset, "ended": ended, "open": client.start(dataset_id=dataset)["id"]}
    for path in READS:
        name = path.format(dataset="…", ended="…", open="…").partition("?")[0]
        yield f"`GET {name}`", client.times("GET", path.format(**ids), repeats=5)
    kinds = [{"utility": "flexible"}, {"utility": "paper"}, {"builder": "greedy"}]
    for options in [*kinds, {"builder": "scenario"}]:
        session = client.start(dataset_id=dataset, **options)
        yield f"Answer, `{next(iter(options.values()))}`", client.finish(session, 2.3)[1]
    writes = {"Start a session": [], "Undo": [], "Delete a session": []}
    for _ in range(5):
        session = client.start(dataset_id=dataset)
        writes["Start a session"].append(client.seconds)
        client.answer(session, 2.3)
        path = f"/v1/sessions/{session['id']}"
        client.call("DELETE", f"{path}/answers/{session['question']['id']}")
        writes["Undo"].append(client.seconds)
        client.call("DELETE", path)
        writes["Delete a session"].append(client.seconds)
    yield from writes.items()


def crowds():
    """A data set with many sessions. Each is a copy of one of a few simulated people's."""
    rows = []
    with deployment("Redis") as deployed:
        client = deployed.add_replica()
        ids = [_crowd(deployed, client, count) for count in CROWDS]
        for name, path in CROWD_READS.items():
            turns = [
                [client.typical("GET", path.format(id), repeats=1) for id in ids] for _ in range(3)
            ]
            few, many = zip(*turns, strict=True)
            row = {"Call": name, f"{CROWDS[1]:,} sessions": milliseconds(many)}
            rows.append(row | {f"Against {CROWDS[0]}": ratio(many, few)})
    return table(rows)


def _crowd(deployed, client, count):
    dataset = client.send_file(*Shape(2000).file())["id"]
    people = [
        client.finish(client.start(dataset_id=dataset), t)[0] for t in np.linspace(1, 3, PEOPLE)
    ]
    with closing(open_store(deployed.settings)) as store:
        logs = store.get_many(SESSIONS, [person["id"] for person in people])
        for number in range(len(logs), count):
            store.put(SESSIONS, new_id(datetime.now(UTC)), logs[number % len(logs)], dataset)
    return dataset
