"""The parts of the inference, each against a plainer way to get the same numbers."""

from random import Random

import numpy as np
import pytest
from hedgemeter.elicitation.flexible.frame import Frame, interpolation
from hedgemeter.elicitation.flexible.prior.people import Prior

from benchmarks import people
from hedgemeter.elicitation.costs import Costs, StatedCosts
from hedgemeter.elicitation.flexible import posterior, replies
from hedgemeter.elicitation.paper.utility import EVERY_THETA, Interval
from hedgemeter.elicitation.questions import Cell, Evidence, Rows

RIGHT, WRONG, PAIR = Cell(1, True), Cell(1, False), Cell(2, True)


def setting(contest, costs=None, interval=EVERY_THETA):
    dataset = contest.material.dataset
    models = range(len(dataset.statistics.models))
    frame = Frame(dataset.classes, dataset.cells, models, StatedCosts.read(costs or {}), ())
    return frame, Prior(frame, interval)


def drawn(frame, prior, count=4000):
    cube = np.random.default_rng(0).random((prior.dimensions, count), dtype=np.float32)
    return cube, prior.costs(cube, frame.sizes)


@pytest.mark.parametrize("name", ["triage", "routing"])
def test_a_frame_scores_as_the_exact_counts_do(request, name):
    contest = request.getfixturevalue(name)
    dataset = contest.material.dataset
    # Forty known classes are more than a frame holds.
    known = dict.fromkeys(dataset.classes[2:42], 3.0)
    frame, prior = setting(contest, {"miss": known})
    _, draws = drawn(frame, prior, 20)
    miss = np.where(np.isnan(frame.stated_miss), draws.miss[frame.columns].T, frame.stated_miss)
    weights = interpolation(np.arange(len(dataset.classes) + 1), frame.sizes)
    whole = Costs(miss, (weights @ draws.handling).T, (weights @ draws.harm).T)
    assert pytest.approx(dataset.cells.mean_costs(whole), rel=1e-4) == frame.mean_costs(draws).T


@pytest.mark.parametrize("name", ["triage", "ordinary", "routing"])
def test_every_draw_is_a_persons_costs(request, name):
    frame, prior = setting(request.getfixturevalue(name))
    _, draws = drawn(frame, prior)
    for part in draws:
        assert part.dtype == np.float32
        assert np.isfinite(part).all()
        assert part.min() >= 0
    assert (np.diff(draws.handling[1:], axis=0) >= -1e-6).all()
    assert (draws.handling[1] == 0).all()
    assert (draws.harm[1] == 1).all()
    assert np.mean(np.isclose(prior.misses.ordinary(draws.miss), 1)) > 0.99


def test_the_prior_has_the_papers_people(ordinary):
    frame, prior = setting(ordinary)
    _, draws = drawn(frame, prior)
    papers = Costs.paper(3 - 4 * draws.handling[2], 6)
    alike = np.isclose(draws.handling.T, papers.handling, atol=1e-5).all(axis=1)
    alike &= np.isclose(draws.harm.T, papers.harm, atol=1e-5).all(axis=1)
    assert np.mean(alike & (draws.miss == 1).all(axis=0)) > 0.02


def test_known_parts_are_fixed_and_the_rest_is_open(routing):
    sizes = [{"size": 0, "handling": 0.5}, {"size": 9, "handling": 0.2, "harm": 0.25}]
    frame, prior = setting(routing, {"miss": {"c7": 20}, "sizes": sizes})
    _, draws = drawn(frame, prior)
    nine = frame.sizes.tolist().index(9)
    label = routing.material.dataset.classes.index("c7")
    assert (draws.miss[frame.columns[label]] == 20).all()
    assert draws.handling[nine] == pytest.approx(0.2)
    assert draws.harm[nine] == pytest.approx(0.25)
    assert (draws.handling[0] == 0.5).all()
    assert (np.diff(draws.handling[1:], axis=0) >= -1e-6).all()
    assert min(draws.handling[2].std(), draws.handling[-1].std(), draws.harm[0].std()) > 0.01


def test_a_starting_interval_bounds_the_price_of_a_pair(ordinary):
    _, draws = drawn(*setting(ordinary, interval=Interval(1.5, 2)))
    thetas = 3 - 4 * draws.handling[2]
    assert (thetas.min(), thetas.max()) == pytest.approx((1.5, 2), abs=0.01)


def test_the_sampler_agrees_with_weighing_many_draws_of_the_prior(triage):
    def trade(label, lists):
        return Rows(1, label, WRONG, RIGHT), Rows(lists, None, RIGHT, PAIR)

    evidence = [
        *(Evidence(trade(1, lists), choice) for lists, choice in [(2, "b"), (5, "a"), (3, "b")]),
        Evidence(trade(0, 12), "b"),
        Evidence((Rows(1, 1, WRONG, RIGHT), Rows(1, 2, RIGHT, WRONG)), "tie"),
    ]
    frame, prior = setting(triage)

    def features(draws):
        return np.array([draws.handling[2], draws.miss[0] > 3, draws.miss[1] == draws.miss[2]])

    cube, many = drawn(frame, prior, 200_000)
    weights = np.exp(posterior.Likelihood(frame, prior, evidence).log(cube))
    expected = np.average(features(many), axis=1, weights=weights)
    samples = [posterior.sample(frame, prior, evidence, np.random.default_rng(n)) for n in range(4)]
    found = features(prior.costs(np.hstack(samples), frame.sizes)).mean(axis=1)
    assert found == pytest.approx(expected, abs=0.04)
    assert expected[1] > 3 * features(many)[1].mean()


@pytest.mark.parametrize("ratio", [1, 1.1, 1.5])
def test_the_chance_of_a_reply_is_that_of_a_simulated_person(ratio):
    person, random = people.Person(lambda _, shown: shown), Random(0)
    choices = [person.choose([0], [1], [ratio], random) for _ in range(4000)]
    sharpness = 1 / (2 * replies.LOGISTIC_SCALE * person.misjudgement)
    # A slip is a guess, so only every other one goes to the wrong side.
    habits = replies.Habits(*np.array([[sharpness], [2 * person.slips], [0], [1]]))
    chances = replies.chances(replies.lead(np.array([[1.0]]), np.array([[ratio]])), habits).ravel()
    assert chances == pytest.approx([choices.count(r) / 4000 for r in replies.REPLIES], abs=0.06)
