import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.api import answer, as_respondent, body, finish, problem, start, upload
from tests.support.data import instances


@pytest.fixture(params=["sqlite", "redis"])
def new_replica(request, make_client):
    url = request.getfixturevalue("redis").url if request.param == "redis" else None
    return lambda: make_client(redis_url=url)


@pytest.fixture
def client(new_replica):
    return new_replica()


@pytest.fixture
def session(client, rows):
    return start(client, dataset_id=upload(client, rows)["id"])


def history(client, session):
    return body(client.get(f"/v1/sessions/{session['id']}/answers"))["answers"]


def undo(client, session):
    return client.delete(f"/v1/sessions/{session['id']}/answers/{session['question']['id']}")


def test_any_replica_gives_the_open_question(new_replica, session):
    question = body(new_replica().get(f"/v1/sessions/{session['id']}/question"))
    assert question == session["question"]


def test_the_history_has_what_was_shown_and_the_interval_after(client, session):
    after = body(answer(client, session, "b"))
    (recorded,) = history(client, session)
    assert (recorded["question_id"], recorded["choice"]) == (session["question"]["id"], "b")
    assert (recorded["question"], recorded["interval"]) == (session["question"], after["interval"])


def test_the_same_answer_again_changes_nothing(client, session):
    second = body(answer(client, session, "a"))
    assert body(answer(client, session, "a")) == second
    third = body(answer(client, second, "b"))
    assert body(answer(client, session, "a")) == third
    assert len(history(client, session)) == 2


def test_a_different_or_unknown_answer_conflicts(client, session):
    body(answer(client, session, "a"))
    assert "undo it first" in problem(answer(client, session, "b"), 409)["detail"]
    assert problem(answer(client, session | {"question": {"id": "q9"}}, "b"), 409)
    assert problem(answer(client, session, "c"), 422)["field"] == "choice"


def test_of_rival_answers_exactly_one_is_kept(client, new_replica, session):
    rivals = {choice: new_replica() for choice in ("a", "b", "tie", "skip")}
    with ThreadPoolExecutor(len(rivals)) as pool:
        for _ in range(15):
            replies = {c: pool.submit(answer, rival, session, c) for c, rival in rivals.items()}
            statuses = {choice: reply.result().status_code for choice, reply in replies.items()}
            (kept,) = history(client, session)
            assert statuses == {c: 200 if c == kept["choice"] else 409 for c in rivals}
            session = body(undo(client, session))


def test_undo_reopens_the_question_and_is_safe_to_repeat(client, session):
    second = body(answer(client, session, "a"))
    body(answer(client, second, "a"))
    assert "latest" in problem(undo(client, session), 409)["detail"]
    for _ in range(2):
        restored = body(undo(client, second))
        assert restored["question"]["id"] != second["question"]["id"]
        restored["question"]["id"] = second["question"]["id"]
        assert restored | {"updated_at": None} == second | {"updated_at": None}
    assert len(history(client, session)) == 1


def test_a_late_undo_takes_no_later_answer_away(client, session):
    body(answer(client, session, "a"))
    reopened = body(undo(client, session))
    after = body(answer(client, reopened, "b"))
    assert after["last_answer"] == {"question_id": reopened["question"]["id"], "choice": "b"}
    assert problem(undo(client, session), 409)
    assert [each["choice"] for each in history(client, session)] == ["b"]


def test_a_late_answer_does_not_return_after_its_undo(client, session):
    second = body(answer(client, session, "a"))
    body(answer(client, second, "a"))
    body(undo(client, second))
    reopened = body(undo(client, session))
    assert reopened["last_answer"] is None
    assert problem(answer(client, session, "a"), 409)
    body(answer(client, reopened, "a"))
    assert problem(answer(client, second, "a"), 409)
    assert len(history(client, session)) == 1


def test_there_is_nothing_to_undo_at_the_start(client, session):
    assert problem(undo(client, session), 409)


def test_an_ended_session_has_no_question_until_an_undo(client, session):
    finish(client, session, 2.1)
    path = f"/v1/sessions/{session['id']}"
    assert "converged" in problem(client.get(f"{path}/question"), 404)["detail"]
    last = history(client, session)[-1]
    assert body(client.delete(f"{path}/answers/{last['question_id']}"))["status"] == "active"
    assert body(client.get(f"{path}/question")) | {"id": None} == last["question"] | {"id": None}


