import csv
import io
import re
from unittest.mock import patch

import pytest

from hedgemeter.errors import InvalidInput
from hedgemeter.services.views.studies import FIRST_MEMBERS
from tests.records.steps import WRITES, before_each_step
from tests.support.api import answer, body, problem, start, upload
from tests.support.data import CLASSES, instances
from tests.support.studies import (
    ALWAYS_A,
    PRECISE,
    WARY,
    answer_all,
    bearer,
    choice_of,
    exported,
    join,
    open_study,
    path_of,
    reread,
    service_of,
    take_part,
    undo,
)

PAPER = {"utility": "paper"}


def model_of(study):
    return study["recommendation"] and study["recommendation"]["model"]


def test_a_data_set_is_all_that_a_study_needs(client, dataset):
    study = body(client.post("/v1/studies", json={"dataset_id": dataset["id"]}), 201)
    assert re.fullmatch(rf"http://localhost/join/{study['id']}#[\w-]{{32}}", study["invite_url"])
    assert re.fullmatch(rf".*/results/{study['id']}#[\w-]{{32}}", study["results_url"])
    assert (study["members"], study["counted"], study["recommendation"]) == ([], 0, None)
    assert (study["options"]["goal"], study["options"]["utility"]) == ("choose_model", "flexible")
    assert reread(client, study) == study
    assert "Nobody counts" in problem(client.get(path_of(study, "/recommendation")), 409)["detail"]


def test_each_member_has_the_studys_options_and_a_seed_of_their_own(client, dataset):
    options = {"seed": None, "max_questions": 12, "goal": "measure"}
    study = open_study(client, dataset, instructions="<b>Be brief</b>", options=options)
    sessions = [body(client.get(f"/v1/sessions/{join(client, study)['id']}")) for _ in range(2)]
    assert {each["instructions"] for each in sessions} == {"<b>Be brief</b>"}
    first, second = (each["options"] for each in sessions)
    assert first["seed"] != second["seed"]
    assert (first["max_questions"], first["goal"]) == (12, "measure")


def test_the_study_says_who_counts_and_why(client, study):
    take_part(client, study, WARY, "attentive")
    take_part(client, study, ALWAYS_A, "clicker")
    join(client, study, "idle")
    study = reread(client, study)
    attentive, clicker, idle = study["members"]
    assert (attentive["counted"], attentive["model"], attentive["excess"]) == (True, "wary", 0)
    assert not clicker["counted"]
    assert idle["not_counted_because"] == "unfinished"
    assert (study["joined"], study["finished"], study["counted"]) == (3, 2, 1)
    assert study["not_counted"] == {clicker["not_counted_because"]: 1, "unfinished": 1}
    assert model_of(study) == reread(client, study, "/recommendation")["model"] == "wary"


def test_two_people_whom_the_owner_adds_under_one_name_are_two_people(client, dataset, study):
    for who in (WARY, PRECISE):
        added = client.post(path_of(study, "/sessions"), json={"respondent": "nurse 1"})
        answer_all(client, body(added, 201), who)
    assert [each["model"] for each in reread(client, study)["members"]] == ["wary", "precise"]
    assert reread(client, study)["counted"] == 2
    assert body(client.get(f"/v1/datasets/{dataset['id']}/group"))["counted"] == 2


@pytest.mark.parametrize(
    ("options", "nine", "one"),
    [({}, PRECISE, WARY), (PAPER, PRECISE, WARY), (PAPER, WARY, PRECISE)],
)
def test_one_outsider_cannot_overturn_nine(client, dataset, options, nine, one):
    study = open_study(client, dataset, options=options)
    for _ in range(9):
        take_part(client, study, nine)
    agreed = model_of(reread(client, study))
    outsider = take_part(client, study, one, "outsider")
    assert outsider["recommendation"]["model"] != agreed
    study = reread(client, study)
    assert (model_of(study), study["counted"], study["losing"]) == (agreed, 10, 1)
    assert [each["loses"] for each in study["members"]] == [False] * 9 + [True]
    assert reread(client, study, "/members", only="losing")["members"] == study["members"][9:]


