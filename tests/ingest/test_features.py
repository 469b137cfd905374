"""Values decide what is a feature, and no column is dropped without a word."""

import json

import numpy as np
import pytest

from tests.ingest.known_table import BINARY, FROM_0, FROM_1, TREES, Known, written_as
from tests.ingest.support import read, refusal, small_batches


def beside(k, extension="csv", **columns):
    table = {"label": k.labels, "pred": k.top, "girth": k.girth, **columns}
    return written_as(table, extension)


def warning(content, code):
    (message,) = (each.message for each in content.reading.warnings if each.code == code)
    return message


FEATURES = {
    "lac": lambda random, n: random.gamma(2, 1, n).round(1),
    "pred_dose_mg": lambda random, n: random.choice([5, 10, 20], n),
    "tree_cover": lambda random, n: random.random(n).round(2),
    "entropy": lambda random, n: random.random(n),
    "margin": lambda random, n: random.random(n),
    "is_male": lambda random, n: random.integers(2, size=n),
    "set_point": lambda random, n: random.normal(37, 1, n),
    "weight": lambda random, n: random.normal(70, 9, n).round(1),
    "birth_weight": lambda random, n: random.normal(3, 1, n),
}


@pytest.mark.parametrize("classes", [TREES, FROM_0, BINARY])
def test_a_name_hides_no_feature(classes):
    k = Known(classes, 200)
    features = {name: cells(k.random, k.size) for name, cells in FEATURES.items()}
    content = read(beside(k, lac_90=k.sets, **features))
    assert content.having("display") == ["girth", *FEATURES]


def earlier(k):
    return np.where(k.random.random(k.size) < 0.6, k.labels, k.labels[::-1])


@pytest.mark.parametrize("classes", [TREES, FROM_0, ("no", "yes")])
def test_a_feature_that_holds_classes_is_asked_about(classes):
    data = beside(k := Known(classes, 200), admission_diagnosis=earlier(k))
    assert refusal(data, saying="display=admission_diagnosis").field == "models"
    assert list(read(data, display=("admission_diagnosis",)).models) == ["pred"]
    assert len(read(data, models=("pred", "adm*")).models) == 2


def test_a_table_of_nothing_but_classes_is_taken_for_models_with_a_warning():
    k = Known(TREES, 60)
    content = read(written_as({"label": k.labels, "anna": earlier(k), "mine": k.sets}, "csv"))
    assert list(content.models) == ["anna", "mine"]
    assert "display=anna" in warning(content, "taken_for_a_model")


def test_a_class_that_is_in_every_set_is_a_model_under_any_name():
    k = Known(TREES, 60)
    table = {"label": k.labels, "bold": k.top, "careful": k.sets, "girth": k.girth}
    content = read(written_as(table, "csv"))
    assert (list(content.models), content.reading.warnings) == (["bold", "careful"], [])


def test_numbers_that_say_nothing_of_the_label_are_shown_with_a_warning():
    k = Known(FROM_0, 200)
    content = read(beside(k, children=k.random.integers(4, size=k.size)))
    assert content.columns["children"] == "display"
    assert "'children'" in warning(content, "taken_for_a_feature")


def test_what_follows_from_the_probabilities_is_left_out_under_any_name():
    k = Known(TREES, 60)
    doubts = {"h": -(k.chances * np.log(k.chances)).sum(axis=1), "best": k.chances.max(axis=1)}
    content = read(beside(k, **k.spread("p_{}", k.chances), **doubts))
    assert content.having("display") == ["girth"]
    assert "display=h,best" in warning(content, "left_out")


@pytest.mark.parametrize("classes", [TREES, BINARY, FROM_1])
@pytest.mark.parametrize("name", ["sample_weight", "weight", "w", "weights", "case_weight"])
@pytest.mark.parametrize("by_class", [True, False])
def test_weights_are_neither_used_nor_shown(classes, name, by_class):
    k = Known(classes, 60)
    weights = np.where(k.truth, 1, 20) if by_class else k.random.uniform(0.2, 3, k.size)
    content = read(beside(k, **{name: weights}))
    assert (list(content.models), content.having("display")) == (["pred"], ["girth"])
    assert f"'{name}'. Weights are not supported" in warning(content, "left_out")


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("key", ["answer", "pred", "class"])
def test_an_object_with_a_prediction_inside_is_not_shown(extension, key):
    k = Known(TREES if key == "answer" else FROM_0, 40)
    replies = [{"latency": 3, "reply": {key: name}} for name in k.top]
    origins = [{"site": "north", "age": age} for age in range(k.size)]
    content = read(beside(k, extension, meta=replies, origin=origins), extension)
    assert content.having("display") == ["girth", "origin"]
    assert "'meta'" in warning(content, "left_out")


def test_a_key_that_first_appears_late_is_warned_of_too():
    rows = [{"label": "a", "pred": "b"}, {"label": "b", "pred": "b"}] * 30
    rows += [rows[0] | {"sample_weight": 2, "note": "late"}]
    with small_batches():
        content = read("\n".join(map(json.dumps, rows)), "jsonl")
    assert content.displays[-1] == {"fields": {"note": "late"}}
    assert "Weights are not supported" in warning(content, "left_out")
