"""Costs that know which classes are named, against the formula written out plainly."""

import tracemalloc
from itertools import combinations
from random import Random

import numpy as np
import pytest

from hedgemeter.elicitation import cheapest_sets as search
from hedgemeter.elicitation.costs import Costs, Grouping, Ledger
from hedgemeter.elicitation.data.predictions import Sets
from hedgemeter.elicitation.stated import as_arrays, shares, written
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas import costs as wire

CLASSES = list("abcdef")
GROUPS = {"x": ("a", "d"), "y": ("b", "c", "e")}
ORDER = tuple("cabfed")
SETS = [each for size in range(7) for each in combinations(CLASSES, size)]
MASKS = np.array([[name in each for name in CLASSES] for each in SETS])


def some_costs(seed, parts=None):
    random = Random(seed)
    parts = parts or random.sample(["alarm", "confusion", "groups", "order", "harm"], 3)
    each = random.uniform(0.01, 0.3)
    harm = random.uniform(0.3, 1.2) if "harm" in parts else 1
    costs = wire.Costs(
        miss={name: random.uniform(0.5, 4) for name in CLASSES},
        sizes=[
            wire.SizeCost(0, random.random(), random.random()),
            wire.SizeCost(6, 5 * each, harm),
        ],
    )
    if "alarm" in parts:
        costs.alarm = {name: random.random() / 2 for name in random.sample(CLASSES, 3)}
    if "confusion" in parts:
        costs.confusion = {y: {c: 3 * random.random() for c in CLASSES if c != y} for y in "abc"}
    if "groups" in parts:
        costs.groups, costs.within_group = GROUPS, random.random()
        costs.further_group = random.random() / 3
    if "order" in parts:
        costs.order, costs.act_on_gravest = ORDER, True
    return costs


def formula(costs, label, listed):
    def group(name):
        return next((key for key, members in GROUPS.items() if name in members), name)

    def confusion(named):
        near = costs.within_group if costs.groups and group(named) == group(label) else 1
        usual = costs.miss[label] * near * (named != label)
        return (costs.confusion or {}).get(label, {}).get(named, usual)

    empty, longest = costs.sizes
    share = (len(listed) - 1) / 5
    total = longest.handling * share if listed else empty.handling
    harm = 1 + (longest.harm - 1) * share if listed else empty.harm
    total += sum((costs.alarm or {}).get(name, 0) for name in listed if name != label)
    total += (costs.further_group or 0) * max(len(set(map(group, listed))) - 1, 0)
    if costs.act_on_gravest:
        return total + confusion(max(listed or ORDER, key=ORDER.index))
    return total + harm * min(map(confusion, listed), default=costs.miss[label])


def table_of(costs):
    return np.array([[formula(costs, label, each) for each in SETS] for label in CLASSES])


@pytest.mark.parametrize("seed", range(12))
def test_every_way_to_cost_a_set_follows_the_formula(seed):
    people = [some_costs(3 * seed + n) for n in range(3)]
    draws = Costs.stacked([as_arrays(each, CLASSES) for each in people])
    expected = np.array([table_of(each) for each in people])
    assert search.cost_table(draws, MASKS) == pytest.approx(expected)
    assert search.cost_table(as_arrays(people[0], CLASSES), MASKS) == pytest.approx(expected[0])
    assert search.cost_table(draws.scaled([1, 2, 3])[1], MASKS) == pytest.approx(2 * expected[1])

    weights = np.random.default_rng(seed).random((2, expected[0].size))
    labels, sets = np.arange(6).repeat(len(SETS)), Sets.from_mask(np.tile(MASKS, (6, 1)))
    totals = expected.reshape(3, -1) @ weights.T
    assert Ledger(labels, sets, weights).totals(draws) == pytest.approx(totals)
    alone = as_arrays(people[0], CLASSES)
    assert Ledger(labels, sets, weights).totals(alone) == pytest.approx(totals[0])


@pytest.mark.parametrize("seed", range(8))
def test_costs_that_are_written_out_read_the_same(seed):
    stated = some_costs(seed)
    again = as_arrays(written(as_arrays(stated, CLASSES), CLASSES), CLASSES)
    assert search.cost_table(again, MASKS) == pytest.approx(table_of(stated), rel=1e-4)


@pytest.mark.parametrize(
    ("parts", "allowed"),
    [
        (["harm"], 1e-9),
        (["alarm"], 1e-9),
        (["order", "confusion", "alarm"], 1e-9),
        (["alarm", "harm"], 0.01),
        (["groups"], 0.01),
        (["groups", "alarm", "harm"], 0.02),
        (["confusion", "groups"], 0.04),
    ],
)
@pytest.mark.parametrize(("longest", "allow_empty"), [(None, True), (2, False)])
def test_the_search_finds_the_cheapest_set(monkeypatch, parts, allowed, longest, allow_empty):
    probabilities = np.random.default_rng(0).dirichlet(np.full(6, 0.4), 300)
    people = [some_costs(seed, parts) for seed in range(6)]
    draws = Costs.stacked([as_arrays(each, CLASSES) for each in people])
    expected = probabilities @ np.array([table_of(each) for each in people])
    sizes = MASKS.sum(axis=1)
    expected[..., (sizes > (longest or 6)) | (sizes < (not allow_empty))] = np.inf

    def cost():
        masks = search.cheapest_sets(probabilities, draws, longest, allow_empty)
        return expected[(masks[:, :, None] == MASKS).all(axis=-1)].mean()

    assert cost() == pytest.approx(expected.min(axis=-1).mean())
    monkeypatch.setattr(search, "FEW_CLASSES", 0)
    assert cost() <= (1 + allowed) * expected.min(axis=-1).mean()


