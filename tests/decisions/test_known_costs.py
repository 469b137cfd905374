"""Costs that are typed in, and evidence by class, through the API."""

import io
import json

import pytest

from hedgemeter import rank_models, utility_score
from hedgemeter.errors import InvalidInput
from tests.decisions.support import row, triage
from tests.support.api import body, problem, start, upload
from tests.support.data import ndjson

REFERRAL = {"miss": {"s": 20}, "sizes": [{"size": 2, "handling": 0.5, "harm": 0.25}]}
BAD_COSTS = [
    {"miss": {"s": -1}},
    {"miss": {"s": float("nan")}},
    {"miss": {"flu": 2}},
    {"sizes": [{"size": 2, "handling": 0.5}, {"size": 2, "harm": 0}]},
    {"size": []},
    "cheap",
]


@pytest.fixture
def path(client):
    return f"/v1/datasets/{upload(client, triage())['id']}"


def score(client, **query):
    return client.post(
        "/v1/scores", data=ndjson(triage()), content_type="application/x-ndjson", query_string=query
    )


def predict(client, probabilities, **given):
    return client.post(
        "/v1/predictions", json={"classes": ["s", "w"], "probabilities": probabilities, **given}
    )


def test_a_ranking_leads_with_plain_counts(client, path):
    ranking = body(client.post(f"{path}/ranking", json={"costs": REFERRAL}))
    costs = {name: model["cost"] for name, model in ranking["models"].items()}
    assert list(costs.items()) == [("careful", pytest.approx(0.16)), ("quick", pytest.approx(0.81))]
    assert ranking["models"]["quick"]["excess"] == pytest.approx(0.65 / 0.16)
    assert (ranking["theta"], ranking["theta_clipped"]) == (1, False)
    found = ranking["recommendation"]
    assert (found["model"], found["excess"]) == ("careful", 0)
    assert [doubt["code"] for doubt in found["doubts"]] == ["few_rows"]
    assert found["per_thousand"] == {
        "winner": {
            "model": "careful",
            "missed": 10,
            "hedged": 300,
            "empty": 10,
            "mean_set_size": 1.29,
        },
        "runner_up": {"model": "quick", "missed": 50, "hedged": 0, "empty": 0, "mean_set_size": 1},
    }
    assert found["differences"] == [
        {"label": "s", "count": 13, "missed": 0, "coverage": 1, "runner_up_missed": 4}
    ]
    # Four misses in 100 rows are few, however much each costs.
    assert found["too_close_to_call"]


def test_a_recommendation_names_the_class_that_it_serves_worst(client, path):
    found = body(client.get(f"{path}/ranking?beta=1&gamma=1.5"))["recommendation"]
    assert found["model"] == "quick"
    assert found["worst_class"] == {
        "label": "s",
        "count": 13,
        "missed": 4,
        "coverage": 9 / 13,
        "runner_up_missed": 0,
    }


def test_evidence_by_class(client):
    dataset = upload(client, triage(), classes="w,s,never")
    classes = body(client.get(f"/v1/datasets/{dataset['id']}/classes"))["classes"]
    assert [(name, each["count"]) for name, each in classes.items()] == [
        ("w", 87),
        ("s", 13),
        ("never", 0),
    ]
    assert classes["s"]["models"]["quick"]["coverage"] == 9 / 13
    assert classes["w"]["models"]["careful"] == {
        "missed": 1,
        "coverage": 86 / 87,
        "hedged": 26 / 87,
        "empty": 1 / 87,
        "mean_set_size": 112 / 87,
    }
    assert classes["never"]["models"]["quick"]["coverage"] is None
    only = body(client.get(f"/v1/datasets/{dataset['id']}/classes?models=quick"))
    assert list(only["classes"]["s"]["models"]) == ["quick"]


def test_a_floor_for_a_class_holds_wherever_min_coverage_does(client, path):
    floors = {"min_class_coverage": {"s": 0.9}}
    query = {"min_class_coverage": '{"s": 0.9}'}
    cheap_misses = {"sizes": [{"size": 2, "handling": 0.5}]}
    ranking = body(client.post(f"{path}/ranking", json={"costs": cheap_misses, **floors}))
    assert ranking["ruled_out"] == ["quick"]
    for reply in (
        ranking,
        body(client.get(f"{path}/ranking", query_string=query | {"gamma": 1.1})),
        start(client, dataset_id=path.rpartition("/")[2], **floors),
        start(client, dataset_id=path.rpartition("/")[2], utility="paper", **floors),
    ):
        assert reply["recommendation"]["model"] == "careful"
        assert reply["recommendation"]["rivals"] == []


