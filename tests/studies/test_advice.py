from unittest.mock import patch

import pytest

from hedgemeter.services.studies import follow_ups
from tests.support.api import body, problem, upload
from tests.support.data import CLASSES, instances
from tests.support.studies import (
    PRECISE,
    WARY,
    adopt,
    answer_all,
    bearer,
    follow_up,
    join,
    open_study,
    path_of,
    person,
    reread,
    service_of,
    take_part,
    work_in_background,
)


def next_month(client, seed=1, count=600, **models):
    """New rows, whose models are each made from a row's old predictions."""
    rows = instances(count, seed)
    for row in rows:
        old = row["predictions"]
        row["predictions"] = {name: make(row, old) for name, make in models.items()} or old
    return upload(client, rows)


def as_before(name):
    return lambda row, old: old[name]


def abstaining(row, old):
    return old["precise"] if len(old["bold"]) == 1 else []


def advice(client, study, dataset, **query):
    return reread(client, study, "/recommendation", dataset_id=dataset["id"], **query)


@pytest.mark.parametrize("utility", ["flexible", "paper"])
@pytest.mark.parametrize(("who", "wanted"), [(WARY, "long"), (PRECISE, "short")])
def test_new_models_are_judged_by_the_stored_answers(client, dataset, utility, who, wanted):
    study = open_study(client, dataset, options={"utility": utility, "models": ["precise", "wary"]})
    take_part(client, study, who)
    before = reread(client, study)
    found = advice(
        client, study, next_month(client, short=as_before("precise"), long=as_before("wary"))
    )
    assert (found["model"], found["counted"], found["switch"]) == (wanted, 1, None)
    assert found["summary"].startswith(f"Deploy {wanted}.")
    assert reread(client, study) == before


def test_a_switch_is_advised_only_when_the_gain_beats_the_noise(client, study):
    take_part(client, study, WARY)

    def twin(parity):
        """Equally good models: each is `wary`, but for other rows on which it is `bold`."""
        return lambda row, old: old["bold" if int(row["id"][4:]) % 10 == parity else "wary"]

    winners, kept = [], []
    for seed in range(10):
        new = next_month(client, seed, first=twin(0), second=twin(1), poor=as_before("precise"))
        found = advice(client, study, new, incumbent="first")
        winners.append(found["recommendation"]["model"])
        kept.append((found["model"], found["switch"], "Keep first:" in found["summary"]))
    assert winners.count("second") >= 4
    assert kept.count(("first", False, True)) >= 9
    found = advice(client, study, new, incumbent="poor")
    assert (found["switch"], found["model"]) == (True, found["challenge"]["challenger"])
    assert found["challenge"]["gain"] > found["challenge"]["needed_gain"] > 0


def test_an_incumbent_under_the_floor_is_replaced(client, dataset):
    study = open_study(client, dataset, options={"min_coverage": 0.7})
    take_part(client, study, PRECISE)
    found = advice(client, study, next_month(client), incumbent="precise")
    assert (found["model"], found["switch"], found["challenge"]) == ("bold", True, None)
    assert "rule out precise" in found["summary"]


def test_bad_input_names_its_cause(client, dataset, study):
    take_part(client, study, WARY)
    other = upload(client, instances(classes=(*CLASSES[:-1], "boat")))
    for query, field, cause in [
        ({"dataset_id": other["id"]}, "dataset_id", "has 'boat', and lacks 'bike'"),
        ({"dataset_id": "missing"}, "dataset_id", "no such data set"),
        ({"incumbent": "old"}, "incumbent", "no candidate 'old'"),
    ]:
        found = problem(client.get(path_of(study, "/recommendation"), query_string=query), 422)
        assert (found["field"], cause in found["detail"]) == (field, True)
    refused = client.post(path_of(study, "/follow-ups"), json={"dataset_id": other["id"]})
    assert "other classes" in problem(refused, 422)["detail"]
    empty = path_of(open_study(client, dataset), "/follow-ups")
    assert (
        "Nobody" in problem(client.post(empty, json={"dataset_id": dataset["id"]}), 409)["detail"]
    )
    path = path_of(study, f"/recommendation?dataset_id={dataset['id']}")
    assert problem(client.get(path, headers=bearer(study["results_url"])), 403)


