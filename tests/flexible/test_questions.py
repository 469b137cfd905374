from random import Random

import pytest

from benchmarks.effort.trials import load
from benchmarks.people import KINDS, Clicker, Person
from benchmarks.respondents import utility
from hedgemeter.elicitation.flexible.stopping import Trust
from hedgemeter.elicitation.flexible.tuning import TUNED
from hedgemeter.elicitation.questions import RIGHT, Batch, Cell, Gap, Rows, mirrored
from tests.flexible.support import finished, shown
from tests.support.materials import material, repeated


@pytest.fixture(scope="module")
def sessions(paths):
    """With every sort of reply, and limits on the rows and the sets."""
    triage, ordinary, routing = map(load, paths)
    cases = [
        (triage, "Triage", {"goal": "choose_model"}),
        (ordinary, "Graded", {"max_batch_size": 6, "max_set_size": 2, "allow_empty": False}),
        (routing, "Taxonomy", {"goal": "choose_model"}),
        (ordinary, None, {"max_batch_size": 2}),
    ]
    any_button = Clicker(("a", "b", "tie", "skip"))
    few_rows = material(repeated((9, "x", "xy"), (3, "y", "xy")))
    found = [(few_rows, finished(few_rows, any_button))]
    for contest, kind, options in cases:
        person = Person(KINDS[kind](contest.field, Random(0))) if kind else any_button
        kept = contest.with_probabilities
        found.append((kept, finished(kept, person, max_questions=15, **contest.facts, **options)))
    return found


def test_each_side_has_one_outcome_on_distinct_real_cases(sessions):
    for kept, session in sessions:
        options = session.options
        for batch, _ in session.answers:
            labels, *sides = shown(kept, batch)
            faults = [
                [(y, set(each)) for y, each in zip(labels, side, strict=True) if each != [y]]
                for side in sides
            ]
            assert sum(map(len, faults)) == len(set(batch.examples)) <= options.max_batch_size
            for side in faults:
                assert len({(y in each or y, frozenset(each - {y})) for y, each in side}) == 1
                assert len(side[0][1]) <= (options.max_set_size or 20)
                assert side[0][1] or options.allow_empty
            assert all(len(each) == len(set(each)) for side in sides for each in side)


def test_no_question_cancels_out_or_comes_twice(sessions):
    for _, session in sessions:
        trades = [batch.trade for batch, _ in session.answers]
        either_way = {frozenset(each) for trade in trades for each in (trade, mirrored(trade))}
        assert len(either_way) == 2 * len(trades)


def test_the_papers_person_is_torn_at_the_threshold(sessions):
    thresholds = 0
    for kept, session in sessions:
        for batch, _ in session.answers:
            if theta := batch.gap.threshold:
                labels, *sides = shown(kept, batch)
                a, b = (
                    sum(
                        utility(len(s) * (y in s), theta) for y, s in zip(labels, side, strict=True)
                    )
                    for side in sides
                )
                assert a == pytest.approx(b, abs=1e-3)
                thresholds += 1
    assert thresholds > 5


def test_progress_never_goes_back(sessions):
    for _, session in sessions:
        progress = [event.state.progress for event in session.events]
        assert progress == sorted(progress)
        assert (progress[0], progress[-1]) == (0, 1)


def test_to_one_who_keeps_to_a_side_the_other_looks_better():
    trade = (Rows(1, 0, RIGHT, Cell(1, False, (1,))),)
    batch = Batch(Gap(1, 0, 1), trade=trade, forecast=(0.95, 0.04, 0.01))
    trust = Trust([(batch, "a")] * 8, False, TUNED)
    assert not trust.trusted
    assert {trust.placed(batch, Random(seed)) for seed in range(8)} == {batch.mirrored()}
    assert Trust([(batch, "a"), (batch.mirrored(), "b")] * 4, False, TUNED).trusted
