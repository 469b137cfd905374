"""The Python client and the commands, against the same calls over bare HTTP."""

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

from benchmarks.service.figures import milliseconds, ratio
from benchmarks.service.harness import deployment
from benchmarks.tables import table
from hedgemeter import Client
from hedgemeter.ingest import media_type_of
from tests.support.panel import answer_invitation
from tests.support.servers import COMMAND, KEY, environment
from tests.support.studies import person

PARQUET = media_type_of("", "a.parquet")
COSTS = {"miss": {"class_000": 5}, "sizes": [{"size": 2, "handling": 0.2}]}
TRAINING_ROWS = 3000


def uploads(sizes, repeats=3):
    """Arrays through the client, against posting pandas' Parquet file of the same rows."""
    shapes = [*((rows, 10, 3) for rows in sizes), (sizes[-1], 2, 3), (sizes[-1] // 10, 300, 12)]
    found = []
    with _service() as (bare, api), tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "pandas.parquet"
        for rows, classes, models in shapes:
            labels, names, masks = _test_set(rows, classes, models)
            lists = {name: _lists(mask, names) for name, mask in masks.items()}
            pd.DataFrame({"label": labels} | lists).to_parquet(saved)
            upload = partial(api.upload_dataset, labels, classes=names)
            levels = np.linspace(0.8, 0.99, models).round(3)
            ways = {
                "Posting pandas' file": partial(bare.send_file, saved, PARQUET),
                "Masks": partial(upload, masks),
                "MAPIE's array": partial(upload, np.dstack(list(masks.values())), levels=levels),
                "Python lists": partial(upload, lists),
            }
            times = np.array([list(map(_seconds, ways.values())) for _ in range(repeats)]).T
            found.append(
                {"Rows × classes × models": f"{rows:,} × {classes} × {models}"}
                | {name: ratio(each, times[0]) for name, each in zip(ways, times, strict=True)}
                | {"Posting pandas' file": milliseconds(times[0])}
            )
    return table(found)


def calls(large=(50_000, 200, 30), crowd=20):
    """Calls over bare HTTP, and the client against that, for a small study and a large one."""
    found = {}
    with _service() as (bare, api):
        for title, shape, people in [("Small", (2000, 4, 3), 3), ("Large", large, crowd)]:
            labels, _, masks = _test_set(*shape)
            study = api.study(labels, masks)
            other = api.upload_dataset(labels[::-1], {k: m[::-1] for k, m in masks.items()}).id
            panel = (person(0.03 + 0.3 * number / people) for number in range(people))
            answer_invitation(study.invite_url, *panel)
            for name, (request, call) in _calls(api, study, other).items():
                pairs = [(_seconds(bare.call, *request), _seconds(call)) for _ in range(8)]
                over_http, by_client = np.array(pairs[1:]).T
                row = found.setdefault(name, {"Call": name})
                row[f"{title}: HTTP"] = milliseconds(over_http)
                row[f"{title}: client"] = ratio(by_client, over_http)
    return table(list(found.values()))


def _calls(api, study, other):
    own, data = f"/v1/studies/{study.id}", f"/v1/datasets/{study.dataset_id}"
    versus = {"dataset_id": other, "incumbent": "model_0"}
    return {
        "Read a study": (("GET", own), study.status),
        "Poll a study": (("GET", f"{own}/summary"), lambda: api.get_study_summary(study.id)),
        "List members": (("GET", f"{own}/members?limit=500"), study.members),
        "List studies": (("GET", "/v1/studies"), lambda: list(api.list_studies())),
        "Recommendation": (("GET", f"{own}/recommendation"), study.result),
        "…for other models": (
            ("GET", f"{own}/recommendation?dataset_id={other}&incumbent=model_0"),
            lambda: api.get_study_recommendation(study.id, **versus),
        ),
        "Misses by class": (("GET", f"{own}/classes"), study.misses),
        "Rank by costs": (
            ("POST", f"{data}/ranking", {"costs": COSTS}),
            lambda: api.rank_models_by_costs(study.dataset_id, COSTS),
        ),
        "Report": (("GET", f"{own}/report"), lambda: api.get_study_report(study.id)),
        "Export answers": (
            ("GET", f"/v1/export/answers?study_id={study.id}"),
            lambda: api.export_answers(study_id=study.id),
        ),
        "Preview": (("GET", f"{own}/preview"), lambda: api.preview_study(study.id)),
        "Join": (("POST", f"{own}/sessions", {}), lambda: api.join_study(study.id)),
        "Open a study": (
            ("POST", "/v1/studies", {"dataset_id": other}),
            lambda: api.open_study(other),
        ),
    }


def sweeps(shapes=((2000, 4), (100_000, 10), (10_000, 100))):
    """From a classifier to a study; and predictors on 1,000 rows, against `predict_proba`."""
    found = []
    with _service() as (_, api):
        for rows, classes in shapes:
            features, labels = make_classification(
                rows + TRAINING_ROWS, 30, n_informative=20, n_classes=classes, random_state=rows
            )
            model = LogisticRegression(max_iter=300).fit(features[rows:], labels[rows:])
            sweep = partial(api.sweep, model, features[:rows], labels[:rows])
            study, batch = sweep(), features[:1000]
            answer_invitation(study.invite_url, person(0.1))
            row = {"Rows × classes": f"{rows:,} × {classes}"}
            row["Sweep"] = milliseconds([_seconds(sweep) for _ in range(2)])
            for name in ("tailored", "lac_80", "raps_80"):
                calls = study.predictor(name).predict_set, model.predict_proba
                times = np.array([[_seconds(call, batch) for call in calls] for _ in range(20)])
                row[f"`{name}`"] = ratio(*times[1:].T)
            row["`predict_proba`"] = milliseconds(times[1:, 1])
            found.append(row)
    return table(found)


def starts():
    """Whole processes, from their start to their end."""
    with _service() as (_, api), tempfile.TemporaryDirectory() as folder:
        labels, _, masks = _test_set(2000, 4, 3)
        study = api.study(labels, masks)
        answer_invitation(study.invite_url, person(0.1))
        commands = {
            "Python alone": [sys.executable, "-c", "pass"],
            "`from hedgemeter import Client`": [sys.executable, "-c", "import hedgemeter.client"],
            "`hedgemeter study status`": [COMMAND, "study", "status", study.id, "--url", api.url],
            "Start and stop a local service": [
                sys.executable,
                "-c",
                "import hedgemeter as h; h.Client()",
            ],
        }
        quietly = {"env": environment(folder, key=KEY), "capture_output": True, "check": True}
        seconds = {
            name: [_seconds(subprocess.run, command, **quietly) for _ in range(3)]
            for name, command in commands.items()
        }
    return table([{"Process": name, "Time": milliseconds(each)} for name, each in seconds.items()])


@contextmanager
def _service():
    with deployment("SQLite") as deployed, tempfile.TemporaryDirectory() as folder:
        bare = deployed.add_replica()
        with Client(f"http://127.0.0.1:{bare.port}", KEY, data_dir=folder, progress=False) as api:
            yield bare, api


def _test_set(rows, classes, models):
    """Labels, classes, and the masks of nested models of growing caution."""
    random = np.random.default_rng(rows + classes)
    chances = random.dirichlet(np.full(classes, 1.2 / classes), rows)
    columns = (chances.cumsum(axis=1)[:, :-1] < random.random((rows, 1))).sum(axis=1)
    names = np.array([f"class_{column:03}" for column in range(classes)])
    highest = chances.max(axis=1, keepdims=True)
    cutoffs = np.geomspace(1, 0.03, models)
    masks = {f"model_{at}": chances >= cutoff * highest for at, cutoff in enumerate(cutoffs)}
    return names[columns], names, masks


def _lists(mask, names):
    members, ends = names.astype(object)[mask.nonzero()[1]].tolist(), mask.sum(axis=1).cumsum()
    return [members[start:end] for start, end in pairwise([0, *ends.tolist()])]


def _seconds(call, *arguments, **options):
    began = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - began
