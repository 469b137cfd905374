"""What is kept of a test set for costs other than the paper's."""

from statistics import stdev

import numpy as np
import pytest
from hypothesis import given

from hedgemeter.elicitation.costs import Costs, StatedCosts
from hedgemeter.elicitation.data import patterns, sampling
from hedgemeter.elicitation.data.examples import LONGEST_SHOWN
from hedgemeter.elicitation.data.outputs import Outcomes
from hedgemeter.elicitation.data.strata import SIZE_QUOTA
from hedgemeter.elicitation.data.summary import tabulate
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.planning import plan
from hedgemeter.elicitation.questions import Answer
from hedgemeter.errors import TooLarge
from tests.decisions.support import any_costs, any_rows, mean_cost, row, row_costs
from tests.support.data import instances
from tests.support.materials import material


@given(any_rows, any_costs)
def test_costs_and_their_errors_equal_a_plain_loop(rows, document):
    dataset = material(rows).dataset
    names = [model.name for model in dataset.statistics.models]
    costs = StatedCosts.read(document).over(dataset.classes)
    expected = [mean_cost(document, rows, name) for name in names]
    assert dataset.cells.mean_costs(costs) == pytest.approx(expected)
    draws = Costs.stacked([Costs.paper(2, len(dataset.classes)), costs])
    assert dataset.cells.mean_costs(draws, [1])[1] == pytest.approx(expected[1:])
    gaps = np.subtract(*(row_costs(document, rows, name) for name in names))
    error = stdev(gaps.tolist()) / len(rows) ** 0.5
    assert dataset.standard_errors(costs, 0, [0, 1]) == pytest.approx([0, error], abs=1e-7)


def test_a_sample_of_patterns_gives_errors_within_a_few_percent_for_a_rare_costly_class():
    random, shape = np.random.default_rng(0), (12, 150_000)
    labels = random.choice(20, shape[1], p=[0.001, *[0.999 / 19] * 19]).astype(np.int16)
    outcomes = Outcomes(labels, random.integers(1, 4, shape, np.int16), random.random(shape) < 0.9)
    dataset = tabulate(list("abcdefghijkl"), [str(label) for label in range(20)], outcomes)
    assert len(dataset.patterns.weights) == patterns.MOST_PATTERNS
    for miss in (1, 100):
        document = {"miss": {"0": miss}, "sizes": [{"size": 3, "handling": 0.4}]}
        costs = StatedCosts.read(document).over(dataset.classes)
        each = costs.of(labels, outcomes.sizes, outcomes.held)
        exact = (each[1:] - each[0]).std(axis=1, ddof=1) / shape[1] ** 0.5
        assert dataset.cells.mean_costs(costs) == pytest.approx(each.mean(axis=1))
        found = dataset.standard_errors(costs, 0, range(1, 12))
        assert found == pytest.approx(exact, rel=0.1)


@given(any_rows)
def test_examples_are_their_rows_with_sets_in_the_uploaded_order(rows):
    kept = material(rows)
    dataset, outcomes = kept.dataset, kept.dataset.outcomes
    for number, example in enumerate(kept.examples):
        given = rows[int(example.id) - 1]
        assert dataset.classes[example.label] == given["label"]
        assert outcomes.labels[number] == example.label
        for model in dataset.statistics.models:
            predicted = given["predictions"][model.name]
            assert [dataset.classes[each] for each in example.sets[model.index]] == predicted
            assert outcomes.sizes[model.index, number] == len(predicted)
            assert outcomes.held[model.index, number] == (given["label"] in predicted)


def test_derived_sets_go_by_probability():
    rows = instances(probabilities=True)
    kept = material(rows)
    for example in kept.examples:
        chances = rows[int(example.id.removeprefix("row-"))]["probabilities"]
        shown = [chances[kept.dataset.classes[each]] for each in example.sets[-1]]
        assert shown == sorted(chances.values(), reverse=True)[: len(shown)]


def test_the_pool_keeps_every_rare_way_to_be_costly():
    rare = {
        "a rare class's miss": row("r", one="x", two="xr"),
        "both wrong": row("r", one="x", two="xy"),
        "empty for wrong": row("y", one="x", two=""),
        "long": row("x", one="x", two="xyrabcdefg"),
    }
    common = [row("x", one="y", two="xy"), row("x", one="x", two="xy"), row("x", one="x", two="x")]
    rows = (
        [row(c, one=c, two=c) for c in "abcdefg"] + common * 2000 + [*rare.values()] + common * 500
    )
    kept = material(rows)
    pooled = [rows[int(example.id) - 1] for example in kept.examples]
    assert [name for name, each in rare.items() if each not in pooled] == []
    assert len(pooled) < 100


def test_sets_are_shown_up_to_a_stated_length():
    names = [f"class {number}" for number in range(LONGEST_SHOWN + 1)]
    sets = {"short": names[:8], "long": names[:-1], "too long": names}
    kept = material([{"label": name, "predictions": sets} for name in names for _ in range(30)])
    lengths = {tuple(each and len(each) for each in example.sets) for example in kept.examples}
    assert lengths == {(8, LONGEST_SHOWN, None)}
    assert kept.dataset.outcomes.held.all(axis=0).sum() >= SIZE_QUOTA


def test_with_many_classes_the_pool_is_bounded_and_has_a_miss_of_each():
    def rows(label):
        guess = str((label + 1) % 1000)
        models = {f"m{m}": [guess, str(label)][: 1 + m % 2] for m in range(8)}
        return [{"label": str(label), "predictions": models}] * 5

    kept = material([each for label in range(1000) for each in rows(label)])
    assert len({example.label for example in kept.examples}) == 1000
    assert len(kept.examples) <= 3000


def test_large_displays_shrink_the_added_examples_before_the_papers(monkeypatch):
    rows = instances(3000)
    whole = material(rows)
    papers = {whole.examples[position].id for position in whole.dataset.pool.positions}
    size = sum(len(example.display) for example in whole.examples if example.id in papers)
    monkeypatch.setattr(sampling, "MAX_DISPLAY_BYTES", size * 1.05)
    assert papers <= {example.id for example in material(rows).examples}
    assert len(material(rows).examples) < len(whole.examples)
    monkeypatch.setattr(sampling, "MAX_DISPLAY_BYTES", size / 50)
    with pytest.raises(TooLarge, match="smaller images"):
        material(rows)


def test_a_seeded_paper_session_asks_what_the_first_release_asked():
    kept, answers, asked = material(instances(3000, probabilities=True)), [], []
    for choice in "abab":
        batch = plan(Options(seed=7, utility="paper"), kept.dataset, answers).question.batch
        asked.append((batch.models, [kept.examples[number].id for number in batch.examples]))
        answers.append(Answer(batch, choice))
    assert asked == [
        ((2, 0), ["row-614", "row-352"]),
        ((1, 2), ["row-1038", "row-2368"]),
        ((1, 0), ["row-88"]),
        ((2, 1), ["row-2967", "row-1914", "row-1575"]),
    ]