@pytest.mark.parametrize(
    ("floors", "cause"),
    [
        ('{"w": 1}', "No model covers 100% of 'w'"),
        ('{"flu": 0.5}', "no class 'flu'"),
        ('{"never": 0.5}', "No instance is of the class"),
        ('{"s": 2}', "less than or equal to 1"),
        ('{"s": NaN}', "not permitted"),
        ("s:0.9", "Write it as JSON"),
        ("[0.9]", "mapping"),
    ],
)
def test_bad_floors_name_the_field(client, floors, cause):
    dataset = upload(client, triage(), classes="w,s,never")
    query = {"min_class_coverage": floors}
    refusal = problem(client.get(f"/v1/datasets/{dataset['id']}/group", query_string=query), 422)
    assert refusal["field"].startswith("min_class_coverage")
    assert cause in refusal["detail"]


def test_scores_take_costs_in_the_query_or_the_form(client, path):
    ranking = body(client.post(f"{path}/ranking", json={"costs": REFERRAL}))
    form = {"costs": json.dumps(REFERRAL), "file": (io.BytesIO(ndjson(triage())), "rows.jsonl")}
    for response in score(client, costs=form["costs"]), client.post("/v1/scores", data=form):
        assert body(response)["models"] == ranking["models"]


def test_with_costs_the_best_set_may_be_empty(client):
    costs = {"miss": {"s": 20}, "sizes": [{"size": k, "handling": 0.5, "harm": 0} for k in (0, 2)]}
    table = [[0.01, 0.99], [0.1, 0.9], [0.6, 0.4]]
    assert body(predict(client, table, costs=costs)) == {"sets": [["w"], [], ["s"]]}


@pytest.mark.parametrize("costs", BAD_COSTS, ids=str)
def test_bad_costs_name_the_field_in_every_call(client, path, costs):
    for response in (
        client.post(f"{path}/ranking", json={"costs": costs}),
        score(client, costs=json.dumps(costs)),
        predict(client, [[0.5, 0.5]], costs=costs),
    ):
        assert problem(response, 422)["field"].startswith("costs")


def test_a_call_takes_theta_or_costs(client):
    assert problem(score(client), 422)["field"] == "theta"
    assert problem(score(client, theta=2, costs="{}"), 422)["field"] == "costs"
    assert problem(predict(client, [[0.5, 0.5]]), 422)["field"] == "theta"
    both = problem(predict(client, [[0.5, 0.5]], theta=2, costs={}), 422)
    assert "`costs` or `rule` in place of `theta`" in both["detail"]


def test_a_deleted_data_set_is_not_ranked_from_the_cache(client, path):
    assert body(client.get(f"{path}/classes"))
    client.delete(path)
    assert problem(client.get(f"{path}/classes"), 404)
    assert problem(client.post(f"{path}/ranking", json={"costs": {}}), 404)


def test_a_model_that_costs_nothing_is_ranked(client):
    rows = [row("x", perfect="x", poor="y"), row("y", perfect="y", poor="y")]
    dataset = upload(client, rows)
    ranking = body(client.post(f"/v1/datasets/{dataset['id']}/ranking", json={"costs": {}}))
    assert [model["excess"] for model in ranking["models"].values()] == [0, 1000]
    assert ranking["recommendation"]["worst_class"] is None


def test_half_a_surrogate_pair_in_a_floor_is_refused_like_any_bad_floor(client, dataset):
    query = {"min_class_coverage": '{"\\ud800": 5}'}
    refusal = problem(client.get(f"/v1/datasets/{dataset['id']}/group", query_string=query), 422)
    assert refusal["field"] == "min_class_coverage.\\ud800"


@pytest.mark.parametrize("labels", [["x", None], [["x"], ["x", "y"]]])
def test_a_label_that_is_missing_or_a_list_is_refused_by_name(labels):
    with pytest.raises(InvalidInput, match="one label") as refusal:
        utility_score(labels, [[1, 0], [0, 1]], 2, ["x", "y"])
    assert refusal.value.field == "labels"