def test_a_data_set_deleted_elsewhere_takes_no_new_session(client, new_replica, session):
    response = new_replica().delete(f"/v1/datasets/{session['dataset_id']}?with_sessions=true")
    assert response.status_code == 204
    assert problem(answer(client, session, "a"), 404)
    assert problem(client.post("/v1/sessions", json={"dataset_id": session["dataset_id"]}), 422)
    assert body(client.get(f"/v1/sessions?dataset_id={session['dataset_id']}"))["sessions"] == []


def post(client, session, what, **given):
    url = f"/v1/sessions/{session['id']}/{what}"
    return client.post(url, json=given, headers=as_respondent(session))


def test_concerns_come_before_the_first_answer_and_are_safe_to_repeat(client, dataset):
    session = start(client, dataset_id=dataset["id"], seed=1, respondent="nurse 1")
    assert (session["classes"], session["concerns"]) == (dataset["classes"], None)
    body(post(client, session, "concerns", alarms=["van"]))
    stated = body(post(client, session, "concerns", grave=["tram"]))
    assert stated["concerns"] == {"grave": ["tram"], "alarms": []}
    assert stated["respondent"] == "nurse 1"
    assert "recommendation" not in stated
    assert body(post(client, session, "concerns", grave=["tram"])) == stated

    problem(answer(client, session, "a"), 409)
    assert "classes" not in body(answer(client, stated, "a"))
    assert body(post(client, session, "concerns", grave=["tram"]))["answered"] == 1
    problem(post(client, session, "concerns", grave=["bus"]), 409)


@pytest.mark.parametrize("field", ["grave", "alarms"])
@pytest.mark.parametrize("classes", [["boat"], ["bus", "bus"], "bus", [None]])
def test_bad_concerns_name_their_field(client, dataset, field, classes):
    session = start(client, dataset_id=dataset["id"])
    refusal = problem(post(client, session, "concerns", **{field: classes}), 422)
    assert refusal["field"].startswith(field)


def test_a_rate_can_be_corrected_and_the_correction_taken_back(client, dataset):
    session = start(client, dataset_id=dataset["id"], seed=1)
    problem(post(client, session, "corrections", estimate=9), 409)
    ended = finish(client, session, 1.9)
    assert ended["result"]["correctable"]

    corrected = body(post(client, session, "corrections", label="tram", estimate=40))
    gravest = corrected["result"]["rates"][0]
    assert (corrected["question"], gravest["label"], gravest["correction"]) == (None, "tram", 40)
    assert gravest["low"] <= 40 <= gravest["high"]
    assert body(post(client, session, "corrections", label="tram", estimate=40)) == corrected
    for _ in range(2):
        restored = body(post(client, session, "corrections", label="tram", estimate=None))
        assert restored["result"] == ended["result"]

    for field, given in [
        ("label", {"label": "boat", "estimate": 3}),
        ("label", {"kind": "alarm", "estimate": 3}),
        ("kind", {"kind": "pair", "estimate": 3}),
        ("estimate", {"estimate": 0}),
        ("estimate", {}),
    ]:
        assert problem(post(client, session, "corrections", **given), 422)["field"] == field


def test_the_papers_utility_takes_neither(client):
    session = start(client, builder="scenario", mode="exact")
    assert "classes" not in session
    problem(post(client, session, "concerns"), 409)
    assert not finish(client, session, 1.9)["result"]["correctable"]
    problem(post(client, session, "corrections", estimate=3), 409)


def test_the_examples_for_other_front_ends(client):
    page = (Path(__file__).parents[2] / "docs/integrating/front-ends.md").read_text("utf-8")
    tally, concerns, correction = map(json.loads, re.findall(r"```json\n(.*)\n", page))
    dataset = upload(client, instances(200, classes=["high", "low"]))
    session = start(client, dataset_id=dataset["id"], seed=1)
    session = finish(client, body(post(client, session, "concerns", **concerns)), 2.2)
    answers = body(client.get(f"/v1/sessions/{session['id']}/answers"))["answers"]
    tallies = [each for a in answers for side in "ab" for each in a["question"]["trade"][side]]
    assert tally in [each | {"count": tally["count"]} for each in tallies]
    rates = body(post(client, session, "corrections", **correction))["result"]["rates"]
    assert (rates[0]["label"], rates[0]["correction"]) == ("high", 15)
