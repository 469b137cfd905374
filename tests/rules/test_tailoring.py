"""Rules from typed costs: what they cost on fresh rows, and their limits and floors."""

from dataclasses import replace

import numpy as np
import pytest

from hedgemeter import best_sets, fit_rule
from hedgemeter.elicitation.data.predictions import Sets
from hedgemeter.elicitation.data.sampling import sample_of
from hedgemeter.elicitation.decisions.arguments import theta_or_costs
from hedgemeter.elicitation.options import DEFAULTS
from hedgemeter.elicitation.tailoring import Tailored
from hedgemeter.errors import InvalidInput
from tests.rules.support import SHAPES, classified, covered, names, some_costs
from tests.support.data import CLASSES, instances

DEAR_LISTS = {"sizes": [{"size": 10, "handling": 4}]}


def mean_cost(costs, labels, mask):
    arrays = theta_or_costs(None, costs, range(mask.shape[1]))
    return arrays.of_sets(labels, Sets.from_mask(mask)).mean()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("classes", [3, 12])
def test_a_rule_costs_little_more_than_knowing_the_true_probabilities(shape, classes):
    labels, given, truth = classified(12_000, classes, temperature=2.5, tilt=4, sharpness=1.5)
    costs = some_costs(classes, [shape], seed=1)
    rule = fit_rule(labels[:2000], given[:2000], costs=costs)
    ours, ideal, trusting = (
        mean_cost(costs, labels[2000:], mask[2000:])
        for mask in (rule.predict(given), *(best_sets(p, costs=costs) for p in (truth, given)))
    )
    assert ours < 1.02 * ideal < trusting


def test_prevalence_corrects_a_balanced_test_set():
    shares = [0.9, 0.09, 0.01]
    labels, given, truth = classified(20_000, 3, 1, sharpness=1.3, shares=shares)
    balanced = classified(2000, 3, sharpness=1.3)[:2]
    corrected = fit_rule(*balanced, costs=DEAR_LISTS, prevalence=dict(enumerate(shares)))
    masks = corrected.predict(given), best_sets(truth, costs=DEAR_LISTS)
    ours, ideal = (mean_cost(DEAR_LISTS, labels, mask) for mask in masks)
    plain = mean_cost(DEAR_LISTS, labels, fit_rule(*balanced, costs=DEAR_LISTS).predict(given))
    assert ours < 1.02 * ideal < plain / 2


@pytest.mark.parametrize("classes", [4, 12])
def test_limits_on_size_hold(classes):
    labels, given, _ = classified(500, classes, sharpness=1)
    costs = {"sizes": [{"size": 0, "handling": 0.3, "harm": 0}, {"size": 12, "handling": 0.9}]}

    def sizes(**limits):
        return set(fit_rule(labels, given, costs=costs, **limits).predict(given).sum(axis=1))

    assert max(sizes(allow_empty=False)) > 2
    assert max(sizes(allow_empty=False, max_set_size=2)) == 2
    assert sizes(max_set_size=1) == {0, 1}
    assert sizes(max_set_size=1, allow_empty=False) == {1}


@pytest.mark.parametrize("classifier", ["smooth", "votes"])
@pytest.mark.parametrize(
    ("terms", "label", "floor"),
    [
        ({"min_coverage": 0.9}, None, 0.9),
        ({"min_coverage": 0.8, "prevalence": {0: 0.1, 1: 0.2, 2: 0.7}}, None, 0.8),
        ({"min_class_coverage": {2: 0.85}, "max_set_size": 1}, 2, 0.85),
    ],
)
def test_mean_coverage_over_many_splits_meets_each_floor(classifier, terms, label, floor):
    splits, rows = 40, 400
    labels, given, truth = classified(20_000, 3, 0, 2, 1, sharpness=1, shares=[0.5, 0.3, 0.2])
    if classifier == "votes":
        given = np.random.default_rng(0).multinomial(4, truth) / 4
    weights = np.ones(3) if label is None else np.eye(3)[label]
    if "prevalence" in terms:
        weights = np.array([*terms["prevalence"].values()]) / np.bincount(labels)
    found = []
    for at in np.arange(splits * rows).reshape(splits, rows):
        rule = fit_rule(labels[at], given[at], costs=DEAR_LISTS, **terms)
        found.append(np.average(covered(rule.predict(given), labels), weights=weights[labels]))
    assert np.mean(found) >= floor - 2 * np.std(found) / splits**0.5
    assert np.mean(found) < floor + (0.04 if classifier == "smooth" else 0.1)


