import json
import pickle

import pytest

from hedgemeter.errors import InvalidInput
from tests.ingest.support import read, refusal, small_batches

ROW = {"label": "a", "predictions": {"m": ["a"]}, "probabilities": {"a": 0.5, "b": 0.5}}
ARRAYS = {"classes": ["a", "b"], "labels": ["a", "b"], "predictions": {"m": ["a", "a"]}}


@pytest.mark.parametrize("extension", ["json", "jsonl"])
@pytest.mark.parametrize("position", [3, 50], ids=["in the first batch", "in a later one"])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"label": None}, "class is missing"),
        ({"label": ["a", "b"]}, "is not a class"),
        ({"predictions": {}}, "Every row needs"),
        ({"predictions": {"m": None}}, "value is missing"),
        ({"predictions": {"m": [], "n": []}}, "same models|earlier rows"),
        ({"predictions": {"m": [["a", "b"]]}}, "is not a class"),
        ({"predictions": ["a"]}, "Every row needs|earlier rows"),
        ({"probabilities": None}, "probabilities are missing"),
        ({"probabilities": {"a": float("nan")}}, "no NaN"),
        ({"probabilities": {"a": -0.5, "b": 1.5}}, "negative"),
        ({"probabilities": {"a": 0.5}}, "sum to 0.5"),
    ],
)
def test_a_faulty_row_is_named(extension, position, change, cause):
    rows = [ROW] * 60
    rows[position - 1] = ROW | change
    with small_batches():
        assert refusal(rows, extension, saying=cause).row == position


@pytest.mark.parametrize(
    ("change", "cause", "row"),
    [
        ({"ids": [1]}, "'ids' has 1 values, but 'labels' has 2", None),
        ({"masks": {"k": [[1, 0], [1]]}}, "1 values where 2 are due", 2),
        ({"masks": {"k": [[1, 0], [0.3, 0.7]]}}, "only true and false", 2),
        ({"masks": {"m": [[1, 0], [1, 0]]}}, "Two models are named 'm'", None),
        ({"probabilities": [[1, 0], [1, 0, 0]]}, "3 values where 2", 2),
        ({"predictions": {"m": "a"}}, "must be an array", None),
        ({"labels": "a"}, "must be an array", None),
        ({"levels": [95]}, "`levels` is not valid", None),
    ],
)
def test_faulty_arrays_are_named(change, cause, row):
    assert refusal(ARRAYS | change, "json", saying=cause).row == row


@pytest.mark.parametrize("model", ["m", 'a "quoted" name', " padded "])
@pytest.mark.parametrize("nested", [False, True])
def test_lines_that_are_all_alike_are_read_as_any_others(model, nested):
    def row(label, members, **more):
        models = {model: members}
        return {"label": label, **({"predictions": models} if nested else models), **more}

    rows = [row("a", ["a", "b"])] * 30 + [row("b", "a"), row(3.0, [3])] * 9
    rows += [row("b", [], note="late"), row("a", ["c"])]
    with small_batches():
        lines = read(rows, "jsonl")
    document = read(rows, "json")
    assert (lines, lines.displays) == (document, document.displays)


def test_rows_may_have_masks():
    rows = [{"label": "a", "masks": {"m": [False, True]}}]
    assert read(rows, "jsonl", classes=("a", "b")).models == {"m": [{"b"}]}


def test_null_stands_for_a_key_left_out():
    nulls = dict.fromkeys(["ids", "masks", "levels", "probabilities"])
    assert read(ARRAYS | nulls, "json") == read(ARRAYS, "json")


@pytest.mark.parametrize("body", [ARRAYS, [ROW], {"instances": [ROW]}])
def test_no_part_of_a_document_passes_for_the_whole(body):
    text = json.dumps(body)
    for end in range(1, len(text)):
        refusal(text[:end], "json", saying="cut short")


def test_a_line_cut_short_is_refused():
    line = json.dumps(ROW)
    assert refusal(f"{line}\n\n{line[:-9]}", "jsonl", saying="cut short").row == 2


def test_lines_and_documents_are_told_apart():
    refusal(f"{json.dumps(ROW)}\n" * 2, "json", saying="application/x-ndjson")
    refusal(json.dumps([ROW]), "jsonl", saying="application/json")


def test_a_repeated_model_is_not_dropped():
    refusal('{"labels": [1], "predictions": {"m": [1], "m": [2]}}', "json", saying="twice")


def test_an_error_can_cross_between_processes():
    error = refusal([ROW | {"label": ""}], "jsonl", saying="missing")
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.field, copy.row) == (InvalidInput, str(error), "label", 1)
