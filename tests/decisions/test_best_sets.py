import subprocess
import sys
from itertools import combinations, compress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mapie.classification import SplitConformalClassifier
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

from benchmarks.respondents import utility
from hedgemeter import best_sets, rank_models, utility_score
from hedgemeter.errors import InvalidInput
from tests.decisions.support import CLASSES, any_costs, any_rows, cost, mean_cost, triage


@given(st.lists(st.integers(0, 12), min_size=1, max_size=7).filter(any), st.floats(1, 3))
def test_best_sets_equal_exhaustive_search(weights, theta):
    chances = np.array(weights) / sum(weights)

    def expected(subset):
        return chances[list(subset)].sum() * utility(len(subset), theta)

    subsets = [s for k in range(len(weights)) for s in combinations(range(len(weights)), k + 1)]
    highest = max(map(expected, subsets))
    found = np.flatnonzero(best_sets([chances], theta)[0])
    assert expected(found) == pytest.approx(highest, abs=1e-11)
    assert len(found) <= min(len(s) for s in subsets if expected(s) >= highest - 1e-14)


def test_a_tie_goes_to_the_smaller_set():
    assert best_sets([[0.5, 0.5]], 1).tolist() == [[True, False]]
    assert best_sets([[0.25, 0.75]], 2).tolist() == [[False, True]]


def test_rows_do_not_affect_each_other():
    table = np.random.default_rng(0).dirichlet(np.full(40, 0.1), 2000).round(2)
    table /= table.sum(axis=1, keepdims=True)
    assert (best_sets(table, 2.5) == best_sets(table[::-1], 2.5)[::-1]).all()


@pytest.mark.parametrize("theta", [0.99, 3.01, float("nan")])
def test_theta_must_be_in_range(theta):
    with pytest.raises(ValueError, match=r"\[1, 3\]"):
        best_sets([[1.0]], theta)


def test_mapies_arrays_are_scored_as_they_come():
    iris = load_iris()
    features, labels = iris.data[:, :2], iris.target_names[iris.target]
    model = GaussianNB().fit(features[::3], labels[::3])
    conformal = SplitConformalClassifier(model, confidence_level=[0.8, 0.95])
    _, masks = conformal.conformalize(features[1::3], labels[1::3]).predict_set(features[2::3])
    expected = [
        np.mean(
            [
                utility(int(row.sum()) * (label in model.classes_[row]), 1.6)
                for label, row in zip(labels[2::3], masks[:, :, level], strict=True)
            ]
        )
        for level in range(2)
    ]
    assert utility_score(labels[2::3], masks, 1.6, model.classes_) == pytest.approx(expected)
    assert utility_score(iris.target[2::3], masks[:, :, 0], 1.6) == pytest.approx(expected[0])


@pytest.mark.parametrize(
    ("labels", "sets", "message"),
    [
        (["a"], [[True, False]], "has no column"),
        ([0, 1], [[True, False]], "one label for each"),
        ([0], [[0.6, 0.4]], "mask of booleans"),
    ],
)
def test_scoring_refuses_what_does_not_fit(labels, sets, message):
    with pytest.raises(ValueError, match=message):
        utility_score(labels, sets, 2)


def test_the_functions_import_without_the_service():
    code = "import sys, hedgemeter; print(*{'flask', 'redis', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


@given(st.lists(st.integers(0, 12), min_size=5, max_size=5).filter(any), any_costs)
def test_best_sets_for_any_costs_equal_exhaustive_search(weights, costs):
    chances = dict(zip(CLASSES, np.array(weights) / sum(weights), strict=True))

    def expected(subset):
        return sum(chance * cost(costs, label, subset) for label, chance in chances.items())

    subsets = [s for k in range(len(CLASSES) + 1) for s in combinations(CLASSES, k)]
    lowest = min(map(expected, subsets))
    (mask,) = best_sets([list(chances.values())], classes=CLASSES, costs=costs)
    found = list(compress(CLASSES, mask))
    assert expected(found) == pytest.approx(lowest, abs=1e-9)
    assert len(found) <= min(len(s) for s in subsets if expected(s) <= lowest + 1e-14)


def test_the_best_set_may_be_empty_or_an_unlikely_class():
    costs = {"miss": {1: 20}, "sizes": [{"size": 0, "handling": 0.5, "harm": 0}]}
    costs["sizes"].append({"size": 2, "handling": 0.7})
    table = [[0.99, 0.01], [0.9, 0.1], [0.45, 0.55], [0.5, 0.5]]
    assert best_sets(table, costs=costs).astype(int).tolist() == [[1, 0], [0, 0], [0, 1], [0, 0]]


def test_the_papers_costs_give_the_papers_sets():
    table = np.random.default_rng(0).dirichlet(np.full(6, 0.3), 500).astype(np.float32)
    sizes = [
        {"size": k, "handling": 1 - utility(k, 2.2), "harm": utility(k, 2.2)} for k in range(2, 7)
    ]
    assert (best_sets(table, costs={"sizes": sizes}) == best_sets(table, 2.2)).all()


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({}, "theta"),
        ({"theta": 2, "costs": {}}, "costs"),
        ({"costs": {"miss": {"sick": 2}}}, "costs.miss"),
        ({"costs": {}, "classes": ["a"]}, "classes"),
        ({"costs": {}, "classes": ["a", "a"]}, "classes"),
    ],
)
def test_arguments_that_do_not_fit_are_named(arguments, field):
    for call in (
        lambda: best_sets([[0.5, 0.5]], **arguments),
        lambda: utility_score([0], [[True, False]], **arguments),
        lambda: rank_models([0], {"one": [[True, False]]}, **arguments),
    ):
        with pytest.raises(InvalidInput) as caught:
            call()
        assert caught.value.field == field


def arrays(rows, classes):
    masks = {
        model: [[name in each["predictions"][model] for name in classes] for each in rows]
        for model in rows[0]["predictions"]
    }
    return [each["label"] for each in rows], masks


@given(any_rows, any_costs)
def test_scores_and_rankings_equal_a_plain_loop(rows, costs):
    labels, masks = arrays(rows, CLASSES)
    expected = {model: mean_cost(costs, rows, model) for model in masks}
    levels = np.stack(list(masks.values()), axis=-1)
    scores = utility_score(labels, levels, classes=CLASSES, costs=costs)
    assert 1 - scores == pytest.approx(list(expected.values()))
    ranking = rank_models(labels, masks, classes=CLASSES, costs=costs)
    assert ranking.costs == pytest.approx(expected)
    assert ranking.recommendation.cost == pytest.approx(expected[ranking.recommendation.model])
    assert list(ranking.costs.values()) == sorted(ranking.costs.values())


def test_a_ranking_keeps_to_a_floor_for_a_class():
    labels, masks = arrays(triage(), "sw")
    assert rank_models(labels, masks, 1.6, ["s", "w"]).recommendation.model == "quick"
    floored = rank_models(labels, masks, 1.6, ["s", "w"], min_class_coverage={"s": 0.9})
    assert list(floored.costs) == ["careful"]


@pytest.mark.parametrize(
    "sets", [{}, [[True]], {"one": [[True], [True, False]]}, {"one": [[1]], "two": [[1, 0]]}]
)
def test_a_ranking_needs_masks_of_one_shape(sets):
    with pytest.raises(InvalidInput) as caught:
        rank_models([0], sets, 2)
    assert caught.value.field == "sets"
