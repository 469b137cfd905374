import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mapie.classification import SplitConformalClassifier
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

from benchmarks.respondents import utility
from hedgemeter import best_sets, utility_score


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
