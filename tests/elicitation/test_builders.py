from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.effort.simulation import Effort, Trial, hedgemeter, simulate
from benchmarks.respondents import FLAWLESS, utility
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.builders import BUILDERS
from hedgemeter.elicitation.paper.utility import Interval
from hedgemeter.elicitation.planning import plan
from hedgemeter.elicitation.questions import Answer, Tally, situation
from tests.support.materials import material, repeated

MODES = ("exact", "tolerant")
any_options = st.builds(
    Options,
    seed=st.integers(0, 1000),
    mode=st.sampled_from(MODES),
    builder=st.sampled_from(list(BUILDERS)),
    goal=st.sampled_from(["measure", "choose_model"]),
    max_batch_size=st.sampled_from([3, 8, 20]),
    tolerance=st.sampled_from([0.05, 0.3]),
)
any_choices = st.lists(st.sampled_from(["a", "b", "a", "b", "tie", "skip"]), max_size=10)


def batches(options, dataset, choices):
    answers = []
    for choice in choices:
        if question := plan(options, dataset, answers).question:
            answers.append(Answer(question.batch, choice))
    return [answer.batch for answer in answers]


@given(options=any_options, choices=any_choices)
def test_a_threshold_is_that_of_what_is_shown(rich, options, choices):
    for batch in batches(options, rich.dataset, choices):
        a, b = ([size * right for size, right in side] for side in rich.sides(batch))
        if (threshold := batch.gap.threshold) is None:
            assert FLAWLESS.choose(a, b, 1, Random()) == batch.gap.cautious_side
            continue
        assert FLAWLESS.choose(a, b, threshold, Random()) == "tie"
        assert FLAWLESS.choose(a, b, 3, Random()) == batch.gap.cautious_side
        if batch.examples:
            leads = [utility(x, 2) - utility(y, 2) for x, y in zip(a, b, strict=True)]
            assert min(leads) < 0 < max(leads), "each side wins somewhere"
            assert all(leads), "no row is reading for nothing"
            assert len(set(batch.examples)) == len(leads) <= options.max_batch_size


@given(options=any_options, choices=any_choices)
def test_the_same_seed_and_answers_give_the_same_batches(rich, options, choices):
    assert batches(options, rich.dataset, choices) == batches(options, rich.dataset, choices)


def test_sides_and_examples_vary_with_the_seed(rich):
    firsts = [plan(Options(seed=seed), rich.dataset, []).question.batch for seed in range(60)]
    assert 15 < sum(batch.gap.cautious_side == "a" for batch in firsts) < 45
    assert len({batch.examples for batch in firsts}) > 50


@pytest.mark.parametrize("builder", BUILDERS)
@pytest.mark.parametrize("mode", MODES)
def test_every_builder_finds_a_flawless_respondent(rich, builder, mode):
    effort = Effort.of(simulate(hedgemeter, [rich], FLAWLESS, 30, mode=mode, builder=builder))
    assert effort.coverage == effort.converged == 1


def test_compact_needs_far_fewer_rows_than_greedy(rich):
    def rows(**options):
        trials = simulate(hedgemeter, [rich], FLAWLESS, 40, mode="exact", tolerance=0.1, **options)
        return Effort.of(trials).rows

    assert 3 * rows() < rows(builder="greedy", closeness=0.05, max_batch_size=500)


def test_greedy_cuts_near_the_midpoint(rich):
    interval = Interval(1.4, 2.2)
    options = Options(seed=0, mode="exact", builder="greedy", closeness=0.02, interval=interval)
    threshold = plan(options, rich.dataset, []).question.batch.gap.threshold
    assert threshold == pytest.approx(interval.midpoint, abs=0.02 * interval.width)


@pytest.mark.parametrize("builder", ["compact", "greedy"])
@pytest.mark.parametrize("theta", [1.01, 2.01, 2.99])
def test_two_classes_run_out_of_cuts_and_say_so(binary, builder, theta):
    trial = Trial(binary, theta, Random(0))
    hedgemeter(trial, FLAWLESS, mode="exact", builder=builder, tolerance=0.001)
    assert trial.status == "exhausted"
    assert trial.holds


@pytest.mark.parametrize("theta", [1.45, 1.6, 1.95, 2.25])
def test_scarce_examples_are_mixed_into_longer_batches(theta):
    scarce = material(repeated((10, "y", "xy"), (14, "x", ""), (7, "x", "xy")))
    trial = Trial(scarce, theta, Random(0))
    hedgemeter(trial, FLAWLESS, mode="exact", tolerance=0.1)
    assert trial.status == "converged"
    assert trial.holds


def test_unseen_examples_come_first(rich):
    shown = [n for batch in batches(Options(seed=1), rich.dataset, "abab") for n in batch.examples]
    assert len(shown) == len(set(shown))


def situations_shown(rows):
    kept = material(rows)
    batch = plan(Options(seed=0, mode="exact"), kept.dataset, []).question.batch
    examples = [kept.examples[number] for number in batch.examples]
    return {situation(each.label, *each.sets) for each in examples}


def test_unclear_examples_are_a_last_resort():
    unclear = [(9, "xy", "xzw"), (9, "y", "xz"), (9, "xy", "z")]
    assert "right_not_nested" not in situations_shown(repeated(*unclear, (9, "x", "xy")))
    assert "right_not_nested" in situations_shown(repeated((20, "xy", "xzw"), (9, "y", "xzw")))


def test_the_first_scenario_is_the_papers():
    options = Options(seed=0, mode="exact", builder="scenario", accuracy=0.8)
    batch = plan(options, None, []).question.batch
    assert batch.gap.threshold == 2
    assert set(batch.scenario) == {
        (Tally(1, True, 16), Tally(1, False, 4)),
        (Tally(1, True, 13), Tally(2, True, 4), Tally(1, False, 3)),
    }


@given(accuracy=st.integers(5, 100), choices=st.lists(st.sampled_from("ab"), max_size=5))
def test_scenarios_stay_near_the_accuracy(accuracy, choices):
    options = Options(seed=0, mode="exact", builder="scenario", accuracy=accuracy / 100)
    for batch in batches(options, None, choices):
        precise, cautious = sorted(batch.scenario, key=lambda side: max(t.size for t in side))
        total = sum(tally.cases for tally in precise)
        assert total == sum(tally.cases for tally in cautious)
        right = sum(tally.cases for tally in precise if tally.correct)
        assert right / total == pytest.approx(accuracy / 100, abs=0.051)