def test_a_follow_up_asks_about_what_the_answers_never_touched(client, study):
    hates_lists = person(0.8).cost
    who = type(PRECISE)(lambda label, shown: hates_lists(label, shown) if shown else 0.1, 0, 0)
    first = take_part(client, study, who)
    new = next_month(client, always=as_before("precise"), abstains=abstaining)
    found = advice(client, study, new)
    assert (found["untouched"], found["follow_up_advised"]) == (["empty sets"], True)
    assert "not asked about: empty sets" in found["summary"]

    later = follow_up(client, study, new, name="February")
    assert (later["follows"], later["name"]) == (study["id"], "February")
    assert (later["instructions"], later["invitation"]["status"]) == (
        study["instructions"],
        "closed",
    )
    assert reread(client, study)["follow_ups"] == [later["id"]]
    [member] = later["members"]
    assert (member["respondent"], member["status"]) == ("nurse 1", "active")
    path = f"/v1/sessions/{member['session_id']}"
    ended = answer_all(
        client, body(client.get(path, headers=bearer(member["respondent_url"]))), who
    )
    assert ended["answered"] < first["answered"]
    found = reread(client, later, "/recommendation")
    assert (found["model"], found["untouched"], found["counted"]) == ("abstains", [], 1)


@pytest.mark.parametrize("utility", ["flexible", "paper"])
def test_those_whose_answers_settle_a_follow_up_count_at_once(client, dataset, utility):
    study = open_study(client, dataset, options={"utility": utility})
    take_part(client, study, WARY)
    join(client, study, "never began")
    later = follow_up(
        client, study, next_month(client, a=as_before("precise"), b=as_before("wary"))
    )
    assert [(each["respondent"], each["answered"]) for each in later["members"]] == [("nurse 1", 0)]
    assert (later["counted"], later["recommendation"]["model"]) == (1, "b")


def test_a_follow_up_keeps_the_incumbent_that_the_judgement_kept(client, study):
    take_part(client, study, WARY)

    def worse_on_one_row(row, old):
        return list(CLASSES) if row["id"] == "row-0" else old["wary"]

    new = next_month(client, deployed=worse_on_one_row, other=as_before("wary"))
    found = advice(client, study, new, incumbent="deployed")
    assert (found["model"], found["recommendation"]["model"]) == ("deployed", "other")
    later = follow_up(client, study, new, incumbent="deployed")
    assert (later["model"], later["incumbent"]) == ("deployed", "deployed")
    assert reread(client, later, "/recommendation")["summary"].startswith("Keep deployed")
    assert follow_up(client, later)["model"] == "deployed"


def test_a_follow_up_does_not_go_by_the_one_outsider_who_has_finished(client, study):
    for who in (WARY, WARY, WARY, PRECISE):
        take_part(client, study, who)
    new = next_month(client, short=as_before("precise"), long=as_before("wary"), silent=abstaining)
    with patch.object(follow_ups.advice, "newly_untouched", return_value=["so that all are asked"]):
        later = follow_up(client, study, new)
    outsider = body(client.get(f"/v1/sessions/{later['members'][-1]['session_id']}"))
    assert answer_all(client, outsider, PRECISE)["recommendation"]["model"] != "long"
    found = reread(client, later, "/recommendation")
    assert (found["model"], found["counted"], found["waiting"]) == (
        advice(client, study, new)["model"],
        1,
        3,
    )
    assert not found["settled"]
    assert "waits for 3 people" in found["summary"]
    assert follow_up(client, later)["joined"] == 4