def test_a_study_decides_as_a_group_of_the_same_people_does(client, dataset, study):
    for who in (WARY, PRECISE, WARY, ALWAYS_A):
        take_part(client, study, who)
    study, group = reread(client, study), body(client.get(f"/v1/datasets/{dataset['id']}/group"))
    assert study["recommendation"] == group["recommendation"]
    for ours, theirs in zip(study["members"], group["members"], strict=True):
        assert {field: ours[field] for field in theirs} == theirs


def test_other_sessions_on_the_data_set_have_no_voice(client, dataset, study):
    answer_all(client, start(client, dataset_id=dataset["id"]), WARY)
    take_part(client, open_study(client, dataset), WARY)
    assert reread(client, study) == study


def test_the_decision_follows_leaving_out_undoing_and_deleting(client, study):
    wary, precise = (take_part(client, study, who) for who in (WARY, PRECISE))

    def leave_out(session, left_out):
        path = path_of(study, f"/members/{session['id']}")
        return body(client.patch(path, json={"left_out": left_out}))

    assert leave_out(wary, True)["not_counted_because"] == "left_out"
    assert model_of(reread(client, study)) == "precise"
    reopened = undo(client, precise)
    assert reread(client, study)["not_counted"] == {"left_out": 1, "unfinished": 1}
    assert model_of(reread(client, study)) is None
    answer_all(client, undo(client, wary), WARY)
    assert reread(client, study)["counted"] == 0, "an undo does not take a session back in"
    assert leave_out(wary, False)["counted"]
    assert model_of(reread(client, study)) == "wary"
    answer_all(client, reopened, PRECISE)
    assert client.delete(f"/v1/sessions/{wary['id']}").status_code == 204
    study = reread(client, study)
    assert (model_of(study), study["joined"], len(study["members"])) == ("precise", 1, 1)
    path = path_of(study, f"/members/{wary['id']}")
    assert "not among" in problem(client.patch(path, json={"left_out": True}), 404)["detail"]


def test_a_study_shows_its_first_members_and_lists_the_rest(client, dataset):
    study = open_study(client, dataset, options=PAPER)
    ids = [join(client, study)["id"] for _ in range(FIRST_MEMBERS + 3)]
    study = reread(client, study)
    page = reread(client, study, "/members", after=study["members_next"], limit=2)
    last = reread(client, study, "/members", after=page["next"], limit=2)
    listed = study["members"] + page["members"] + last["members"]
    assert ([each["session_id"] for each in listed], last["next"]) == (ids, None)
    assert reread(client, study, "/members", only="counted")["members"] == []
    assert len(reread(client, study, "/members", only="not_counted")["members"]) == len(ids)


def test_studies_are_listed_newest_first(client, dataset):
    ids = [open_study(client, dataset)["id"] for _ in range(3)][::-1]
    first = body(client.get("/v1/studies?limit=2"))
    second = body(client.get(f"/v1/studies?limit=2&after={first['next']}"))
    assert [each["id"] for each in first["studies"] + second["studies"]] == ids
    assert second["next"] is None


@pytest.mark.parametrize("rest", ["", "/summary"])
def test_a_poll_gets_304_until_something_changes(client, study, rest):
    seen = {"If-None-Match": client.get(path_of(study, rest)).headers["ETag"]}
    assert client.get(path_of(study, rest), headers=seen).status_code == 304
    join(client, study)
    assert body(client.get(path_of(study, rest), headers=seen))["revision"] > study["revision"]