@pytest.mark.parametrize("seed", range(24))
def test_one_person_gets_the_same_sets_alone_as_among_others(seed):
    """Alone, short lists are found step by step. Among others, every row is sorted."""
    random = np.random.default_rng(seed)
    count = random.choice([9, 30, 300])
    sizes = np.arange(count + 1)
    handling = np.r_[0.4, 10 ** random.uniform(-3, -0.5) * sizes[:-1] ** random.uniform(0.2, 1.2)]
    grouping = Grouping(np.arange(count) % 4, *map(np.asarray, random.uniform(0, 0.4, 2)))
    costs = Costs(
        random.lognormal(size=count),
        handling,
        np.where(sizes == 1, 1, random.uniform(0.5, 1, count + 1)),
        random.exponential(0.02, count) if seed % 2 else None,
        grouping=grouping if seed % 3 else None,
    )
    # Rounded, as a forest's votes are, so that many classes tie.
    probabilities = random.multinomial(50, random.dirichlet(np.full(count, 3 / count), 400)) / 50
    rewards = probabilities * random.exponential(0.3, count) if seed % 4 == 0 else None
    terms = random.choice([None, 2, 8]), seed % 5 > 0, rewards

    alone = search.cheapest_sets(probabilities, costs, *terms)
    among_others = search.cheapest_sets(probabilities, Costs.stacked([costs, costs]), *terms)
    assert (alone == among_others[0]).all()


@pytest.mark.parametrize("classes", [4, 12])
def test_a_tie_goes_to_the_smaller_set_and_the_earlier_class(classes):
    row = np.zeros((1, classes))
    row[0, [1, 3]] = 0.5
    assert search.cheapest_sets(row, Costs.paper(1, classes)).nonzero()[1].tolist() == [1]
    free_lists = as_arrays(wire.Costs(), range(classes))
    assert search.cheapest_sets(row, free_lists).nonzero()[1].tolist() == [1, 3]


@pytest.mark.parametrize(
    ("costs", "field", "cause"),
    [
        ({"alarm": {"z": 1}}, "costs.alarm", "no class 'z'"),
        ({"confusion": {"a": {"z": 1}}}, "costs.confusion", "no class 'z'"),
        ({"confusion": {"a": {"a": 1}}}, "costs.confusion", "no confusion"),
        ({"within_group": 0.5}, "costs.groups", "Give groups"),
        ({"groups": {"x": ("a",), "y": ("a",)}}, "costs.groups", "'a' twice"),
        ({"act_on_gravest": True}, "costs.order", "Give order"),
        ({"order": ("a", "b")}, "costs.order", "leaves out 'c'"),
    ],
)
def test_bad_costs_name_the_field(costs, field, cause):
    with pytest.raises(InvalidInput, match=cause) as caught:
        as_arrays(wire.Costs(**costs), CLASSES)
    assert caught.value.field == field


@pytest.mark.parametrize(
    ("prevalence", "cause"),
    [({"a": 0.5}, "sum to 0.5"), ({"a": 2, "b": -1}, "from 0 to 1"), ({"f": 1}, "No row is")],
)
def test_bad_shares_name_the_field(prevalence, cause):
    with pytest.raises(InvalidInput, match=cause) as caught:
        shares(prevalence, CLASSES, np.array([1, 1, 1, 1, 1, 0]))
    assert caught.value.field == "prevalence"


@pytest.mark.parametrize("seed", range(8))
def test_theta_is_the_worth_of_the_mean_right_pair(seed):
    stated = some_costs(seed)
    stated.miss = {name: miss + 5 for name, miss in stated.miss.items()}
    pairs = [formula(stated, label, pair) for pair in combinations(CLASSES, 2) for label in pair]
    expected = max(3 - 4 * np.mean(pairs) / sorted(stated.miss.values())[2], 1)
    assert as_arrays(stated, CLASSES).theta.value == pytest.approx(expected)


def test_a_ledger_prices_many_outcomes_under_many_draws_in_little_memory():
    random = np.random.default_rng(0)
    masks, labels = random.random((40_000, 30)) < 0.15, random.integers(30, size=40_000)
    ledger = Ledger(labels, sets := Sets.from_mask(masks), np.ones((1, len(labels))))
    table = random.random((512, 30, 30), dtype="f") * ~np.eye(30, dtype=bool)
    draws = Costs(*(np.ones((512, width), "f") for width in (30, 31, 31)), confusion=table)
    tracemalloc.start()
    totals = ledger.totals(draws)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6  # Every member of every set at once would take 370 MB.
    assert totals[7, 0] == pytest.approx(draws[7].of_sets(labels, sets).sum(dtype=float), rel=1e-4)
