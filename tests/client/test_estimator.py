"""A classifier with a rule, as scikit-learn's tools use it."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from hedgemeter import fit_rule
from hedgemeter.errors import InvalidInput
from hedgemeter.estimator import TailoredClassifier
from tests.client.test_sweep import plain, synthetic

COSTS = {"miss": {"oak": 8}, "sizes": [{"size": 2, "handling": 0.2}, {"size": 4, "handling": 0.6}]}


def test_its_single_answers_cost_less_than_the_classifiers_own():
    features, labels = synthetic(4000)
    tailored = TailoredClassifier(GaussianNB(), costs=COSTS).fit(features[:2000], labels[:2000])
    rows, truth = features[2000:], labels[2000:]

    def cost(model):
        return np.mean((model.predict(rows) != truth) * np.where(truth == "oak", 8, 1))

    assert cost(tailored) < 0.9 * cost(tailored.estimator_)
    assert tailored.predict_set(rows).sum(axis=1).max() > 1
    assert tailored.predict_proba(rows).sum(axis=1) == pytest.approx(1)


def test_a_rule_is_kept_as_it_is_or_fitted_again_with_its_costs_and_limits():
    classifier, features, labels = plain()
    raw = classifier.predict_proba(features)
    rule = fit_rule(labels, raw, costs=COSTS, classes=classifier.classes_, max_set_size=2)
    joined = pickle.loads(pickle.dumps(TailoredClassifier.prefit(classifier, rule)))
    frozen = TailoredClassifier(FrozenEstimator(classifier), rule).fit(features, labels)
    for same in (joined, frozen):
        assert np.array_equal(same.predict_set(features), rule.predict(raw))
    other = clone(joined).set_params(estimator=GaussianNB()).fit(features, labels)
    assert other.predict_set(features).sum(axis=1).max() == 2
    with pytest.raises(InvalidInput, match="classes"):
        TailoredClassifier.prefit(plain(classes=3)[0], rule)


def test_it_takes_part_in_a_pipeline_and_a_search():
    features, labels = synthetic(600)
    tailored = TailoredClassifier(
        LogisticRegression(), costs=COSTS, limits={"max_set_size": 1}, cv=2
    )
    grid = {"tailoredclassifier__estimator__fit_intercept": [False, True]}
    search = GridSearchCV(
        make_pipeline(StandardScaler(), tailored), grid, cv=2, error_score="raise"
    )
    assert set(search.fit(features, labels).predict(features)) <= set(labels)
    with pytest.raises(NotFittedError):
        tailored.predict(features)
    with pytest.raises(InvalidInput, match="either"):
        TailoredClassifier(LogisticRegression()).fit(features, labels)
