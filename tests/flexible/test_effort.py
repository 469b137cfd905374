"""A quick and seeded form of `benchmarks/effort`.

Its bounds allow for so few sessions, since another processor may round otherwise, and so take
other paths from the same seeds.
"""

import pytest

from benchmarks.effort.flexible_studies import (
    BASELINES,
    CHOOSE,
    KNOCK_OUT,
    OURS,
    compete,
    counted,
    overall,
)
from benchmarks.effort.simulation import Effort, hedgemeter, simulate
from benchmarks.people import CLICKERS, KINDS
from benchmarks.respondents import ERRING


def test_it_chooses_better_than_any_other_method_from_less_reading(triage, ordinary, routing):
    methods = {CHOOSE: OURS[CHOOSE], **BASELINES}
    outcomes = compete([triage, ordinary, routing], methods, KINDS, sessions=6)
    others = {name: overall(by_kind) for name, by_kind in outcomes.items()}
    ours = others.pop(CHOOSE)
    assert ours.excess <= 0.035
    assert ours.far_off <= 0.14
    assert ours.questions <= 12.5
    assert ours.unfolded <= 25
    assert ours.counted >= 0.93
    assert 2 * ours.excess <= min(other.excess for other in others.values())
    assert 4 * ours.rows <= others[KNOCK_OUT].rows


@pytest.mark.parametrize(
    ("name", "coverage", "questions"), [("Flawless", 0.85, 14), ("10% of answers flipped", 0.7, 23)]
)
def test_the_interval_holds_the_theta_of_the_papers_people(ordinary, name, coverage, questions):
    trials = simulate(hedgemeter, [ordinary.material], ERRING[name], 15, utility="flexible")
    effort = Effort.of(trials)
    assert effort.coverage >= coverage
    assert effort.questions <= questions


@pytest.mark.parametrize("name", CLICKERS)
def test_clickers_are_not_counted(ordinary, name):
    sessions, allowed = (15, 3) if "random" in name else (3, 0)
    assert counted([ordinary], OURS[CHOOSE], CLICKERS[name], sessions) * sessions <= allowed
