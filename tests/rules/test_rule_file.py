"""A rule's file means the same to the Python class and to the manual's JavaScript."""

import json
import pickle
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import msgspec
import numpy as np
import pytest

from hedgemeter import Rule, fit_rule
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas import rules as wire
from tests.rules.support import SHAPES, classified, some_costs
from tests.support.programs import require

EXAMPLE = Path(__file__).parents[2] / "docs/examples/apply_rule.js"
RUN = """
const { applyRule } = require(process.argv[1]);
const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(cases.map(([rule, rows]) => rows.map((row) => applyRule(rule, row)))));
"""
LIMITS = [{}, {"max_set_size": 1}, {"allow_empty": False, "max_set_size": 3}]
LIMITS += [{"min_coverage": 0.97}, {"min_class_coverage": {"1": 1, "0": 0.9}}]


@pytest.fixture(scope="module")
def rule():
    labels, probabilities, _ = classified(300, 3, temperature=2)
    return fit_rule(labels, probabilities, costs=some_costs(3, SHAPES[:-1]), min_coverage=0.99)


def awkward_rows(classes):
    """Ordinary rows, rows rounded so that many are tied or zero, and truncated rows."""
    _, rows, _ = classified(24, classes, seed=1, sharpness=1.3)
    votes = np.random.default_rng(0).multinomial(5, rows) / 5
    return np.vstack([rows, votes, rows * (rows == rows.max(axis=1, keepdims=True))]).tolist()


@pytest.mark.parametrize("classes", [2, 3, 6, 11])
def test_the_javascript_example_gives_the_same_sets(classes):
    require("node")
    cases, expected = [], []
    for seed, parts in enumerate([*combinations(SHAPES, 2), SHAPES[:-1], SHAPES]):
        # With few rows there are no biases, so classes of equal probability stay tied.
        labels, probabilities, _ = classified(90 + seed % 2 * 200, classes, seed, 2, tilt=2)
        costs = some_costs(classes, parts, seed) | ({"miss": {}} if seed % 4 == 0 else {})
        for limits in (LIMITS[seed % 3], LIMITS[3 + seed % 2]):
            rule = fit_rule(labels, probabilities, costs=costs, **limits)
            document, rows = json.loads(json.dumps(rule.to_dict())), awkward_rows(classes)
            assert Rule.from_dict(document).predict_sets(rows) == rule.predict_sets(rows)
            cases.append([document, [each["probabilities"] for each in document["tests"]] + rows])
            expected.append([each["set"] for each in document["tests"]] + rule.predict_sets(rows))
    output = subprocess.check_output(["node", "-e", RUN, EXAMPLE], input=json.dumps(cases).encode())
    for number, (found, wanted) in enumerate(zip(json.loads(output), expected, strict=True)):
        assert found == wanted, number


def test_the_example_is_short():
    assert len(EXAMPLE.read_text().splitlines()) < 80


def test_a_rule_is_saved_pickled_and_described_whole(rule, tmp_path):
    rule.save(tmp_path / "rule.json")
    document = rule.to_dict()
    assert Rule.load(tmp_path / "rule.json").to_dict() == document
    assert pickle.loads(pickle.dumps(rule)).to_dict() == document
    assert msgspec.to_builtins(msgspec.convert(document, wire.Rule)) == document