def test_new_instructions_are_for_those_who_join_later(client, study):
    earlier = join(client, study)
    changed = body(client.patch(path_of(study), json={"instructions": "New."}))
    assert (changed["name"], changed["instructions"]) == ("Vehicles", "New.")
    assert join(client, study)["instructions"] == "New."
    assert (
        body(client.get(f"/v1/sessions/{earlier['id']}"))["instructions"] == study["instructions"]
    )
    assert body(client.patch(path_of(study), json={"name": None}))["name"] is None


def test_a_preview_is_a_members_first_question_and_leaves_nothing_behind(client, dataset):
    path = f"/v1/datasets/{dataset['id']}/preview"
    before = body(client.post(path, json={"options": {"seed": 1}}))
    study = open_study(client, dataset)
    assert reread(client, study, "/preview") == before
    assert reread(client, study) == study
    assert body(client.get("/v1/sessions"))["sessions"] == []
    assert join(client, study)["question"] == before
    alone = client.post(path, json={"options": {"models": ["wary"]}})
    assert "no question" in problem(alone, 409)["detail"]


def test_a_manager_can_change_a_cost_and_see_the_ranking_move(client, dataset):
    study = open_study(client, dataset, options={"models": ["precise", "wary"]})
    take_part(client, study, PRECISE)
    headers = bearer(study["results_url"])
    costs = body(client.get(path_of(study, "/recommendation"), headers=headers))["costs"]

    def ranked():
        reply = client.post(path_of(study, "/ranking"), json={"costs": costs}, headers=headers)
        return list(body(reply)["models"])

    assert ranked() == ["precise", "wary"]
    costs["miss"]["van"] = 100
    assert ranked() == ["wary", "precise"]


def test_exports_can_be_of_one_study(client, dataset, study):
    take_part(client, open_study(client, dataset), WARY, "elsewhere")
    session = take_part(client, study, WARY)
    for table, count in [("sessions", 1), ("answers", session["answered"])]:
        with client.get(f"/v1/export/{table}?format=csv&study_id={study['id']}") as response:
            rows = list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))
        assert [row["session_id"] for row in rows] == [session["id"]] * count


def test_exports_say_who_counted(client, dataset, study):
    counted, left_out = (take_part(client, study, WARY)["id"] for _ in range(2))
    client.patch(path_of(study, f"/members/{left_out}"), json={"left_out": True})
    join(client, study)
    for _ in range(2):
        answer_all(
            client, start(client, dataset_id=dataset["id"], respondent="alone", seed=1), WARY
        )
    start(client, builder="scenario")
    rows = exported(client)
    reasons = [None, "left_out", "unfinished", "superseded", None, "unfinished"]
    assert [(row["counted"], row["not_counted_because"]) for row in rows] == [
        (reason is None, reason) for reason in reasons
    ]
    answers = body(client.get(f"/v1/export/answers?study_id={study['id']}", buffered=True))
    assert {row["person_id"] for row in answers["answers"] if row["counted"]} == {counted}


def test_floors_and_shares_can_be_changed_while_a_study_runs(client, dataset, study):
    def change(**options):
        return client.patch(path_of(study), json={"options": options})

    take_part(client, study, PRECISE)
    before = reread(client, study)
    changed = body(change(min_coverage=0.85))
    assert (before["model"], changed["model"]) == ("precise", "wary")
    assert "precise" in [each["model"] for each in changed["recommendation"]["ruled_out"]]
    group = body(client.get(f"/v1/datasets/{dataset['id']}/group"))
    assert group["recommendation"] == changed["recommendation"]
    assert problem(change(min_class_coverage={"boat": 0.5}), 422)["field"] == "min_class_coverage"
    assert problem(change(max_questions=3), 422)["field"] == "options.max_questions"
    assert body(change(min_coverage=None))["recommendation"] == before["recommendation"]
    shares = dict.fromkeys(CLASSES, 0.02) | {"van": 0.9}
    shifted = body(change(prevalence=shares))
    assert shifted["options"]["prevalence"] == shares
    assert shifted["recommendation"]["cost"] != before["recommendation"]["cost"]


