import pytest

from benchmarks.respondents import flawless_choice
from hedgemeter.api.context import EXTENSION
from hedgemeter.integrations.registry import TOOLS
from tests.support.api import answer, body, finish, problem, start, upload
from tests.support.data import instances
from tests.support.materials import repeated


def test_a_session_from_start_to_recommendation(client, dataset):
    session = start(client, dataset_id=dataset["id"], respondent="inspector 1")
    assert (session["status"], session["answered"]) == ("active", 0)
    assert session["interval"] == {"beta": 1, "gamma": 3}
    session = finish(client, session, 2.4)
    assert (session["status"], session["question"], session["progress"]) == ("converged", None, 1)
    assert session["interval"]["beta"] <= 2.4 <= session["interval"]["gamma"]
    ranking = body(client.get(f"/v1/datasets/{dataset['id']}/ranking?beta=2.4&gamma=2.4"))
    assert session["recommendation"]["model"] == ranking["recommendation"]["model"]
    assert body(client.get(f"/v1/sessions/{session['id']}")) == session


@pytest.mark.parametrize("builder", ["compact", "greedy"])
def test_every_row_shown_is_real(client, dataset, rows, builder):
    by_id = {row["id"]: row for row in rows}
    session = finish(client, start(client, dataset_id=dataset["id"], builder=builder), 1.7)
    answers = body(client.get(f"/v1/sessions/{session['id']}/answers"))["answers"]
    assert len(answers) == session["answered"] > 3
    assert ("models" in answers[0]["question"]) == (session["utility"] == "paper")
    for question in (each["question"] for each in answers):
        for shown in question["instances"]:
            real = by_id[shown["id"]]
            assert (shown["label"], shown["display"]) == (real["label"], real["display"])
            for side, model in question.get("models", {}).items():
                assert sorted(shown[side]) == sorted(real["predictions"][model])


def test_the_seed_that_was_drawn_repeats_the_session(client, dataset):
    first = start(client, dataset_id=dataset["id"])
    second = start(client, dataset_id=dataset["id"], seed=first["options"]["seed"])
    assert first["question"] == second["question"]


def test_named_models_are_the_only_ones_shown_and_recommended(client):
    dataset = upload(client, instances(probabilities=True))
    session = start(
        client, dataset_id=dataset["id"], models=["precise", "bold"], tolerance=0.1, utility="paper"
    )
    session = finish(client, session, 2.95)
    answers = body(client.get(f"/v1/sessions/{session['id']}/answers"))["answers"]
    assert {m for each in answers for m in each["question"]["models"].values()} == {
        "precise",
        "bold",
    }
    assert session["recommendation"]["model"] == "bold"


def test_a_coverage_floor_rules_models_out(client, dataset):
    floor = dataset["models"]["wary"]["coverage"]
    session = start(client, dataset_id=dataset["id"], min_coverage=floor, goal="choose_model")
    assert (session["status"], session["recommendation"]["model"]) == ("decided", "wary")


def test_a_scenario_needs_no_data_set(client):
    session = start(client, builder="scenario", mode="exact")
    assert {"size": 2, "correct": True, "count": 4} in [
        *session["question"]["scenario"]["a"],
        *session["question"]["scenario"]["b"],
    ]
    assert "instances" not in session["question"]
    session = finish(client, session, 1.3)
    assert (session["status"], session["recommendation"]) == ("converged", None)


@pytest.mark.parametrize("interval", [{"beta": 1.5, "gamma": 1.7}, [1.5, 1.7]])
@pytest.mark.parametrize("mode", ["exact", "tolerant"])
def test_a_narrow_start_needs_no_question(client, dataset, interval, mode):
    session = start(client, dataset_id=dataset["id"], interval=interval, mode=mode, utility="paper")
    assert (session["status"], session["question"]) == ("converged", None)


def test_questions_run_out(client, dataset):
    session = start(client, dataset_id=dataset["id"], max_questions=1.0)
    assert body(answer(client, session, "skip"))["status"] == "out_of_questions"