def test_a_rule_needs_only_numpy(rule, tmp_path):
    rule.save(tmp_path / "rule.json")
    code = (
        "import sys, numpy; before = set(sys.modules); from hedgemeter import Rule;"
        "Rule.load(sys.argv[1]).predict([[0.2, 0.3, 0.5]]);"
        "print(*{n.split('.')[0] for n in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path / "rule.json"])
    assert set(loaded.decode().split()) <= {"hedgemeter", "numpy"}


def test_it_says_how_to_fit_it_again(rule):
    labels, probabilities, _ = classified(300, 3, temperature=2)
    again = fit_rule(labels, probabilities, **rule.to_dict()["fitted_with"])
    assert (again.predict(probabilities) == rule.predict(probabilities)).all()


def test_columns_may_come_in_any_order_and_as_logits(rule):
    _, rows, _ = classified(200, 3, seed=2)
    mask, order = rule.predict(rows), [2, 0, 1]
    assert (rule.predict(rows[:, order], classes=order) == mask[:, order]).all()
    assert (rule.predict(np.log(rows) + 7, logits=True) == mask).all()
    assert rule.calibrated(rows[:, order], classes=order) == pytest.approx(
        rule.calibrated(rows)[:, order]
    )
    assert rule.predict_sets([[1, 0, 0]], classes=order)[0][0] == 2


@pytest.mark.parametrize(
    ("arguments", "field", "cause"),
    [
        ({"probabilities": [[0.5, 0.5]]}, "probabilities", "2 values, but 3 classes"),
        ({"probabilities": [[0.2, 0.2, 0.2]]}, "probabilities", "sum to 0.6"),
        ({"probabilities": [[0, 0, 0]]}, "probabilities", "sum to 0"),
        ({"probabilities": [[2, -1, 0]]}, "probabilities", "logits"),
        ({"probabilities": [[np.inf, 0, 0]], "logits": True}, "probabilities", "not a number"),
        ({"classes": [0, 1, "cat"]}, "classes", "no class 'cat'"),
        ({"classes": [0, 1]}, "classes", "leaves out '2'"),
    ],
)
def test_rows_that_do_not_fit_are_refused(rule, arguments, field, cause):
    with pytest.raises(InvalidInput, match=cause) as caught:
        rule.predict(**{"probabilities": [[0.2, 0.3, 0.5]]} | arguments)
    assert caught.value.field == field


def test_any_damage_to_a_file_is_named_or_harmless(rule):
    whole, refused = rule.to_dict(), 0
    paths = [(key,) for key in whole]
    paths += [(key, part) for key in ("calibration", "costs", "rewards") for part in whole[key]]
    for *parents, key in paths:
        for junk in (
            None,
            "1",
            True,
            -1,
            1e300,
            float("nan"),
            [],
            {},
            [[1], 2],
            ["a"] * 3,
            [0] * 3,
        ):
            document = json.loads(json.dumps(whole))
            (document[parents[0]] if parents else document)[key] = junk
            try:
                Rule.from_dict(document).predict(awkward_rows(3))
            except InvalidInput as error:
                refused += error.field.startswith("rule")
    assert refused > 200


def test_an_unknown_version_or_an_edit_is_refused(rule):
    with pytest.raises(InvalidInput, match="version 2"):
        Rule.from_dict(rule.to_dict() | {"version": 2})
    for version in ("1", True, None):
        with pytest.raises(InvalidInput, match="must be a number"):
            Rule.from_dict(rule.to_dict() | {"version": version})
    with pytest.raises(InvalidInput, match="was changed"):
        Rule.from_dict(rule.to_dict() | {"classes": ["2", "0", "1"]})


def test_words_for_two_classes_give_the_threshold():
    labels, probabilities, _ = classified(20_000, 2, sharpness=1)
    classes, costs = np.array(["benign", "malignant"]), {"miss": {"malignant": 24}}
    rule = fit_rule(classes[labels], probabilities, classes=classes, costs=costs, max_set_size=1)
    benign, malignant = rule.in_words()
    assert benign.startswith("List 'benign' from a probability of 0.9")
    threshold = float(malignant.removeprefix("List 'malignant' from a probability of ")[:-1])
    assert threshold == pytest.approx(1 / 25, abs=0.005)
    rows = [[1 - p, p] for p in (threshold - 0.001, threshold)]
    assert rule.predict_sets(rows) == [["benign"], ["malignant"]]


def test_words_for_three_classes_are_true_and_more_classes_have_none():
    labels, probabilities, _ = classified(2000, 3, sharpness=1)
    rule = fit_rule(labels, probabilities, 1.9)
    mask = rule.predict(probabilities)
    for label, sentence in enumerate(rule.in_words()):
        always, never = (float(part.split()[0][:-1]) for part in sentence.split(" of ")[1:])
        assert mask[probabilities[:, label] >= always, label].all()
        assert not mask[probabilities[:, label] < never - 0.01, label].any()
    assert fit_rule(*classified(50, 4)[:2], 1.9).in_words() == []
