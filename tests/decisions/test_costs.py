import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.respondents import utility
from hedgemeter.elicitation.costs import MAX_EXCESS, Costs, excess
from hedgemeter.elicitation.stated import as_arrays
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas import costs as wire
from hedgemeter.validation import checked
from tests.decisions.support import CLASSES, any_costs, cost


def read(document, classes=CLASSES):
    return as_arrays(checked(wire.Costs, document, "costs"), classes)


def test_sizes_are_linear_between_points_and_level_past_the_last():
    costs = read({"miss": {"b": 20}, "sizes": [{"size": 3, "handling": 0.5, "harm": 0.2}]})
    assert costs.miss.tolist() == [1, 20, 1, 1, 1]
    assert costs.handling.tolist() == [0, 0, 0.25, 0.5, 0.5, 0.5]
    assert costs.harm.tolist() == pytest.approx([1, 1, 0.6, 0.2, 0.2, 0.2])


def test_a_part_that_is_left_out_follows_from_the_other_sizes():
    costs = read({"sizes": [{"size": 2, "harm": 0}, {"size": 5, "handling": 0.4}]})
    assert costs.handling[2] == pytest.approx(0.1)
    assert costs.harm[5] == 0


@given(any_costs, st.sampled_from(CLASSES), st.lists(st.sampled_from(CLASSES), unique=True))
def test_a_prediction_costs_what_the_rules_say(document, label, predicted):
    case = (np.array([part]) for part in (CLASSES.index(label), len(predicted), label in predicted))
    assert read(document).of(*case) == pytest.approx([cost(document, label, predicted)])


@given(st.floats(1, 3))
def test_the_papers_costs_are_one_less_its_utility(theta):
    costs, sizes = Costs.paper(theta, 5), np.arange(6)
    right = costs.of(np.zeros(5, int), sizes[1:], np.ones(5, bool))
    assert 1 - right == pytest.approx([utility(size, theta) for size in sizes[1:]])
    assert costs.of(np.zeros(6, int), sizes, np.zeros(6, bool)) == pytest.approx(np.ones(6))
    assert costs.theta == (pytest.approx(theta), False)


@pytest.mark.parametrize(
    ("miss", "pair", "theta"),
    [
        ({"a": 20}, 0.25, (2, False)),
        (dict.fromkeys(CLASSES, 10), 2.5, (2, False)),
        ({}, 0.5, (1, False)),
        ({}, 0.6, (1, True)),
        (dict.fromkeys(CLASSES, 0), 0.1, (1, True)),
        (dict.fromkeys(CLASSES, 0), 0, (3, False)),
    ],
)
def test_theta_is_in_units_of_the_ordinary_miss(miss, pair, theta):
    assert read({"miss": miss, "sizes": [{"size": 2, "handling": pair}]}).theta == theta


def test_of_two_classes_the_cheaper_miss_is_the_ordinary_one():
    assert read({"miss": {"sick": 20}}, ["sick", "well"]).ordinary_miss == 1


def test_excess_is_finite_over_a_model_that_costs_nothing():
    costs = np.array([[0.2, 0.3, 0.2], [0, 0.1, 0]])
    assert excess(costs) == pytest.approx(np.array([[0, 0.5, 0], [0, MAX_EXCESS, 0]]))


@pytest.mark.parametrize(
    ("document", "field"),
    [
        ([], "costs"),
        ({"misses": {}}, "costs.misses"),
        ({"miss": [1]}, "costs.miss"),
        ({"miss": {"z": 2}}, "costs.miss"),
        *[
            ({"miss": {"a": bad}}, "costs.miss.a")
            for bad in (-1, float("nan"), float("inf"), 10**400, "2", True, None)
        ],
        ({"within_group": 2}, "costs.within_group"),
        ({"sizes": {"2": 0.5}}, "costs.sizes"),
        ({"sizes": [{"handling": 1}]}, "costs.sizes.0.size"),
        ({"sizes": [{"size": 2.5, "handling": 1}]}, "costs.sizes.0.size"),
        ({"sizes": [{"size": -1, "handling": 1}]}, "costs.sizes.0.size"),
        ({"sizes": [{"size": 2}]}, "costs.sizes"),
        ({"sizes": [{"size": 2, "harm": -0.1}]}, "costs.sizes.0.harm"),
        ({"sizes": [{"size": 2, "cost": 1}]}, "costs.sizes.0.cost"),
        ({"sizes": [{"size": 2, "harm": 1}] * 2}, "costs.sizes"),
        ({"sizes": [{"size": 1, "handling": 0.1}]}, "costs.sizes"),
    ],
)
def test_bad_costs_name_the_field(document, field):
    with pytest.raises(InvalidInput) as caught:
        read(document)
    assert caught.value.field == field
