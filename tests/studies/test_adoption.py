"""Adopted decisions, and a study's history."""

from importlib.metadata import version

import pytest

from tests.studies.test_advice import advice, as_before, next_month
from tests.support.api import body, problem, upload
from tests.support.data import instances
from tests.support.servers import KEY
from tests.support.studies import (
    PRECISE,
    WARY,
    adopt,
    bearer,
    follow_up,
    join,
    open_study,
    path_of,
    reread,
    take_part,
)


def record_of(client, study, decision, rest=""):
    return reread(client, study, f"/decisions/{decision['id']}{rest}")


def test_a_record_has_all_that_the_decision_rested_on(client, rows, dataset, study):
    assert (
        "Nobody counts"
        in problem(client.post(path_of(study, "/decisions"), json={}), 409)["detail"]
    )
    take_part(client, study, WARY)
    join(client, study)
    record = adopt(client, study, note="Agreed on Monday.")
    assert (record["model"], record["note"]) == ("wary", "Agreed on Monday.")
    assert record["advice"] == reread(client, study, "/recommendation")
    assert record["options"] == study["options"] | {"instructions": study["instructions"]}
    assert record["version"] == version("hedgemeter")
    assert [(each["respondent"], each["not_counted_because"]) for each in record["members"]] == [
        ("nurse 1", None),
        ("nurse 2", "unfinished"),
    ]
    path = path_of(study, f"/decisions/{record['id']}")
    seen = client.get(path, headers=bearer(study["results_url"]))
    assert body(seen) == record
    assert "/respond/" not in seen.text
    assert "not a rule" in problem(client.get(f"{path}/rule"), 409)["detail"]
    assert problem(client.get(path_of(study, "/decisions/missing")), 404)
    same, other = (
        adopt(client, study, dataset_id=upload(client, each)["id"]) for each in (rows, rows[1:])
    )
    assert same["dataset_digest"] == record["dataset_digest"] != other["dataset_digest"]


def test_a_record_stays_while_the_advice_moves_and_loses_only_a_deleted_name(client, dataset):
    study = open_study(client, dataset, options={"utility": "paper"})
    first = take_part(client, study, WARY)
    record = adopt(client, study)
    assert not reread(client, study)["advice_differs"]
    later = [take_part(client, study, PRECISE) for _ in range(9)]
    moved = reread(client, study)
    assert (moved["model"], moved["adopted"]["model"], moved["advice_differs"]) == (
        "precise",
        "wary",
        True,
    )
    for session in later:
        client.delete(f"/v1/sessions/{session['id']}")
    assert not reread(client, study)["advice_differs"]
    assert record_of(client, study, record) == record
    client.delete(f"/v1/sessions/{first['id']}")
    record["members"][0]["respondent"] = None
    assert record_of(client, study, record) == record


@pytest.mark.parametrize("guard", [{"model": "precise"}, {"revision": 1}])
def test_only_the_advice_that_was_seen_is_adopted(client, study, guard):
    take_part(client, study, WARY)
    assert problem(client.post(path_of(study, "/decisions"), json=guard), 409)["field"] in guard
    seen = reread(client, study)
    assert seen["adopted"] is None
    adopt(client, study, model=seen["model"], revision=seen["revision"])


def test_what_was_adopted_is_the_incumbent_unless_told_otherwise(client, study):
    take_part(client, study, WARY)
    adopt(client, study)
    new = next_month(client, wary=as_before("precise"), better=as_before("wary"))
    found = advice(client, study, new)
    assert (found["incumbent"], found["switch"], found["degraded"]) == ("wary", True, True)
    assert advice(client, study, new, incumbent="")["switch"] is None
    assert advice(client, study, new, incumbent="better")["switch"] is False
    assert follow_up(client, study, new)["incumbent"] == "wary"

    record = adopt(client, study, dataset_id=new["id"])
    take_part(client, study, WARY)
    assert not reread(client, study)["advice_differs"]
    assert advice(client, study, next_month(client, 2, better=as_before("precise")))["degraded"]
    client.delete(f"/v1/datasets/{new['id']}?with_sessions=true")
    assert record_of(client, study, record) == record
    assert [each["model"] for each in reread(client, study, "/decisions")["decisions"]] == [
        "better",
        "wary",
    ]


def test_an_adopted_rule_stays_as_it_was_and_meets_next_months_rows(client):
    def scored(seed):
        return upload(
            client, [row | {"predictions": {}} for row in instances(seed=seed, probabilities=True)]
        )

    study = open_study(client, scored(0))
    take_part(client, study, WARY)
    record, rule = adopt(client, study), reread(client, study, "/rule")
    assert (record["model"], record["has_rule"]) == ("tailored", True)
    found = advice(client, study, new := scored(1))
    assert (found["model"], found["switch"], found["degraded"]) == ("adopted", False, False)
    assert found["summary"].startswith("Keep the adopted rule")
    take_part(client, study, PRECISE)
    assert reread(client, study)["advice_differs"]
    assert reread(client, study, "/rule") != rule == record_of(client, study, record, "/rule")
    client.patch(
        path_of(study, f"/members/{reread(client, study)['members'][1]['session_id']}"),
        json={"left_out": True},
    )
    assert record_of(client, study, adopt(client, study, dataset_id=new["id"]), "/rule") == rule


def test_the_history_says_what_was_done_and_by_which_key(make_client, dataset):
    client = make_client(api_keys=(KEY, second := KEY[::-1]))
    study = open_study(client, dataset)
    take_part(client, study, WARY)
    id = take_part(client, study, WARY, "somebody")["id"]
    client.patch(path_of(study, f"/members/{id}"), json={"left_out": True})
    client.patch(path_of(study), json={"name": "New", "options": {"min_coverage": 0.5}})
    client.post(path_of(study, "/invitation"), headers={"Authorization": f"Bearer {second}"})
    adopt(client, study)
    assert reread(client, study, "/history")["history"][-2]["summary"] == "Left out somebody."
    client.delete(f"/v1/sessions/{id}")

    reply = client.get(path_of(study, "/history"))
    entries = body(reply)["history"]
    kinds = ["deleted", "adopted", "changed", "changed", "left_out", "opened"]
    assert [each["kind"] for each in entries] == kinds
    assert [each["key"] == entries[0]["key"] for each in entries] == [True] * 2 + [False] + [
        True
    ] * 3
    assert entries[3]["changes"] == [
        {"setting": "name", "old": None, "new": "New"},
        {"setting": "min_coverage", "old": 0, "new": 0.5},
    ]
    token = reread(client, study)["invite_url"].partition("#")[2]
    assert not any(secret in reply.text for secret in ("somebody", token, KEY))
    first = reread(client, study, "/history", limit=4)
    rest = reread(client, study, "/history", after=first["next"])
    assert (first["history"] + rest["history"], rest["next"]) == (entries, None)
