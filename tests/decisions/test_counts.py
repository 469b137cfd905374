"""What is kept of a test set for costs other than the paper's."""

from collections import Counter
from statistics import fmean, stdev

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data import examples, named, patterns
from hedgemeter.elicitation.data.outputs import Outcomes
from hedgemeter.elicitation.data.summary import summarise, tabulate
from hedgemeter.elicitation.decisions.arguments import theta_or_costs
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.kinds import LARGEST_SET
from hedgemeter.elicitation.planning import plan
from hedgemeter.elicitation.questions import Answer
from hedgemeter.errors import TooLarge
from tests.decisions.support import CLASSES, any_costs, any_rows, mean_cost, row, row_costs
from tests.rules.support import SHAPES, Streamed, classified, names, some_costs
from tests.support.data import instances
from tests.support.materials import material


def as_costs(document, classes):
    return theta_or_costs(None, document, classes)


@given(any_rows, any_costs)
def test_costs_and_their_errors_equal_a_plain_loop(rows, document):
    dataset = material(rows).dataset
    models = [model.name for model in dataset.statistics.models]
    costs = as_costs(document, dataset.classes)
    expected = [mean_cost(document, rows, name) for name in models]
    assert dataset.mean_costs(costs, [0, 1]) == pytest.approx(expected)
    draws = Costs.stacked([Costs.paper(2, len(dataset.classes)), costs])
    assert dataset.mean_costs(draws, [1])[1] == pytest.approx(expected[1:])
    each = [row_costs(document, rows, name) for name in models]
    error = stdev(np.subtract(*each).tolist()) / len(rows) ** 0.5
    assert dataset.standard_errors(costs, 0, [0, 1]) == pytest.approx([0, error], abs=1e-7)
    alone = stdev(each[1]) / len(rows) ** 0.5
    assert dataset.standard_errors(costs, None, [1]) == pytest.approx([alone], abs=1e-7)


@given(any_rows, any_costs, st.permutations([0.6, 0.2, 0.15, 0.05, 0]), st.floats(0, 2))
def test_prevalence_weighs_each_class_by_its_share(rows, document, shares, alarm):
    dataset = material(rows).dataset
    costs = as_costs(document | {"alarm": {"a": alarm}} if alarm else document, dataset.classes)
    model, expected = dataset.statistics.models[0].name, 0
    for name, share in zip(CLASSES, shares, strict=True):
        own = [each for each in rows if each["label"] == name]
        alarms = fmean(name != "a" and "a" in each["predictions"][model] for each in own)
        expected += share * (mean_cost(document, own, model) + alarm * alarms)
    assert dataset.mean_costs(costs, [0], np.array(shares)) == pytest.approx([expected])


@pytest.mark.parametrize("parts", [SHAPES[:-1], SHAPES])
def test_costs_that_need_names_are_exact_while_the_outcomes_are_few(parts):
    source = Streamed(*classified(30_000, 5, sharpness=1.5)[:2])
    dataset, costs = summarise(source)[0], as_costs(some_costs(5, parts), source.classes)
    each = source.costs(costs)
    assert len(dataset.named.labels) <= 5 * 2**5
    assert dataset.mean_costs(costs, [0, 1]) == pytest.approx(each.mean(axis=1))
    error = (each[1] - each[0]).std() / 30_000**0.5
    assert dataset.standard_errors(costs, 0, [1]) == pytest.approx([error], rel=0.1)


def test_past_the_bound_they_are_estimated_and_the_error_says_so(monkeypatch):
    source = Streamed(*classified(30_000, 12, sharpness=1.5)[:2])
    costs = as_costs(some_costs(12, SHAPES[:-1]), source.classes)
    exact = summarise(source)[0].standard_errors(costs, None, [0, 1])
    monkeypatch.setattr(named, "MOST_OUTCOMES", 100)
    dataset = summarise(source)[0]
    errors = dataset.standard_errors(costs, None, [0, 1])
    assert dataset.counted is None
    assert (errors > exact).all()
    gaps = dataset.mean_costs(costs, [0, 1]) - source.costs(costs).mean(axis=1)
    assert (np.abs(gaps) < 3 * errors).all()


def test_a_sample_of_patterns_gives_errors_within_a_few_percent_for_a_rare_costly_class():
    random, shape = np.random.default_rng(0), (12, 150_000)
    labels = random.choice(20, shape[1], p=[0.001, *[0.999 / 19] * 19]).astype(np.int16)
    outcomes = Outcomes(labels, random.integers(1, 4, shape, np.int16), random.random(shape) < 0.9)
    dataset = tabulate(list("abcdefghijkl"), names(20), outcomes)
    assert len(dataset.patterns.weights) == patterns.MOST_PATTERNS
    for miss in (1, 100):
        document = {"miss": {"0": miss}, "sizes": [{"size": 3, "handling": 0.4}]}
        costs = as_costs(document, dataset.classes)
        each = costs.of(labels, outcomes.sizes, outcomes.held)
        exact = (each[1:] - each[0]).std(axis=1, ddof=1) / shape[1] ** 0.5
        assert dataset.mean_costs(costs, range(12)) == pytest.approx(each.mean(axis=1))
        assert dataset.standard_errors(costs, 0, range(1, 12)) == pytest.approx(exact, rel=0.1)


@given(any_rows)
def test_examples_are_their_rows_with_sets_in_the_uploaded_order(rows):
    kept = material(rows)
    dataset = kept.dataset
    for number, example in enumerate(kept.examples):
        given = rows[int(example.id) - 1]
        assert dataset.classes[example.label] == given["label"]
        assert dataset.example_labels[number] == example.label
        for model in dataset.statistics.models if number in dataset.pool.positions else ():
            predicted = given["predictions"][model.name]
            assert [dataset.classes[each] for each in example.sets[model.index]] == predicted


def test_derived_sets_go_by_probability():
    rows = instances(probabilities=True)
    kept = material(rows)
    for example in (kept.examples[position] for position in kept.dataset.pool.positions):
        chances = rows[int(example.id.removeprefix("row-"))]["probabilities"]
        shown = [chances[kept.dataset.classes[each]] for each in example.sets[-1]]
        assert shown == sorted(chances.values(), reverse=True)[: len(shown)]


def test_sets_are_kept_up_to_the_longest_that_the_papers_questions_show():
    rows = [row(label, short="a", long="abcde", longer="abcdef") for label in "abcdef"]
    assert {each.sets[1:] for each in material(rows).examples} == {
        (tuple(range(LARGEST_SET)), None),
        (None, None),
    }


@pytest.mark.parametrize(("classes", "each"), [(2, 100), (30, 20), (1000, 3)])
def test_every_class_has_examples_though_no_models_differ(classes, each):
    rows = [{"label": name, "predictions": {"only": [name]}} for name in names(classes)]
    kept = material(rows * (each + 2))
    assert Counter(example.label for example in kept.examples) == dict.fromkeys(
        range(classes), each
    )


def test_large_displays_shrink_both_kinds_of_example(monkeypatch):
    rows = instances(3000)
    size = sum(len(example.display) for example in material(rows).examples)
    monkeypatch.setattr(examples, "MAX_DISPLAY_BYTES", size / 2)
    kept = material(rows)
    assert size / 5 < sum(len(example.display) for example in kept.examples) <= size / 2
    assert np.bincount(kept.dataset.example_labels).min() >= examples.CLASS_QUOTA
    monkeypatch.setattr(examples, "MAX_DISPLAY_BYTES", size / 50)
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
