"""The modes, with a quick and seeded form of `benchmarks/effort`."""

from random import Random

import numpy as np
import pytest

from benchmarks.effort.simulation import Effort, Trial, hedgemeter, simulate
from benchmarks.respondents import ERRING, FLAWLESS, RANDOM_CLICKER
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper import information, noise
from hedgemeter.elicitation.paper.utility import EVERY_THETA, Interval
from hedgemeter.elicitation.planning import plan
from hedgemeter.elicitation.questions import Answer

# For each respondent: sessions to run, the share that holds θ, questions, the share that converges.
TARGETS = [
    (150, 0.99, 11, 0.85),
    (150, 0.93, 16, 0.85),
    (150, 0.93, 19, 0.85),
    (150, 0.93, 19, 0.85),
    (150, 0.93, 16, 0.85),
    (150, 0.93, 16, 0.85),
    (300, 0.85, 26, 0.4),
]


@pytest.mark.parametrize(("name", "target"), list(zip(ERRING, TARGETS, strict=True)))
def test_the_default_holds_theta_when_people_err(rich, name, target):
    sessions, coverage, questions, converged = target
    effort = Effort.of(simulate(hedgemeter, [rich], ERRING[name], sessions))
    assert effort.coverage >= coverage
    assert effort.questions <= questions
    assert effort.converged >= converged


class Presses:
    def __init__(self, *buttons):
        self._buttons = buttons

    def choose(self, a, b, theta, random):
        return random.choice(self._buttons)


@pytest.mark.parametrize(
    "clicker", [RANDOM_CLICKER, Presses("a"), Presses("tie"), Presses("a", "b", "tie")]
)
def test_random_clicking_is_found_out(rich, clicker):
    statuses = [trial.status for trial in simulate(hedgemeter, [rich], clicker, 150)]
    assert statuses.count("converged") <= 15
    assert statuses.count("inconsistent") > 75


class ErrsFirst:
    erred = False

    def choose(self, a, b, theta, random):
        sides, self.erred = ((a, b) if self.erred else (b, a)), True
        return FLAWLESS.choose(*sides, theta, random)


@pytest.mark.parametrize(("mode", "recovers"), [("tolerant", True), ("exact", False)])
def test_only_the_tolerant_mode_outvotes_a_mistake(rich, mode, recovers):
    trial = Trial(rich, 1.3, Random(0))
    hedgemeter(trial, ErrsFirst(), mode=mode)
    assert trial.holds == recovers


def after(options, dataset, choice):
    batch = plan(options, dataset, []).question.batch
    return batch, plan(options, dataset, [Answer(batch, choice)])


def test_a_tie_pins_theta_in_exact_mode(rich):
    batch, state = after(Options(seed=0, mode="exact"), rich.dataset, "tie")
    assert state.interval == (batch.gap.threshold, batch.gap.threshold)
    assert state.status == "converged"


def test_a_tie_is_evidence_in_tolerant_mode(rich):
    batch, state = after(Options(seed=0), rich.dataset, "tie")
    assert state.estimate == pytest.approx(batch.gap.threshold, abs=0.05)
    assert 0.3 < state.interval.width < 2


@pytest.mark.parametrize("mode", ["exact", "tolerant"])
@pytest.mark.parametrize("builder", ["compact", "greedy", "scenario"])
def test_a_skip_says_nothing_and_brings_another_question(rich, mode, builder):
    batch, state = after(Options(seed=0, mode=mode, builder=builder), rich.dataset, "skip")
    assert state.interval == EVERY_THETA
    assert state.question.batch not in (batch, batch.mirrored())


@pytest.mark.parametrize("mode", ["exact", "tolerant"])
@pytest.mark.parametrize("theta", [1.0, 1.9, 3.0])
def test_the_interval_stays_within_its_start(rich, mode, theta):
    trial = Trial(rich, theta, Random(0))
    hedgemeter(trial, FLAWLESS, mode=mode, interval=Interval(1.505, 2.333))
    assert 1.505 <= trial.interval.beta <= trial.interval.gamma <= 2.333
    assert trial.holds == (theta == 1.9)


@pytest.mark.parametrize("respondent", [RANDOM_CLICKER, FLAWLESS, Presses("skip")])
def test_the_longest_session_keeps_its_arithmetic_sound(rich, respondent):
    trial = Trial(rich, 2.02, Random(0))
    hedgemeter(trial, respondent, tolerance=1e-6, max_questions=200)
    assert trial.status in ("inconsistent", "exhausted", "out_of_questions")
    assert 1 <= trial.interval.beta < trial.interval.gamma <= 3


def test_information_equals_its_definition():
    joint = np.random.default_rng(0).dirichlet(np.ones(information.BINS * len(noise.PRIOR)))
    joint = (
        joint.reshape(information.BINS, -1).repeat(information.MERGED, axis=0) / information.MERGED
    )
    grade, edge, border = 2, 20, 2.2
    first = noise.CELLS - edge * information.MERGED
    chances = (noise.REPLIES[grade, :, first : first + noise.CELLS] * joint).sum(axis=2)
    low = border > noise.THETAS
    table = np.array([chances[:, low].sum(axis=1), chances[:, ~low].sum(axis=1)])
    expected = (table * np.log(table / np.outer(table.sum(axis=1), table.sum(axis=0)))).sum()
    found = information.by_edge(joint.astype(np.float32), np.array([border]))
    assert found[grade, edge] == pytest.approx(expected, rel=1e-3)
