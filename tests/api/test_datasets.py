import pytest

from tests.support.api import answer, body, finish, problem, start, upload
from tests.support.data import CLASSES, instances
from tests.support.materials import repeated


def test_a_data_set_is_described_and_listed(client, rows):
    dataset = upload(client, rows, name="vehicles")
    assert (dataset["name"], dataset["size"]) == ("vehicles", len(rows))
    assert sorted(dataset["classes"]) == sorted(CLASSES)
    assert list(dataset["models"]) == ["precise", "bold", "wary"]
    assert dataset["resolution"] < 0.1
    assert dataset["warnings"] == []
    assert body(client.get(f"/v1/datasets/{dataset['id']}")) == dataset
    assert body(client.get("/v1/datasets")) == {"datasets": [dataset], "next": None}


def test_the_papers_models_cross_at_two(client):
    rows = repeated((63, "x", "x"), (15, "x", "xy"), (5, "y", "xy"), (15, "y", "y"))
    dataset = upload(client, rows)
    assert dataset["models"]["cautious"] == {
        "coverage": 0.85,
        "mean_set_size": 1.2,
        "empty_sets": 0,
        "u65": pytest.approx(0.78),
        "u80": pytest.approx(0.81),
        "derived": False,
    }
    assert dataset["ranking"] == [
        {"model": "precise", "beta": 1, "gamma": 2},
        {"model": "cautious", "beta": 2, "gamma": 3},
    ]
    ranking = body(client.get(f"/v1/datasets/{dataset['id']}/ranking?beta=1.8&gamma=2.6"))
    assert [reign["beta"] for reign in ranking["ranking"]] == [1.8, 2]
    assert ranking["recommendation"]["model"] == "cautious"
    assert ranking["recommendation"]["max_regret"] == pytest.approx(0.01)


@pytest.mark.parametrize(
    "query", ["beta=0.5", "beta=2&gamma=1.5", "gamma=nan", "models=x", "min_coverage=1", "theta=2"]
)
def test_bad_ranking_queries(client, dataset, query):
    assert problem(client.get(f"/v1/datasets/{dataset['id']}/ranking?{query}"), 422)["field"]


def test_many_empty_sets_are_flagged(client):
    warnings = upload(client, repeated((30, "x", "")))["warnings"]
    assert ("many_empty_sets", "cautious") in [(each["code"], each["model"]) for each in warnings]


def test_a_model_that_is_never_right_is_flagged(client, rows):
    wrong = {"bus": ["van"]}
    rows = [r | {"predictions": {"m": wrong.get(r["label"], ["bus"])}} for r in rows]
    assert "never_right" in [each["code"] for each in upload(client, rows)["warnings"]]


def test_probabilities_alone_are_enough(client):
    rows = [
        {k: row[k] for k in ("label", "probabilities")} for row in instances(probabilities=True)
    ]
    dataset = upload(client, rows)
    assert all(model["derived"] for model in dataset["models"].values())
    for utility, model in ("flexible", "tailored"), ("paper", "best_"):
        session = finish(
            client, start(client, dataset_id=dataset["id"], utility=utility, seed=0), 1.9
        )
        assert session["status"] == "converged"
        assert session["recommendation"]["model"].startswith(model)


def test_an_uploaded_model_may_be_called_tailored(client):
    rows = instances(probabilities=True)
    rows = [row | {"predictions": {"tailored": []}} for row in rows]
    path = f"/v1/datasets/{upload(client, rows)['id']}/ranking"
    advice = body(client.post(path, json={"costs": {"sizes": [{"size": 4, "handling": 1}]}}))
    assert advice["recommendation"]["model"] == "tailored (derived)"
    assert [rival["model"] for rival in advice["recommendation"]["rivals"]] == ["tailored"]


def test_derived_models_give_questions_but_do_not_compete_with_an_uploaded_one(client):
    rows = instances(probabilities=True)
    rows = [row | {"predictions": {"precise": row["predictions"]["precise"]}} for row in rows]
    dataset = upload(client, rows)
    assert (list(dataset["models"]), len(dataset["derived_models"])) == (["precise"], 9)
    session = finish(client, start(client, dataset_id=dataset["id"], utility="paper"), 2.6)
    recommendation = session["recommendation"]
    assert (session["status"], recommendation["model"]) == ("converged", "precise")
    assert recommendation["best_derived"]["utility"] > recommendation["utility"]


def test_deleting_spares_sessions_unless_asked(client, dataset):
    session = start(client, dataset_id=dataset["id"])
    path = f"/v1/datasets/{dataset['id']}"
    assert "with_sessions=true" in problem(client.delete(path), 409)["detail"]
    assert body(answer(client, session, "a"))
    assert client.delete(f"{path}?with_sessions=true").status_code == 204
    assert problem(client.get(path), 404)
    assert problem(client.get(f"/v1/sessions/{session['id']}"), 404)


def test_the_group_summary(client, dataset):
    def person(name, theta):
        session = start(client, dataset_id=dataset["id"], respondent=name, utility="paper", seed=1)
        return finish(client, session, theta)

    for name, theta in [("one", 1.1), ("one", 2.5), ("two", 2.52), ("three", 1.2)]:
        person(name, theta)
    start(client, dataset_id=dataset["id"])
    careless = start(client, dataset_id=dataset["id"], seed=0, utility="paper")
    while careless["question"]:
        careless = body(answer(client, careless, "tie"))

    group = body(client.get(f"/v1/datasets/{dataset['id']}/group"))
    reasons = [member["not_counted_because"] for member in group["members"]]
    assert reasons == ["superseded", None, None, None, "unfinished", "inconsistent"]
    assert [m["respondent"] for m in group["members"] if m["apart"]] == ["three"]
    assert (group["counted"], group["agreement"]) == (3, None)
    assert group["majority"]["beta"] <= 2.52
    assert group["majority"]["gamma"] >= 2.5
    spanned = client.get(f"/v1/datasets/{dataset['id']}/ranking", query_string=group["span"])
    assert group["worst_case"].items() < body(spanned)["recommendation"].items()


def test_a_group_of_nobody(client, dataset):
    group = body(client.get(f"/v1/datasets/{dataset['id']}/group"))
    assert (group["members"], group["recommendation"]) == ([], None)