def test_several_floors_hold_together_and_each_has_its_cost():
    labels, given, _ = classified(2000, 10, sharpness=1.8)
    sample, costs = sample_of(names(10), labels, given), theta_or_costs(None, DEAR_LISTS, range(10))
    terms = replace(DEFAULTS, min_coverage=0.85, min_class_coverage={"0": 0.97, "1": 0.2})
    free, held = (
        Tailored(tuple(names(10)), sample, costs, each)
        for each in (DEFAULTS, replace(terms, max_set_size=4))
    )
    right = covered(held.mask, sample.labels)
    assert right.mean() >= 0.85
    assert right[sample.labels == 0].mean() >= 0.97
    overall, binding, slack = held.floor_costs
    assert (overall.label, binding.label, slack.label, slack.cost) == (None, "0", "1", 0)
    no_overall, no_class = (
        covered(Tailored(tuple(names(10)), sample, costs, each).mask, sample.labels)
        for each in (replace(terms, min_coverage=0), replace(terms, min_class_coverage=None))
    )
    assert no_overall.mean() < 0.85
    assert no_class[sample.labels == 0].mean() < 0.97
    assert 0 < binding.cost <= held.mean_costs(costs) - free.mean_costs(costs)


def test_a_floor_that_is_met_anyway_changes_nothing():
    assert fit_rule(*classified(500, 4)[:2], 1.6, min_coverage=0.5).rewards is None


def test_a_class_with_too_few_rows_for_its_floor_is_always_listed():
    labels, given, _ = classified(300, 3, sharpness=1)
    rule = fit_rule(labels, given, costs=DEAR_LISTS, min_class_coverage={1: 0.999})
    assert rule.predict([[1, 0, 0], [0, 0, 1]])[:, 1].all()
    assert "Always list '1'." in rule.in_words()


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({"min_coverage": 0.95, "max_set_size": 1}, "min_coverage"),
        ({"min_class_coverage": {0: 0.95, 1: 0.95}, "max_set_size": 1}, "min_class_coverage"),
        ({"min_class_coverage": {7: 0.9}}, "min_class_coverage"),
        ({"min_coverage": 1.5}, "min_coverage"),
        ({"max_set_size": 0}, "max_set_size"),
        ({"prevalence": {0: 0.5}}, "prevalence"),
        ({"order": [0, 1, 1]}, "order"),
        ({"order": [0, 1, 2], "groups": {"a": [0]}}, "groups"),
        ({"costs": {"act_on_gravest": True}}, "costs.order"),
        ({"costs": None}, "theta"),
        ({"labels": [0, 1]}, "labels"),
        ({"labels": [None] * 300}, "labels"),
        ({"classes": ["a", "b", "c"]}, "labels"),
        ({"labels": [], "probabilities": np.empty((0, 3))}, "probabilities"),
    ],
)
def test_what_cannot_be_done_names_its_argument(arguments, field):
    labels, given, _ = classified(300, 3, sharpness=1)
    with pytest.raises(InvalidInput) as caught:
        fit_rule(**{"labels": labels, "probabilities": given, "costs": DEAR_LISTS} | arguments)
    assert caught.value.field == field


def test_a_list_that_does_no_harm_still_holds_the_likeliest_classes():
    costs = {"sizes": [{"size": 2, "handling": 0.1, "harm": 0}], "alarm": {0: 0}}
    assert best_sets([[0.1, 0.2, 0.4, 0.3]], costs=costs).tolist() == [[False, False, True, True]]


def test_floors_that_compete_for_a_single_answer_are_met():
    rows = instances(300, probabilities=True)
    rule = fit_rule(
        labels := np.array([row["label"] for row in rows]),
        table := [list(row["probabilities"].values()) for row in rows],
        classes=CLASSES,
        costs={"miss": {"saab": 20}},
        max_set_size=1,
        min_class_coverage={"bus": 0.75, "opel": 0.75},
    )
    mask = rule.predict(table)
    assert min(mask[labels == "bus", 0].mean(), mask[labels == "opel", 1].mean()) >= 0.75