def rank(client, path, costs, **options):
    return body(client.post(f"{path}/ranking", json={"costs": costs, **options}))


def test_a_ranking_says_which_floor_ruled_a_model_out_and_what_it_costs(client, path):
    costs = {"sizes": [{"size": 2, "handling": 0.5}]}
    found = rank(client, path, costs, min_coverage=0.5, min_class_coverage={"s": 0.9})
    found = found["recommendation"]
    assert found["ruled_out"] == [
        {
            "model": "quick",
            "option": "min_class_coverage",
            "label": "s",
            "message": "quick covers 69.23% of 's', under the floor of 90%.",
        }
    ]
    assert found["floor_costs"] == [
        {"label": None, "floor": 0.5, "excess": 0},
        {"label": "s", "floor": 0.9, "excess": pytest.approx(0.16 / 0.05 - 1)},
    ]
    assert [each["model"] for each in found["candidates"]] == ["quick", "careful"]


@pytest.mark.parametrize("limit", [{"max_set_size": 1}, {"allow_empty": False}], ids=str)
def test_a_model_whose_sets_cannot_be_shown_is_ruled_out(client, path, limit):
    found = rank(client, path, REFERRAL, **limit)["recommendation"]
    assert (found["model"], found["ruled_out"][0]["option"]) == ("quick", *limit)
    request = {"costs": REFERRAL, "models": ["careful"], **limit}
    assert problem(client.post(f"{path}/ranking", json=request), 422)["field"] in limit


def test_prevalence_gives_what_a_test_set_with_those_shares_gives(client, path):
    sick = [each for each in triage() if each["label"] == "s"]
    enriched = f"/v1/datasets/{upload(client, triage() + 9 * sick)['id']}"
    shares, floor = {"s": 0.13, "w": 0.87}, {"min_coverage": 0.94}
    assert rank(client, enriched, REFERRAL, **floor)["ruled_out"] == ["quick"]
    plain = rank(client, path, REFERRAL, **floor)
    weighted = rank(client, enriched, REFERRAL, prevalence=shares, **floor)
    for name in "quick", "careful":
        for figure in "cost", "coverage", "mean_set_size", "u65":
            assert weighted["models"][name][figure] == pytest.approx(plain["models"][name][figure])
    counts = (each["recommendation"]["candidates"] for each in (weighted, plain))
    for found, expected in zip(*counts, strict=True):
        assert found == pytest.approx(expected)
    by_theta = body(client.get(f"{enriched}/ranking?prevalence={json.dumps(shares)}"))
    expected = body(client.get(f"{path}/ranking"))["ranking"]
    assert by_theta["ranking"] == [pytest.approx(each) for each in expected]


@pytest.mark.parametrize(
    ("costs", "options", "quick", "careful"),
    [
        ({"alarm": {"s": 0.5}}, {}, 5.5, 14),
        ({"confusion": {"s": {"w": 6}}}, {}, 25, 1),
        ({"within_group": 0.5}, {"groups": {"all": ["s", "w"]}}, 2.5, 1),
        ({"act_on_gravest": True}, {"order": ["w", "s"]}, 5, 27),
    ],
    ids=str,
)
def test_costs_that_name_classes_rank_alike_everywhere(
    client, path, costs, options, quick, careful
):
    expected = pytest.approx({"quick": quick / 100, "careful": careful / 100})
    models = rank(client, path, costs, **options)["models"]
    assert {name: model["cost"] for name, model in models.items()} == expected

    labels, whole = [each["label"] for each in triage()], costs | options
    masks = {
        name: [[label in each["predictions"][name] for label in "sw"] for each in triage()]
        for name in ("quick", "careful")
    }
    given = {"classes": ["s", "w"], "costs": whole}
    assert rank_models(labels, masks, **given).costs == expected
    assert {name: 1 - utility_score(labels, masks[name], **given) for name in masks} == expected


@pytest.mark.parametrize(
    "options",
    [
        {"prevalence": {"s": 0.5, "w": 0.6}},
        {"order": ["s", "flu"]},
        {"groups": {"one": ["s"], "two": ["s"]}},
        {"max_set_size": 0},
        {"models": ["tailored"]},
    ],
    ids=str,
)
def test_bad_options_name_the_field(client, path, options):
    refusal = problem(client.post(f"{path}/ranking", json={"costs": {}, **options}), 422)
    assert refusal["field"] in options