def test_a_correction_reaches_the_advice_and_the_follow_up(make_client, client, study):
    path, other = f"/v1/sessions/{join(client, study)['id']}", make_client()
    answer_all(client, body(client.post(f"{path}/concerns", json={"grave": ["van"]})), WARY)
    before = reread(other, study, "/recommendation")["costs"]
    body(client.post(f"{path}/corrections", json={"label": "bus", "estimate": 500}))
    after = reread(other, study, "/recommendation")["costs"]
    assert after["miss"]["bus"] > 2 * before["miss"].get("bus", 1)
    (member,) = follow_up(client, study)["members"]
    carried = service_of(client).sessions.options(member["session_id"])
    assert carried.concerns
    assert carried.corrections


def test_follow_ups_have_names_of_their_own_and_the_same_people(client, study):
    person_id = take_part(client, study, WARY)["id"]
    second = follow_up(client, first := follow_up(client, study))
    assert [each["name"] for each in (first, second)] == [
        f"Vehicles, follow-up {n}" for n in (1, 2)
    ]
    assert [each["person_id"] for each in second["members"]] == [person_id]
    assert reread(client, study)["follow_ups"] == [first["id"], second["id"]]


def test_a_model_that_has_got_clearly_worse_is_reported_though_none_is_better(client, study):
    take_part(client, study, WARY)

    def frozen(row, old):
        return [name for name in old["wary"] if name not in ("van", "bus")] or ["tram"]

    assert not advice(client, study, next_month(client), incumbent="wary")["degraded"]
    found = advice(client, study, next_month(client, wary=frozen), incumbent="wary")
    assert (found["model"], found["switch"], found["degraded"]) == ("wary", False, True)
    assert found["summary"].startswith(found["decline"]["message"])


def test_advice_without_an_answer_does_not_claim_to_rest_on_any(client, dataset):
    study = open_study(client, dataset, options={"models": ["wary"]})
    join(client, study)
    found = reread(client, study, "/recommendation")
    assert not found["settled"]
    assert not any(words in found["summary"] for words in ("rests on the answers", "Deploy"))


def test_a_rule_needs_probabilities_and_somebody_who_counts(client, study):
    take_part(client, study, WARY)
    assert "probabilities" in problem(client.get(path_of(study, "/rule")), 409)["detail"]
    scored = upload(client, instances(probabilities=True))
    assert set(reread(client, study, "/rule", dataset_id=scored["id"])["classes"]) == set(CLASSES)
    empty = open_study(client, scored)
    assert "Nobody counts" in problem(client.get(path_of(empty, "/rule")), 409)["detail"]
    session = take_part(client, empty, WARY)
    assert reread(client, empty, "/rule") == body(client.get(f"/v1/sessions/{session['id']}/rule"))


def test_a_large_follow_up_is_filled_in_the_background(client, study, monkeypatch):
    ids = [take_part(client, study, WARY, f"nurse {n}")["id"] for n in range(3)]
    with monkeypatch.context() as patch:
        patch.setattr(follow_ups, "ADMITTING_SECONDS", 0)
        later = follow_up(client, study, next_month(client))
    assert (later["awaited"], later["joined"]) == (3, 0)
    client.delete(f"/v1/sessions/{ids[1]}")
    work_in_background(client)
    later = reread(client, later)
    assert sorted(each["respondent"] for each in later["members"]) == ["nurse 0", "nurse 2"]
    assert later["awaited"] == 0


def test_a_repeated_request_opens_one_follow_up(client, dataset, study):
    take_part(client, study, WARY)
    given = {"json": {"dataset_id": dataset["id"]}, "headers": {"Idempotency-Key": "once"}}
    first, second = (body(client.post(path_of(study, "/follow-ups"), **given), 201) for _ in "ab")
    assert first == second
    assert reread(client, study)["follow_ups"] == [first["id"]]


def test_an_uploaded_model_named_tailored_is_not_called_the_rule(client):
    rows = instances()
    for row in rows:
        row["predictions"]["tailored"] = row["predictions"].pop("wary")
    study = open_study(client, upload(client, rows))
    take_part(client, study, WARY)
    advice = reread(client, study, "/recommendation")
    assert advice["model"] == "tailored"
    assert "rule" not in advice["summary"]
    adopt(client, study)
    assert reread(client, study, "/history")["history"][0]["summary"] == "Adopted tailored."
