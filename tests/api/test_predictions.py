import json

import numpy as np
import pytest

from hedgemeter import Rule, best_sets
from tests.support.api import body, problem, upload
from tests.support.data import instances, ndjson


def predict(client, probabilities, theta=2, classes=("opel", "saab")):
    given = {"theta": theta, "classes": classes, "probabilities": probabilities}
    return client.post("/v1/predictions", json=given)


def test_a_higher_theta_hedges_more(client):
    rows = [[0.6, 0.4], [0.1, 0.9]]
    assert body(predict(client, rows, theta=1)) == {"sets": [["opel"], ["saab"]]}
    assert body(predict(client, rows, theta=2)) == {"sets": [["opel", "saab"], ["saab"]]}


def test_classes_come_back_as_given_and_rounded_rows_are_fine(client):
    assert body(predict(client, [[0.33] * 3], classes=[7, "007", 2.5]))["sets"] == [[7, "007", 2.5]]


def test_no_rows_give_no_sets(client):
    assert body(predict(client, [])) == {"sets": []}


def test_a_large_table_gives_what_the_package_gives(client):
    table = np.random.default_rng(0).dirichlet(np.full(10, 0.3), 8000)
    sets = body(predict(client, table.tolist(), classes=list(range(10))))["sets"]
    assert sets == [np.flatnonzero(row).tolist() for row in best_sets(table, 2)]


@pytest.mark.parametrize("bad", [[-0.1, 1.1], [float("nan"), 1], [1], [0.2, 0.2], [None, 1]])
def test_bad_probabilities_name_their_row(client, bad):
    assert problem(predict(client, [[0.5, 0.5], [0.5, 0.5], bad]), 422)["row"] == 3


@pytest.mark.parametrize("theta", [0.9, 3.1, "2", None])
def test_bad_theta(client, theta):
    assert problem(predict(client, [[0.5, 0.5]], theta), 422)["field"] == "theta"


def test_scores_agree_with_the_data_set_and_store_nothing(client, dataset, rows):
    response = client.post(
        "/v1/scores?theta=2.2", data=ndjson(rows), content_type="application/x-ndjson"
    )
    for name, model in dataset["models"].items():
        assert body(response)["models"][name].items() > (model | {"utility": model["u80"]}).items()
    assert len(body(client.get("/v1/datasets"))["datasets"]) == 1


@pytest.fixture
def rule(client):
    dataset = upload(client, instances(300, probabilities=True))
    known = {"costs": {"miss": {"saab": 5}, "sizes": [{"size": 4, "handling": 0.9}]}}
    return body(client.post(f"/v1/datasets/{dataset['id']}/rule", json=known))


def test_a_rule_gives_its_own_test_rows_their_sets(client, rule):
    rows, sets = ([test[key] for test in rule["tests"]] for key in ("probabilities", "set"))
    assert len({len(each) for each in sets}) > 1
    given = {"rule": rule, "probabilities": rows}
    assert body(client.post("/v1/predictions", json=given))["sets"] == sets
    assert Rule.from_dict(rule).predict_sets(rows) == sets

    logits = np.log(np.array(rows[:-1])[:, ::-1] + 1e-300).tolist()
    given = {"rule": rule, "classes": rule["classes"][::-1], "logits": logits}
    assert body(client.post("/v1/predictions", json=given))["sets"] == [s[::-1] for s in sets[:-1]]


@pytest.mark.parametrize(
    ("change", "field", "cause"),
    [
        (lambda rule: {"rule": rule | {"version": 2}}, "rule.version", "version 2"),
        (lambda rule: {"rule": rule | {"costs": {}}}, "rule.costs.miss", "6 numbers"),
        (lambda rule: {"rule": rule | {"classes": [""] * 1001}}, "rule.classes", "up to 1,000"),
        (lambda rule: {"rule": [rule]}, "rule", "not valid"),
        (lambda _: {"classes": list("abcdef")}, "classes", "no class 'a'"),
        (lambda rule: {"classes": rule["classes"][1:]}, "classes", "leaves out"),
        (lambda _: {"probabilities": [[0.5, 0.5]]}, "probabilities", "6 are due"),
        (lambda _: {"probabilities": [[3, -1, 0, 0, 0, 0]]}, "probabilities", "logits"),
        (lambda _: {"theta": 2}, "theta", "does not go with"),
        (lambda _: {"max_set_size": 1}, "max_set_size", "does not go with"),
    ],
)
def test_what_does_not_fit_a_rule_is_named(client, rule, change, field, cause):
    given = {"rule": rule, "probabilities": [[1 / 6] * 6]} | change(rule)
    refusal = problem(client.post("/v1/predictions", json=given), 422)
    assert refusal["field"] == field
    assert cause in refusal["detail"]


def test_a_cost_matrix_gives_single_answers(client):
    given = {"classes": ["low", "high"], "probabilities": [[0.9, 0.1], [0.8, 0.2]]}
    given |= {"costs": {"confusion": {"high": {"low": 6}}}, "max_set_size": 1, "allow_empty": False}
    assert body(client.post("/v1/predictions", json=given))["sets"] == [["low"], ["high"]]


def test_scores_take_costs_that_need_names_for_derived_models_too(client):
    rows, costs = instances(200, probabilities=True), {"alarm": {"van": 2}, "miss": {"bus": 3}}
    query = {"costs": json.dumps(costs)}
    response = client.post(
        "/v1/scores", query_string=query, data=ndjson(rows), content_type="application/x-ndjson"
    )

    def cost(label, listed):
        return 2 * ("van" in listed and label != "van") + (label not in listed) * (
            1 + 2 * (label == "bus")
        )

    def top_2(chances):
        return sorted(chances, key=lambda name: (-chances[name], name))[:2]

    models = body(response)["models"]
    for name, sets in (
        ("wary", [row["predictions"]["wary"] for row in rows]),
        ("top_2", [top_2(row["probabilities"]) for row in rows]),
    ):
        expected = np.mean([cost(row["label"], each) for row, each in zip(rows, sets, strict=True)])
        assert models[name]["cost"] == pytest.approx(expected)
