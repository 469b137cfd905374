"""Scores that are cut short, on another scale, or a little out of range."""

import numpy as np
import pytest

from tests.ingest.known_table import BINARY, FROM_0, HAM, TREES, Known, written_as
from tests.ingest.support import read, refusal, small_batches

SIX = (*TREES, "pine", "yew")


def table_of(content, k):
    return [[row.get(str(name), 0) for name in k.classes] for row in content.probabilities]


def likeliest(k, count):
    return k.chances * (k.chances >= np.sort(k.chances)[:, [-count]])


def top_three(k, scale=float):
    cells = k.scored([row[:3] for row in k.ranking])
    return [{name: float(scale(p)) for name, p in cell.items()} for cell in cells]


def ranks(k):
    rows = [list(cell.items()) for cell in top_three(k)]
    places = {f"top{at + 1}": [row[at][0] for row in rows] for at in range(3)}
    return places | {f"top{at + 1}_score": [row[at][1] for row in rows] for at in range(3)}


TRUNCATED = {
    "a dict": lambda k: {"llm": top_three(k)},
    "the documented key": lambda k: {"probabilities": top_three(k)},
    "logarithms": lambda k: {"logprobs": top_three(k, np.log)},
    "tokens": lambda k: {
        "top_logprobs": [
            [{"token": f" {name}", "logprob": p, "bytes": [32]} for name, p in cell.items()]
            for cell in top_three(k, np.log)
        ]
    },
    "intents": lambda k: {
        "intent_ranking": [
            [{"id": 7, "name": name, "confidence": p} for name, p in cell.items()]
            for cell in top_three(k)
        ]
    },
    "two lists": lambda k: {
        "candidates": [list(cell) for cell in top_three(k)],
        "scores": [list(cell.values()) for cell in top_three(k)],
    },
    "a column for each place": ranks,
    "blanks": lambda k: k.spread("prob_{}", np.where(likeliest(k, 3), k.chances, np.nan)),
    "zeros": lambda k: k.spread("prob_{}", likeliest(k, 3)),
}


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("classes", [SIX, range(6)])
@pytest.mark.parametrize("form", TRUNCATED)
def test_the_likeliest_three_are_probabilities_with_the_rest_unassigned(form, classes, extension):
    k = Known(classes, 60)
    content = read(written_as({"gold": k.labels, **TRUNCATED[form](k)}, extension), extension)
    np.testing.assert_allclose(table_of(content, k), likeliest(k, 3), atol=1e-6)
    assert (content.models, content.having("display")) == ({}, [])
    assert [notice.code for notice in content.reading.warnings] == ["truncated"]


def test_log_probabilities_that_are_called_logits_are_not_made_to_sum_to_1():
    k = Known(SIX, 300)
    data = written_as({"label": k.labels, "z": top_three(k, np.log)}, "jsonl")
    with small_batches(3000):
        content = read(data, "jsonl", logits=("z",))
    np.testing.assert_allclose(table_of(content, k), likeliest(k, 3), atol=1e-6)


def test_tokens_of_one_class_add_up_and_other_tokens_stay_unassigned():
    tokens = {"ash": 0.4, " Ash": 0.2, "\n": 0.1, "The": 0.1, "elm": 0.1}
    logs = {token: np.log(p) for token, p in tokens.items()}
    rows = [{"label": name, "logprobs": logs} for name in TREES]
    assert read(rows, "jsonl", classes=TREES).probabilities[0] == {"ash": 0.6, "elm": 0.1}
    assert "'The', which no label is" in read(rows, "jsonl").reading.warnings[-1].message


def test_tokens_that_list_every_class_share_all_of_the_probability():
    rows = [
        {"label": name, "logprobs": {"Yes": np.log(0.6), "No": np.log(0.2)}}
        for name in ("Yes", "No")
    ]
    assert read(rows, "jsonl").probabilities[0] == {"Yes": 0.75, "No": 0.25}


@pytest.mark.parametrize("classes", [SIX, BINARY])
def test_a_confidence_goes_with_the_class_before_it(classes):
    k = Known(classes, 60)
    data = written_as({"label": k.labels, "pred": k.top, "conf": k.chances.max(axis=1)}, "csv")
    assert "`probabilities=conf`" in read(data).reading.warnings[0].message
    content = read(data, probabilities=("conf",))
    np.testing.assert_allclose(table_of(content, k), likeliest(k, 1))
    assert list(content.models) == ["pred"]


def test_a_top_class_beside_its_ranking_is_a_model():
    k = Known(SIX, 40)
    ranking = TRUNCATED["intents"](k)
    table = {"label": k.labels, "intent": [row[0] for row in ranking["intent_ranking"]], **ranking}
    content = read(written_as(table, "jsonl"), "jsonl")
    assert content.models == {"intent": [{name} for name in k.top]}
    np.testing.assert_allclose(table_of(content, k), likeliest(k, 3))


def test_a_row_with_no_scores_is_refused():
    k = Known(SIX, 40)
    data = written_as({"label": k.labels, "probs": [*top_three(k)[:-1], {}]}, "jsonl")
    assert refusal(data, "jsonl", saying="sum to 0").row == 40


@pytest.mark.parametrize("beside", [False, True])
@pytest.mark.parametrize(
    "columns",
    [
        lambda k: {"logits": k.logits.tolist()},
        lambda k: k.spread("logit_{}", k.logits),
        lambda k: k.spread("logprob_{}", np.log(k.chances)),
    ],
)
def test_logits_need_no_parameter(columns, beside):
    k = Known(FROM_0, 60)
    table = {"label": k.labels, **columns(k)} | ({"pred": k.top} if beside else {})
    content = read(written_as(table, "csv"))
    np.testing.assert_allclose(table_of(content, k), k.chances, atol=1e-5)
    assert content.having("logit") == list(columns(k))


@pytest.mark.parametrize("classes", [BINARY, HAM])
def test_the_probability_behind_a_lone_model_is_used(classes):
    k = Known(classes, 60)
    table = {"y_true": k.labels, "y_pred": k.top, "y_prob": k.chances[:, 1]}
    np.testing.assert_allclose(table_of(read(written_as(table, "csv")), k), k.chances, atol=1e-5)
    table["y_prob"] = k.random.random(k.size)
    assert read(written_as(table, "csv")).columns["y_prob"] == "ignored"


def test_a_probability_may_pass_1_by_a_rounding_error():
    assert read("label,p_a,p_b\na,1.00001,0.00001\nb,.5,.5\n").probabilities[0]["a"] > 0.999
    refusal("label,p_a,p_b\na,1.1,0\nb,.5,.5\n", saying="above 1")


@pytest.mark.parametrize("hints", [{}, {"probabilities": ("oof_*",)}])
def test_one_of_two_models_probabilities_must_be_chosen(hints):
    k = Known(BINARY, 60)
    table = {"target": k.labels, "oof_lgb": k.chances[:, 1], "oof_xgb": k.chances[:, 1] ** 2}
    refusal(data := written_as(table, "csv"), saying="one model's.*probabilities=oof_lgb", **hints)
    content = read(data, probabilities=("oof_lgb",))
    np.testing.assert_allclose(table_of(content, k), k.chances, atol=1e-5)
    assert content.having("ignored") == ["oof_xgb"]