def test_a_model_that_always_wins_is_chosen_without_a_question(client):
    dataset = upload(client, repeated((30, "x", "xy")))
    session = start(client, dataset_id=dataset["id"], goal="choose_model")
    assert (session["status"], session["answered"]) == ("decided", 0)
    assert session["recommendation"]["model"] == "precise"


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (repeated((30, "x", "x"), (1, "y", "y")), "equally good on every instance"),
        (repeated((30, "x", "xy"), (1, "y", "y")), "the same one is better"),
        (repeated((1, "x", "xy"), (9, "y", "xy")), "everybody would answer alike"),
    ],
)
def test_data_that_allows_no_question_is_flagged_and_refused_with_the_reason(client, rows, reason):
    dataset = upload(client, rows)
    (warning,) = dataset["warnings"]
    options = {"dataset_id": dataset["id"], "utility": "paper"}
    refusal = problem(client.post("/v1/sessions", json=options), 422)
    assert warning["code"] in ("no_informative_question", "theta_not_measured")
    assert reason in refusal["detail"]
    assert "scenario" in refusal["detail"]
    assert dataset["resolution"] == 2
    assert body(client.get("/v1/sessions"))["sessions"] == []


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"dataset_id": "missing"}, "dataset_id"),
        ({"dataset_id": None}, "dataset_id"),
        ({"models": ["precise", "unknown"]}, "models"),
        ({"models": ["precise"], "utility": "paper"}, "models"),
        ({"interval": {"beta": 0.5, "gamma": 2}}, "interval.beta"),
        ({"interval": {"beta": 2.5, "gamma": 2}}, "interval"),
        ({"interval": "wide"}, "interval"),
        ({"mode": "lenient"}, "mode"),
        ({"tolerance": 0}, "tolerance"),
        ({"tolerance": "0.1"}, "tolerance"),
        ({"tollerance": 0.1}, "tollerance"),
        ({"max_questions": 2.5}, "max_questions"),
        ({"max_questions": True}, "max_questions"),
        ({"seed": 2**70}, "seed"),
        ({"min_coverage": 1}, "min_coverage"),
        ({"dataset_id": None, "builder": "scenario", "goal": "choose_model"}, "goal"),
    ],
)
def test_bad_options_name_their_field(client, dataset, options, field):
    response = client.post("/v1/sessions", json={"dataset_id": dataset["id"], **options})
    assert problem(response, 422)["field"] == field
    assert body(client.get("/v1/sessions"))["sessions"] == []


@pytest.mark.parametrize(
    ("data", "content_type", "status"),
    [
        ('{"tolerance": NaN}', "application/json", 422),
        ('{"builder": "scen', "application/json", 400),
        ("[]", "application/json", 400),
        (b'{"respondent": "\xff"}', "application/json", 400),
        ('{"models": ' + "[" * 30_000, "application/json", 400),
        ('{"respondent": "' + "x" * 2**24 + '"}', "application/json", 413),
        ("{}", "application/x-www-form-urlencoded", 415),
    ],
    ids=["NaN", "cut short", "no object", "not UTF-8", "deep", "long", "form"],
)
def test_bad_bodies(client, data, content_type, status):
    assert problem(client.post("/v1/sessions", data=data, content_type=content_type), status)


def test_listing_is_paged_and_by_data_set(client, dataset):
    ids = [start(client, dataset_id=dataset["id"])["id"] for _ in range(4)]
    start(client, builder="scenario")
    query = {"dataset_id": dataset["id"], "limit": 2}
    first = body(client.get("/v1/sessions", query_string=query))
    last = body(client.get("/v1/sessions", query_string={**query, "after": first["next"]}))
    assert [each["id"] for each in first["sessions"] + last["sessions"]] == ids
    assert last["next"] is None
    assert len(body(client.get("/v1/sessions"))["sessions"]) == 5


def test_delete(client, dataset):
    path = f"/v1/sessions/{start(client, dataset_id=dataset['id'])['id']}"
    assert client.delete(path).status_code == 204
    assert problem(client.get(path), 404)
    assert problem(client.delete(path), 404)


@pytest.mark.parametrize("mode", ["exact", "tolerant"])
def test_the_posterior_lies_in_the_interval(client, dataset, mode):
    session = finish(client, start(client, dataset_id=dataset["id"], mode=mode), 1.9)
    posterior = body(client.get(f"/v1/sessions/{session['id']}/posterior"))
    beta, gamma = session["interval"].values()
    cells = zip(posterior["thetas"], posterior["probabilities"], strict=True)
    assert sum(p for theta, p in cells if beta - 0.01 <= theta <= gamma + 0.01) > 0.949
    assert sum(posterior["probabilities"]) == pytest.approx(1, abs=1e-5)
    assert posterior["intersection"]["beta"] <= 1.9 <= posterior["intersection"]["gamma"]


def test_the_intersection_is_null_once_answers_conflict(client, dataset):
    session = start(client, dataset_id=dataset["id"], seed=0)
    tie = session["question"]["threshold"]
    session = body(answer(client, session, "tie"))
    assert session["intersection"] == {"beta": tie, "gamma": tie}
    while session["question"]["threshold"] in (tie, None):
        session = body(answer(client, session, flawless_choice(session["question"], tie)))
    assert body(answer(client, session, "tie"))["intersection"] is None


@pytest.mark.parametrize("path", ["sessions/{id}", "datasets/{dataset_id}?with_sessions=true"])
def test_links_to_annotation_tools_go_with_their_session(client, dataset, path):
    session = start(client, dataset_id=dataset["id"])
    store = client.application.extensions[EXTENSION].store
    for tool in TOOLS:
        store.put(tool, session["id"], [b"answers"])
    assert client.delete(f"/v1/{path.format(**session)}").status_code == 204
    assert not any(store.get(tool, session["id"]) for tool in TOOLS)