def test_a_floor_that_no_rule_can_reach_is_refused_at_once(client):
    dataset = upload(client, [row | {"predictions": {}} for row in instances(probabilities=True)])
    single, floor = {"max_set_size": 1}, {"min_coverage": 0.95}
    given = {"options": single | floor}
    study = open_study(client, dataset, options=single)
    for refused in (
        client.post("/v1/studies", json=given | {"dataset_id": dataset["id"]}),
        client.post(f"/v1/datasets/{dataset['id']}/preview", json=given),
        client.patch(path_of(study), json={"options": floor}),
        client.post("/v1/sessions", json=given["options"] | {"dataset_id": dataset["id"]}),
    ):
        assert problem(refused, 422)["field"] in given["options"]
    assert not service_of(client).store.ids("sessions")


def test_a_floor_that_the_panels_costs_put_out_of_reach_leaves_all_readable(
    client, make_client, monkeypatch
):
    rows = [row | {"predictions": {}} for row in instances(200, probabilities=True)]
    dataset = upload(client, rows)
    study = open_study(client, dataset, options={"min_coverage": 0.8, "max_questions": 10})
    session = take_part(client, study, WARY)

    def out_of_reach(*_):
        raise InvalidInput("No rule is sure to reach it.", "min_coverage")

    monkeypatch.setattr("hedgemeter.elicitation.tailoring.slopes_for", out_of_reach)
    cold, own = make_client(), f"/v1/sessions/{session['id']}"
    assert (reread(cold, study)["counted"], reread(cold, study)["model"]) == (1, None)
    assert body(cold.get(own))["recommendation"] is None
    assert [row["session_id"] for row in exported(cold)] == [session["id"]]
    assert "sure to reach" in body(cold.get(f"/v1/datasets/{dataset['id']}/group"))["obstacle"]
    for report in (path_of(study, "/report"), f"{own}/report"):
        assert "No rule is sure to reach it." in cold.get(report).text
        assert cold.get(report).status_code == 200
        assert "serves them well" not in cold.get(report).text
    assert reread(cold, study, "/classes")
    assert "Lower them under Settings" in cold.get(f"/console/studies/{study['id']}").text
    lifted = cold.patch(path_of(study), json={"options": {"min_coverage": None}})
    assert body(lifted)["model"] == "tailored"


def test_classes_are_described_before_anybody_counts_in_a_study_that_names_the_rule(client):
    dataset = upload(client, instances(200, probabilities=True))
    study = open_study(client, dataset, options={"models": ["wary", "tailored"]})
    assert list(reread(client, study, "/classes")["classes"]["van"]["models"]) == ["wary"]


def test_a_cursor_of_any_length_pages_the_history(client, study):
    assert reread(client, study, "/history", after="9" * 5000) == reread(client, study, "/history")


def test_a_ranking_can_lift_the_studys_floor(client, dataset):
    study = open_study(client, dataset, options={"min_coverage": 0.85})

    def ranked(**given):
        return body(client.post(path_of(study, "/ranking"), json={"costs": {}} | given))["models"]

    assert "precise" in set(ranked(min_coverage=0)) - set(ranked())


def test_a_change_from_an_older_reading_is_refused(client, study):
    as_read = {"settings_revision": study["settings_revision"]}
    join(client, study)
    body(client.patch(path_of(study), json=as_read | {"instructions": "New."}))
    stale = client.patch(path_of(study), json=as_read | {"instructions": study["instructions"]})
    assert problem(stale, 409)["field"] == "settings_revision"
    assert reread(client, study)["instructions"] == "New."


def test_studies_are_found_by_name_or_data_set(client, rows, study):
    other = open_study(client, upload(client, rows[:100]), name="Boats")
    for query, found in [("name=Vehicles", study), (f"dataset_id={other['dataset_id']}", other)]:
        listed = body(client.get(f"/v1/studies?limit=1&{query}"))
        assert ([each["id"] for each in listed["studies"]], listed["next"]) == ([found["id"]], None)


