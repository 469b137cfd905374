"""Who counts in a group, and what the group should deploy."""

from random import Random

import pytest

from hedgemeter.elicitation.decisions.members import why_not_counted
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.planning import plan
from hedgemeter.elicitation.questions import Answer
from tests.decisions.support import answer_by, group, press, reasons, triage
from tests.support.api import body, finish, start, upload
from tests.support.data import instances
from tests.support.materials import material, repeated
from tests.support.studies import PRECISE, WARY, answer_all, open_study, path_of, reread, take_part


def test_one_outlier_does_not_overrule_the_rest(client):
    dataset = upload(
        client, repeated((60, "x", "x"), (30, "x", "xy"), (30, "y", "xy"), (90, "x", "xy"))
    )
    options = {"dataset_id": dataset["id"], "mode": "exact", "tolerance": 0.1}
    for theta in [2.1] * 9 + [2.95]:
        finish(client, start(client, **options), theta)
    found = group(client, dataset)
    assert (found["counted"], found["recommendation"]["model"]) == (10, "precise")
    assert found["worst_case"]["model"] == "cautious"
    assert [member["loses"] for member in found["members"]] == [False] * 9 + [True]
    assert found["members"][-1]["model"] == "cautious"


def test_a_group_weighs_what_the_papers_utility_cannot(client):
    dataset = upload(client, triage() * 5)
    options = {"dataset_id": dataset["id"], "goal": "choose_model"}
    referral = [{"size": 2, "handling": 0.45, "harm": 0.25}]
    sessions = [
        answer_by(
            client, start(client, **options, seed=seed), {"miss": {"s": miss}, "sizes": referral}
        )
        for seed, miss in enumerate((20, 25, 1))
    ]
    found = group(client, dataset)
    own = [session["recommendation"]["model"] for session in sessions]
    assert (
        [member["model"] for member in found["members"]] == own == ["careful", "careful", "quick"]
    )
    assert found["recommendation"]["model"] == "careful"
    assert [member["loses"] for member in found["members"]] == [False, False, True]
    assert group(client, dataset, models="quick")["recommendation"]["model"] == "quick"


def test_a_sessions_costs_rank_the_models_as_it_did(client):
    dataset = upload(client, triage() * 5)
    costs = {"miss": {"s": 20}, "sizes": [{"size": 2, "handling": 0.3, "harm": 0.25}]}
    session = answer_by(client, start(client, dataset_id=dataset["id"], seed=0), costs)
    path = f"/v1/datasets/{dataset['id']}/ranking"
    again = body(client.post(path, json={"costs": session["costs"]}))["recommendation"]
    assert again["model"] == session["recommendation"]["model"] == "careful"
    assert again["cost"] == pytest.approx(session["recommendation"]["cost"])


@pytest.mark.parametrize("utility", ["paper", "flexible"])
def test_sessions_that_measured_nothing_do_not_count(client, dataset, utility):
    options = {"dataset_id": dataset["id"], "utility": utility, "seed": 0}
    press(client, start(client, **options), "a", "skip")
    press(client, start(client, **options, interval=[1.5, 2]), "skip")
    unasked = start(client, **options, interval=[1.4, 1.5], models=["bold"])
    assert (unasked["status"], unasked["answered"]) == ("converged", 0)
    assert None not in reasons(client, dataset)
    assert group(client, dataset)["recommendation"] is None


def test_a_group_keeps_its_sessions_floors(client, dataset):
    floor = dataset["models"]["wary"]["coverage"]
    options = {"dataset_id": dataset["id"], "mode": "exact"}
    finish(client, start(client, **options), 1.05)
    assert group(client, dataset)["recommendation"]["model"] == "precise"
    finish(client, start(client, **options, min_coverage=floor), 1.05)
    assert group(client, dataset)["recommendation"]["model"] == "wary"
    found = group(client, dataset, models="precise,bold")
    assert (found["counted"], found["recommendation"]) == (2, None)
    assert "No model covers" in found["obstacle"]


@pytest.mark.parametrize(("max_excess", "loses"), [(0.1, True), (10, False)])
def test_a_group_names_losers_by_its_sessions_max_excess(client, dataset, max_excess, loses):
    options = {"dataset_id": dataset["id"], "mode": "exact", "max_excess": max_excess}
    for theta in 1.05, 1.05, 2.95:
        finish(client, start(client, **options), theta)
    assert [each["loses"] for each in group(client, dataset)["members"]] == [False, False, loses]


@pytest.mark.parametrize(
    ("buttons", "options", "most"),
    [
        ("a", {}, 0.01),
        ("ab", {}, 0.08),
        ("ab", {"goal": "choose_model"}, 0.05),
    ],
)
def test_few_clickers_count_under_the_papers_utility(buttons, options, most):
    dataset, counted = material(instances()).dataset, []
    for seed in range(150):
        random, given, answers = Random(seed), Options(seed=seed, utility="paper", **options), []
        while question := (state := plan(given, dataset, answers)).question:
            answers.append(Answer(question.batch, random.choice(buttons)))
        counted.append(why_not_counted(given, state) is None)
    assert sum(counted) <= most * len(counted)


def test_an_inconsistent_session_recommends_nothing(client, dataset):
    session = press(client, start(client, dataset_id=dataset["id"], utility="paper", seed=0), "tie")
    assert (session["status"], session["recommendation"]) == ("inconsistent", None)
    assert group(client, dataset)["members"][0]["model"] is None


def test_a_group_counts_nobody_twice_and_nobody_whom_a_study_leaves_out(client, dataset):
    study = open_study(client, dataset)
    left_out, *_ = (take_part(client, study, who) for who in (PRECISE, WARY, WARY))
    body(client.patch(path_of(study, f"/members/{left_out['id']}"), json={"left_out": True}))
    assert reasons(client, dataset) == ["left_out", None, None]
    found, advice = group(client, dataset), reread(client, study, "/recommendation")
    assert found["worst_case"] == advice["worst_case"]
    assert found["recommendation"] == advice["recommendation"]

    again = {"dataset_id": dataset["id"]}
    for member in body(client.post(path_of(study, "/follow-ups"), json=again), 201)["members"]:
        answer_all(client, body(client.get(f"/v1/sessions/{member['session_id']}")), WARY)
    assert reasons(client, dataset) == ["left_out", "superseded", "superseded", None, None]
