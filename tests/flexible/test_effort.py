"""A quick and seeded form of `benchmarks/effort`.

Each test fails if its few sessions refute a published target. So its bound follows from their
number: see `most_failures` and `least_mean`.
"""

from random import Random

import numpy as np
import pytest

from benchmarks.effort.contest import best_sets
from benchmarks.effort.flexible_studies import measure
from benchmarks.effort.trials import counts_clicker, run, trials
from benchmarks.people import CLICKERS, KINDS, Field, one_grave_class
from benchmarks.respondents import ERRING
from tests.flexible.support import calibrated, least_mean, most_failures


@pytest.fixture(scope="module")
def careful(paths):
    return list(map(run, trials(paths, 3, baselines=True)))


@pytest.fixture(scope="module")
def biased(paths):
    return list(map(run, trials(paths, 1, biased=True)))


def test_the_rule_is_near_the_informed_one_and_beats_every_other_way(careful, biased):
    assert least_mean([each.excess for each in careful]) <= 0.03
    assert least_mean([each.excess for each in biased]) <= 0.07
    assert least_mean([each.questions for each in careful]) <= 15
    assert sum(each.excess > 0.1 for each in careful) <= most_failures(len(careful), 0.08)
    for other in careful[0].others:
        assert np.mean([each.others[other] - each.excess for each in careful]) > 0


def test_what_is_stated_is_honest(careful, biased):
    for results, rate in ((careful, 0.05), (biased, 0.15)):
        settled = [each.excess > 0.1 for each in results if each.settled]
        assert sum(settled) <= most_failures(len(settled), rate)
        assert sum(not each.counted for each in results) <= most_failures(len(results), 0.05)
    assert least_mean([each.excess - 1.5 * each.stated for each in careful]) <= 0
    assert least_mean([each.stated - 1.5 * each.excess for each in careful]) <= 0
    assert sum(not each.settled for each in careful) <= most_failures(len(careful), 0.35)


def test_the_result_holds_the_true_rates_and_names_grave_classes(careful):
    # One of each person's, as a person's rates err together.
    for part, rate in (("rates", 0.12), ("named", 0.05)):
        firsts = [getattr(each, part)[0] for each in careful if getattr(each, part)]
        assert firsts.count(False) <= most_failures(len(firsts), rate)


def test_every_question_has_one_drawback_a_side(careful):
    assert all(each.simple == each.questions - 1 for each in careful)


def test_it_chooses_well_from_a_menu(paths):
    results = list(map(run, trials(paths, 1, tailored=False)))
    assert least_mean([each.excess for each in results]) <= 0.02
    assert least_mean([each.questions for each in results]) <= 12


def test_one_grave_class_among_many_is_found_or_else_nothing_is_settled(paths):
    for opening in (True, False):
        found = list(map(run, trials(paths[2:], 5, {"Grave": one_grave_class}, opening=opening)))
        lost = [each.excess > 0.1 and (opening or each.settled) for each in found]
        assert sum(lost) <= most_failures(5, 0.05 if opening else 0.15)


@pytest.mark.parametrize(("name", "rate"), [("Flawless", 0.03), ("Wobble 0.25, 10% flipped", 0.1)])
def test_the_interval_holds_the_theta_of_the_papers_people(paths, name, rate):
    holds, questions, _ = zip(
        *(measure(paths, ERRING[name], 10, n) for n in range(10)), strict=True
    )
    assert holds.count(False) <= most_failures(10, rate)
    assert name != "Flawless" or least_mean(questions) <= 13


@pytest.mark.parametrize("name", CLICKERS)
def test_clickers_are_not_counted(paths, name):
    sessions, rate = (8, 0.05) if "random" in name else (1, 0)
    counted = sum(
        counts_clicker(paths, CLICKERS[name], "choose_model", 2 * n) for n in range(sessions)
    )
    assert counted <= most_failures(sessions, rate)


@pytest.mark.parametrize("kind", KINDS)
def test_the_yardstick_finds_sets_within_half_a_percent_of_the_cheapest(monkeypatch, kind):
    classes, (probabilities, _) = list("abcdefghi"), calibrated(9, 2.5, 300)
    values = KINDS[kind](Field(classes, "a", {"x": "abc", "y": "def", "z": "ghi"}), Random(0))

    def cost():
        return (values.table(best_sets(values, probabilities)) * probabilities).sum()

    least = cost()
    monkeypatch.setattr("benchmarks.effort.contest.EXHAUSTIVE_CLASSES", 0)
    assert cost() <= 1.005 * least
