import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.effort.simulation import Effort, hedgemeter, simulate
from benchmarks.respondents import FLAWLESS
from hedgemeter.elicitation.data.dataset import Model
from hedgemeter.elicitation.decisions.decision import decide
from hedgemeter.elicitation.decisions.members import PaperPerson
from hedgemeter.elicitation.options import DEFAULTS
from hedgemeter.elicitation.paper.ranking import least_regret, nearly_best, overlap_of, ranking
from hedgemeter.elicitation.paper.utility import Interval
from tests.support.data import instances
from tests.support.materials import material, repeated

tenths = st.integers(0, 10).map(lambda n: n / 10)
any_models = st.lists(st.tuples(tenths, tenths), min_size=1, max_size=6).map(
    lambda lines: [Model(i, str(i), False, 1, 1, 0, 0, a, b / 3) for i, (a, b) in enumerate(lines)]
)
any_interval = st.tuples(tenths, tenths).map(
    lambda ends: Interval(*sorted(1 + 2 * e for e in ends))
)


def recommend(dataset, interval):
    return decide(dataset, [PaperPerson(interval)], DEFAULTS).recommendation


def regret(model, models, theta):
    return max(each.utility(theta) for each in models) - model.utility(theta)


@given(any_models, any_interval)
def test_the_ranking_is_the_upper_envelope(models, interval):
    ranges = ranking(models, interval)
    ends = [end for best in ranges for end in (best.beta, best.gamma)]
    assert (ends[0], ends[-1]) == interval
    assert ends[1:-1:2] == ends[2:-1:2]
    for best in ranges:
        model = models[int(best.model)]
        assert all(regret(model, models, theta) < 1e-8 for theta in (best.beta, best.gamma))
        beta, gamma = nearly_best(model, models, 0.01)
        assert beta <= best.beta <= best.gamma <= gamma
        assert max(regret(model, models, beta), regret(model, models, gamma)) < 0.01 + 1e-8


@given(any_models, any_interval)
def test_least_regret_equals_a_search(models, interval):
    def worst(model):
        return max(regret(model, models, theta) for theta in np.linspace(*interval, 21))

    winner, bound = least_regret(models, interval)
    assert bound == pytest.approx(worst(winner)) == min(map(worst, models))


@pytest.mark.parametrize(("scale", "too_close"), [(1, True), (100, False)])
def test_a_lead_within_sampling_noise_is_too_close_to_call(scale, too_close):
    rows = repeated((9 * scale, "x", "xy"), (3 * scale, "y", "xy"), (50, "x", "x"))
    dataset = material(rows).dataset
    found = recommend(dataset, Interval(2.4, 2.5))
    assert (found.model, found.max_regret) == ("cautious", 0)
    assert found.too_close_to_call == too_close


def test_a_wider_interval_does_not_read_as_more_certain():
    dataset = material(repeated((900, "x", "xy"), (300, "y", "xy"))).dataset
    narrow, wide = (
        recommend(dataset, interval) for interval in (Interval(2, 2.02), Interval(1.02, 3))
    )
    assert narrow.rivals[0].lead == pytest.approx(wide.rivals[0].lead)
    assert (narrow.too_close_to_call, narrow.settled) == (True, True)
    assert (wide.too_close_to_call, wide.settled) == (True, False)
    assert wide.max_regret > 0.2


def test_choosing_a_model_takes_few_questions_and_loses_little():
    rich = material(instances())
    models = rich.dataset.statistics.models
    exact, tolerant, measured = (
        simulate(hedgemeter, [rich], FLAWLESS, 40, goal=goal, mode=mode)
        for goal, mode in [
            ("choose_model", "exact"),
            ("choose_model", "tolerant"),
            ("measure", "tolerant"),
        ]
    )
    assert 0 < Effort.of(exact).questions <= 2.5
    assert Effort.of(tolerant).questions <= 0.75 * Effort.of(measured).questions
    for trial in exact + tolerant:
        assert trial.status == "decided"
        assert regret(least_regret(models, trial.interval)[0], models, trial.theta) <= 0.005


def overlap(*intervals):
    """The overlap, and whether each interval misses the majority's, as a group reports it."""
    group = overlap_of(intervals)
    return group, [bool(group.majority and not group.majority.meets(each)) for each in intervals]


def test_a_group_that_agrees():
    group, apart = overlap(Interval(1.5, 2), Interval(1.8, 2.2))
    assert (group.span, group.agreement, apart) == ((1.5, 2.2), (1.8, 2), [False, False])


def test_one_who_stands_apart():
    group, apart = overlap(Interval(1.5, 2), Interval(2.7, 3), Interval(1.8, 2.2))
    assert (group.agreement, group.majority, apart) == (None, (1.8, 2), [False, True, False])


def test_two_equal_camps_have_no_majority():
    group, apart = overlap(Interval(1, 1.2), Interval(2.7, 3))
    assert (group.majority, apart) == (None, [False, False])
