"""Every reply and page copes with data sets at the edge of what can be uploaded."""

import shutil
from random import Random

import pytest

from tests.decisions.test_format_1 import STORED
from tests.support.api import answer, body, upload
from tests.support.data import instances
from tests.support.studies import WARY, choice_of, join, path_of

MANY = [f"class {number}" for number in range(1000)]


def table(*groups):
    """Rows from (count, label, each model's set)."""
    return [
        {"label": label, "predictions": {f"m{at}": list(each) for at, each in enumerate(sets)}}
        for count, label, *sets in groups
        for _ in range(count)
    ]


def thousand_classes():
    random = Random(0)
    rows = ((label, random.sample(MANY, 60)) for label in MANY)
    return table(
        *(
            (1, label, [label] if at % 3 else others[:1], {label, *others[:2]}, {label, *others})
            for at, (label, others) in enumerate(rows)
        )
    )


UNUSUAL = {
    "one row": lambda: table((1, "x", "x", "xy")),
    "one class": lambda: table((9, "x", "x", ""), (5, "x", "", "x")),
    "1,000 classes": thousand_classes,
    "one candidate": lambda: table((9, "x", "x"), (5, "y", "xy"), (3, "y", "x")),
    "twins": lambda: table((9, "x", "x", "x"), (5, "y", "x", "x")),
    "a flawless model": lambda: table((9, "x", "x", "xy"), (5, "y", "y", "x")),
    "none ever right": lambda: table((9, "x", "y", "yz"), (5, "y", "", "x")),
    "only empty sets": lambda: table((9, "x", "", ""), (5, "y", "", "")),
    "abstention": lambda: table((30, "x", "x", "x"), (30, "x", "x", ""), (20, "y", "x", "")),
    "a class with no instances": lambda: table((30, "x", "x", "xz"), (20, "y", "z", "yz")),
    "probabilities alone": lambda: [
        {"label": row["label"], "probabilities": row["probabilities"]}
        for row in instances(100, probabilities=True)
    ],
    "stored format 1": None,
}
OPTIONS = [
    {},
    {"goal": "measure", "costs": {"sizes": [{"size": 2, "handling": 0}]}},
    {"utility": "paper"},
    {"builder": "scenario", "goal": "measure"},
]


@pytest.fixture(params=UNUSUAL)
def unusual(request, tmp_path, make_client):
    if make_rows := UNUSUAL[request.param]:
        client = make_client()
        return client, upload(client, make_rows())
    shutil.copy(STORED, tmp_path)
    client = make_client()
    return client, body(client.get("/v1/datasets"))["datasets"][0]


def is_served(reply, *refusals):
    """It succeeds, or is refused with one of these statuses and a cause."""
    assert reply.status_code in (200, 201, *refusals), (reply.request.url, reply.text)
    assert "Records-Left-Out" not in reply.headers, reply.request.url
    assert reply.status_code < 400 or reply.json["detail"]
    return reply.status_code < 400


def take_part(client, study):
    session = join(client, study)
    while question := session["question"]:
        assert is_served(client.get(f"/v1/sessions/{session['id']}/question.html"))
        choice = choice_of(WARY, session) if "instances" in question else fewer_misses(question)
        session = body(answer(client, session, choice))
    return session


def fewer_misses(question):
    sides = question["scenario"]
    return min(sides, key=lambda side: sum(t["count"] for t in sides[side] if not t["correct"]))


def test_a_study_on_it_is_refused_or_runs_to_its_reports(unusual):
    client, dataset = unusual
    id, opened = dataset["id"], 0
    for options in OPTIONS:
        options = options | {"seed": 1, "max_questions": 14}
        reply = client.post("/v1/studies", json={"dataset_id": id, "options": options})
        if not is_served(reply, 422):
            continue
        study, opened = reply.json, opened + 1
        session, page = take_part(client, study)["id"], f"/console/studies/{study['id']}"
        for path in [
            *(f"/v1/sessions/{session}{rest}" for rest in ("", "/report", "/posterior")),
            *(path_of(study, rest) for rest in ("", "/report", "/members?only=losing")),
            *(f"{page}{rest}" for rest in ("", "/people", "/record", "/settings", "/results")),
        ]:
            assert is_served(client.get(path))
        assert is_served(client.get(f"{page}/new-models?dataset={id}"))
        advice = client.get(path_of(study, "/recommendation"))
        if is_served(advice, 409):
            ranked = client.post(f"{page}/ranking", json={"costs": advice.json["costs"]})
            assert is_served(ranked, 422) == ("stored_format_1" not in str(dataset["warnings"]))
            adopted = body(client.post(path_of(study, "/decisions"), json={}), 201)["id"]
            assert is_served(client.get(path_of(study, f"/decisions/{adopted}/report")))
            assert is_served(client.post(path_of(study, "/follow-ups"), json={"dataset_id": id}))
    assert opened
    for path in [
        *(f"/v1/datasets/{id}/{rest}" for rest in ("group", "report", "ranking")),
        *(f"/v1/{rest}" for rest in ("sessions", "studies", "export/sessions", "export/answers")),
        *("/", "/console/datasets", f"/console/new?dataset={id}"),
    ]:
        assert is_served(client.get(path, buffered=True))
    is_served(client.post(f"/console/datasets/{id}/question", json={}), 422)