def test_another_worker_sees_each_change_at_once(make_client, client, study):
    other = make_client()

    def assert_agreed():
        assert reread(other, study) == reread(client, study)

    session = join(client, study)
    assert_agreed()
    session = body(answer(client, session, choice_of(WARY, session)))
    assert reread(other, study)["members"][0]["answered"] == 1
    session = answer_all(client, session, WARY)
    assert_agreed()
    undo(client, session)
    assert_agreed()
    client.delete(f"/v1/sessions/{session['id']}")
    assert reread(other, study)["joined"] == 0


def test_a_warm_worker_reads_no_finished_session_and_writes_nothing(make_client, client, dataset):
    study, reader = open_study(client, dataset, options=PAPER), make_client()
    for _ in range(3):
        take_part(client, study, WARY)
    with before_each_step(reader, lambda: pytest.fail("A read wrote."), WRITES):
        for rest in ("", "/recommendation", "/history", "/deliveries", "/invitation", "/members"):
            reread(reader, study, rest)
    store = service_of(reader).store
    with patch.object(store, "get_many", wraps=store.get_many) as reads:
        assert reread(reader, study)["counted"] == 3
    assert not any(call.args[1] for call in reads.call_args_list if call.args[0] == "sessions")


def test_a_repeated_request_opens_one_study(client, dataset):
    given = {"json": {"dataset_id": dataset["id"]}, "headers": {"Idempotency-Key": "once"}}
    assert (
        body(client.post("/v1/studies", **given), 201) == client.post("/v1/studies", **given).json
    )
    assert len(body(client.get("/v1/studies"))["studies"]) == 1


@pytest.mark.parametrize(
    ("given", "field", "cause"),
    [
        ({"dataset_id": "missing"}, "dataset_id", "no such data set"),
        ({"name": "x" * 201}, "name", "200"),
        ({"instructions": 7}, "instructions", "string"),
        ({"invitation_limit": -1}, "invitation_limit", "0"),
        ({"nmae": "x"}, "nmae", "Unknown"),
        ({"options": {"respondent": "x"}}, "options.respondent", "Unknown"),
        ({"options": {"models": ["none"]}}, "models", "no candidate model 'none'"),
        ({"options": {"min_coverage": 1}}, "min_coverage", "No model covers"),
        ({"options": {"utility": "flexible", "mode": "exact"}}, "mode", "paper"),
        ({"webhook_url": "https://hooks.invalid/x"}, "webhook_url", "HEDGEMETER_WEBHOOK_HOSTS"),
    ],
)
def test_bad_input_names_its_cause_and_opens_nothing(client, dataset, given, field, cause):
    found = problem(client.post("/v1/studies", json={"dataset_id": dataset["id"]} | given), 422)
    assert found["field"] == field
    assert cause in found["detail"]
    assert body(client.get("/v1/studies"))["studies"] == []


def test_an_unknown_study_is_not_found(client):
    for rest in ("", "/summary", "/members", "/invitation", "/recommendation", "/classes"):
        assert "no such study" in problem(client.get(f"/v1/studies/x{rest}"), 404)["detail"]
    assert problem(client.post("/v1/studies/x/sessions", json={}), 404)
    assert problem(client.get("/v1/export/answers?study_id=x"), 404)
    assert problem(client.delete("/v1/studies/x"), 404)


def test_a_sessions_recommendation_is_worked_out_once_for_each_state(client, study):
    session, sessions = join(client, study), service_of(client).sessions
    first = sessions.recommendation(sessions.get(session["id"]).snapshot)
    assert sessions.recommendation(sessions.get(session["id"]).snapshot) is first
    answer_all(client, session, WARY)
    assert sessions.recommendation(sessions.get(session["id"]).snapshot) != first
