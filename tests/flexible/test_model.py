"""The parts of the inference, each against a plainer way to get the same numbers."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from benchmarks import people
from benchmarks.effort.trials import load
from hedgemeter.elicitation.cheapest_sets import cheapest_sets, cost_table
from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.flexible import response
from hedgemeter.elicitation.flexible.loss import expected_costs
from hedgemeter.elicitation.flexible.outcomes import Repertoire
from hedgemeter.elicitation.flexible.packing import pack, unpack
from hedgemeter.elicitation.flexible.parameters import Trait
from hedgemeter.elicitation.flexible.posterior import Likelihood, PosteriorDraws
from hedgemeter.elicitation.flexible.prior import Prior
from hedgemeter.elicitation.flexible.tuning import TUNED
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.utility import Interval
from hedgemeter.elicitation.questions import RIGHT, Cell, Concerns, Evidence, Rows
from hedgemeter.schemas import costs as wire

EACH_CONTEST = pytest.mark.parametrize("number", range(3), ids=["order", "plain", "groups"])


def cube(prior, count=4000):
    return np.random.default_rng(0).random((prior.dimensions, count), dtype=np.float32)


def drawn(contest, count=4000, **options):
    options = Options(seed=0, **contest.facts, **options)
    prior = Prior(options, tuple(contest.classes), True, TUNED)
    return options, prior, prior.costs(cube(prior, count))


@EACH_CONTEST
def test_every_draw_is_a_persons_costs(paths, number):
    *_, draws = drawn(load(paths[number]))
    for part in (draws.miss, draws.handling, draws.harm, draws.alarms, draws[:50].confusions):
        assert np.isfinite(part).all()
        assert part.min() >= 0
    assert (np.diff(draws.handling[:, 1:]) >= -1e-6).all()
    assert (draws.handling[:, 1] == 0).all()
    assert (draws.harm[:, 1] == 1).all()


@EACH_CONTEST
def test_a_prior_on_some_classes_is_part_of_the_whole(paths, number):
    contest = load(paths[number])
    options, whole, draws = drawn(contest, 200, concerns=Concerns(("c1",), ("c2",)))
    part = Prior(options, tuple(contest.classes), True, TUNED, {1, 2}, longest=2)
    known = len(Trait) + part.labels
    axes = [*range(len(Trait)), *known, *(known + len(contest.classes))]
    some = part.costs(cube(whole, 200)[axes])
    assert some.miss == pytest.approx(draws.miss[:, part.labels])
    assert some.alarm == pytest.approx(draws.alarm[:, part.labels])
    assert some.handling == pytest.approx(draws.handling[:, :3])


def test_the_prior_has_the_papers_people(paths):
    *_, draws = drawn(load(paths[1]))
    papers = Costs.paper(3 - 4 * draws.handling[:, 2], 6)
    alike = np.isclose(draws.handling, papers.handling, atol=1e-5).all(axis=1)
    alike &= np.isclose(draws.harm, papers.harm, atol=1e-5).all(axis=1)
    assert np.mean(alike & (draws.miss == 1).all(axis=1) & ~draws.alarm.any(axis=1)) > 0.01


def test_known_parts_are_fixed_and_the_rest_is_open(paths):
    sizes = [wire.SizeCost(0, 0.5), wire.SizeCost(9, 0.2, 0.25)]
    known = wire.Costs(miss={"c7": 20}, sizes=sizes, alarm={"c3": 2}, within_group=0.3)
    known.confusion = {"c1": {"c2": 7}}
    *_, draws = drawn(load(paths[2]), 500, costs=known)
    fixed = [draws.miss[:, 7], draws.alarm[:, 3], draws.confusion[:, 1, 2], draws.harm[:, 9]]
    fixed += [draws.handling[:, 0], draws.handling[:, 9], draws.grouping.within_group]
    assert np.allclose(np.transpose(fixed), [20, 2, 7, 0.25, 0.5, 0.2, 0.3])
    assert min(each.std() for each in (draws.handling[:, 2], draws.grouping.further_group)) > 0.01


def test_a_starting_interval_bounds_the_price_of_a_pair(paths):
    *_, draws = drawn(load(paths[1]), interval=Interval(1.5, 2))
    thetas = 3 - 4 * draws.handling[:, 2]
    assert (thetas[thetas < 3].min(), thetas[thetas < 3].max()) == pytest.approx((1.5, 2), abs=0.01)


def test_a_tick_is_evidence_and_not_a_fact(paths):
    *_, draws = drawn(load(paths[1]), concerns=Concerns(("c1",), ()))
    grave = (draws.miss > 1.5).mean(axis=0)
    assert 0.6 < grave[1] < 0.95
    assert 0 < grave[2] < 0.15


@EACH_CONTEST
def test_packed_draws_cost_the_same_under_any_order_of_classes(paths, number):
    contest = load(paths[number])
    options, prior, draws = drawn(contest, 20)
    packed = pack(draws, np.arange(len(contest.classes)), prior.sizes, contest.classes)
    masks = np.random.default_rng(0).random((40, len(contest.classes))) < 0.3
    turned = cost_table(unpack(packed, options, contest.classes[::-1]), masks[:, ::-1])
    assert np.allclose(turned[:, ::-1], cost_table(draws, masks), rtol=1e-4, atol=1e-5)


@EACH_CONTEST
def test_a_rules_expected_cost_follows_the_formula(paths, number):
    contest = load(paths[number])
    _, prior, draws = drawn(contest, 30)
    probabilities = contest.probabilities[:40].astype(np.float32)
    masks = cheapest_sets(probabilities, draws[:5])
    plainly = [np.einsum("nk,dkn->d", probabilities, cost_table(draws, each)) for each in masks]
    assert (
        pytest.approx(np.array(plainly), rel=1e-3)
        == expected_costs(probabilities, masks, draws, prior.sizes).T
    )


def test_the_sampler_agrees_with_weighing_many_draws_of_the_prior(paths):
    def trade(label, lists):
        return Rows(1, label, Cell(1, False, (5,)), RIGHT), Rows(
            lists, 3, RIGHT, Cell(2, True, (4,))
        )

    evidence = [
        *(Evidence(trade(1, lists), choice) for lists, choice in [(2, "b"), (5, "a"), (3, "b")]),
        Evidence(trade(0, 12), "b"),
    ]
    options, dataset = Options(seed=0), load(paths[1]).with_menu.dataset
    setting = options, dataset, Repertoire(options, dataset), evidence

    def features(draws):
        return np.array([draws.handling[:, 2], draws.miss[:, 0] > 3, draws.alarm[:, 4] > 0])

    likelihood = Likelihood(*setting, True, TUNED)
    many = cube(likelihood.prior, 200_000)
    of_prior = features(likelihood.prior.costs(many))
    expected = np.average(of_prior, axis=1, weights=np.exp(likelihood.log(many)))
    runs = [
        features(PosteriorDraws(*setting, TUNED, np.random.default_rng(n)).costs).mean(axis=1)
        for n in range(16)
    ]
    errors = np.std(runs, axis=0, ddof=1) / 4
    assert (np.abs(np.mean(runs, axis=0) - expected) < 4.5 * errors + 0.005).all()
    assert expected[1] > 2 * of_prior[1].mean()


@pytest.mark.parametrize("ratio", [1, 1.2, 2])
@pytest.mark.parametrize("bias", [{}, {"numbness": 0.8}, {"counting": 0.3}, {"hesitation": 1.5}])
def test_the_chance_of_a_reply_is_that_of_a_simulated_person(ratio, bias):
    costs = {"x": 0, "y": 1.001, "xy": ratio / 4}
    person = replace(people.Person(lambda _, shown: costs[shown], slips=0), **bias)
    random, sides = Random(0), (["y", *"xxxx"], ["x", *["xy"] * 4])
    replies = [response.REPLY[person.choose("x" * 5, *sides, random)] for _ in range(4000)]
    habits = 0.15, 0, np.log(person.hesitation), 1, person.counting, person.numbness, 0
    totals = response.SideTotals(*np.reshape([[1.001, ratio], [1, 4], [0, 4]], (3, 2, 1, 1)))
    chances = response.chances(totals, response.Habits(*np.array(habits)[:, None])).ravel()
    # Three standard errors, and the gap between a logistic curve and a normal one.
    assert chances == pytest.approx(np.bincount(replies, minlength=3) / 4000, abs=0.024 + 0.023)
