from collections import Counter
from itertools import pairwise
from random import Random

import pytest
from hedgemeter.elicitation.flexible.trust import Trust

from benchmarks.people import KINDS, Clicker, Person
from benchmarks.respondents import utility
from hedgemeter.elicitation.questions import Batch, Cell, Gap, Rows, mirrored
from tests.flexible.support import begun, finished, shown

RIGHT, WRONG, PAIR, EMPTY = Cell(1, True), Cell(1, False), Cell(2, True), Cell(0, False)


@pytest.fixture(scope="module")
def sessions(triage, ordinary, routing):
    """With every sort of reply, and limits on the rows."""
    cases = [
        (triage, "Clinician", {"goal": "choose_model"}),
        (ordinary, "Graded", {"max_batch_size": 6}),
        (routing, "Agent", {"goal": "choose_model"}),
        (ordinary, None, {"max_batch_size": 2}),
    ]
    found = []
    for contest, kind, options in cases:
        person = Clicker(("a", "b", "tie", "skip"))
        if kind:
            person = Person(KINDS[kind](contest.field, Random(0)))
        found.append((contest.material, finished(contest.material, person, **options)))
    return found


def test_a_trade_counts_the_rows_that_are_shown(sessions):
    for material, session in sessions:
        for batch, _ in session.answers:
            counts = Counter()
            for label, *sides in zip(*shown(material, batch), strict=True):
                a, b = (Cell(len(side), label in side) for side in sides)
                counts[
                    None if a.held and b.held else material.dataset.classes.index(label), a, b
                ] += 1
            assert {Rows(cases, *kind) for kind, cases in counts.items()} == set(batch.trade)
            assert len(set(batch.examples)) == len(batch.examples)
            assert len(batch.examples) <= session.started.options.max_batch_size


def test_no_question_cancels_out_or_comes_twice_running(sessions):
    for _, session in sessions:
        trades = [batch.trade for batch, _ in session.answers]
        assert all(set(trade) != set(mirrored(trade)) for trade in trades)
        for last, trade in pairwise(trades):
            assert set(last) not in (set(trade), set(mirrored(trade)))


def test_the_papers_person_is_torn_at_the_threshold(sessions):
    thresholds = 0
    for material, session in sessions:
        for batch, _ in session.answers:
            if theta := batch.gap.threshold:
                labels, *sides = shown(material, batch)
                a, b = (
                    sum(
                        utility(len(s) * (y in s), theta) for y, s in zip(labels, side, strict=True)
                    )
                    for side in sides
                )
                assert a == pytest.approx(b, abs=1e-3)
                thresholds += 1
    assert thresholds > 10


def test_progress_never_goes_back(sessions):
    for _, session in sessions:
        progress = [event.state.progress for event in session.events]
        assert progress == sorted(progress)
        assert (progress[0], progress[-1]) == (0, 1)


@pytest.mark.parametrize("name", ["triage", "ordinary", "routing"])
def test_the_first_question_is_a_plain_trade(request, name):
    material = request.getfixturevalue(name).material
    for seed in range(5):
        batch = begun(material, seed=seed).state.question.batch
        cells = {cell for rows in batch.trade for cell in (rows.a, rows.b)}
        assert len(batch.trade) == 2
        assert len(batch.examples) <= 8
        assert all(cell == WRONG or (cell.held and cell.size <= 5) for cell in cells)


def test_only_named_models_are_shown(routing):
    names = ("top_3", "top_5", "top_8")
    person = Person(KINDS["Agent"](routing.field, Random(1)))
    session = finished(routing.material, person, models=names)
    models = routing.material.dataset.statistics.models
    assert session.answers
    assert {models[n].name for batch, _ in session.answers for n in batch.models} <= set(names)


@pytest.mark.parametrize(
    ("trade", "is_check"),
    [
        ([Rows(1, 0, RIGHT, WRONG)], True),
        ([Rows(2, None, PAIR, RIGHT), Rows(1, 0, EMPTY, RIGHT)], True),
        ([Rows(1, 0, PAIR, Cell(2, False))], True),
        ([Rows(1, 0, PAIR, WRONG)], False),
        ([Rows(1, 0, EMPTY, WRONG)], False),
        ([Rows(1, 0, RIGHT, WRONG), Rows(1, 1, WRONG, RIGHT)], False),
    ],
)
def test_a_check_has_a_side_that_is_better_for_everybody(trade, is_check):
    batch = Batch(Gap.of_trade(trade), trade=tuple(trade))
    assert batch.is_check == batch.mirrored().is_check == is_check


def test_to_one_who_keeps_to_a_side_the_other_looks_better():
    batch = Batch(Gap(1, 0, 1), trade=(Rows(1, 0, RIGHT, WRONG),), forecast=(0.95, 0.04, 0.01))
    trust = Trust([(batch, "a")] * 8, returning=False)
    assert not trust.trusted
    assert {trust.placed(batch, Random(seed)) for seed in range(8)} == {batch.mirrored()}
    assert Trust([(batch, "a"), (batch.mirrored(), "b")] * 4, returning=False).trusted
