"""What holds over a whole upload: the order in sets, levels, and checks past the first batch."""

import json
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hedgemeter import ingest
from hedgemeter.elicitation.data.summary import summarise
from tests.ingest.known_table import (
    FROM_0,
    TREES,
    File,
    Known,
    assert_right,
    read_following_advice,
    written_as,
)
from tests.ingest.support import limited, read, refusal, small_batches, written


def codes(content):
    return [(notice.code, notice.model) for notice in content.reading.warnings]


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet"])
def test_sets_keep_their_order_and_masks_go_by_probability(extension):
    k = Known(TREES, 40)
    unlikeliest_first = [members[::-1] for members in k.wide]
    table = {"label": k.labels, "listed": unlikeliest_first, "typed": k.joined("/", k.wide)}
    table |= k.ranked("rank_{j}") | k.spread("lac_{}", k.wide_mask) | k.spread("p_{}", k.chances)
    content = read(written_as(table, extension), extension)
    expected = {"listed": unlikeliest_first, "typed": k.wide, "rank": k.sets, "lac": k.wide}
    assert content.orders == expected


def test_levels_go_with_their_models():
    body = {"classes": ["a", "b"], "labels": ["a"], "predictions": {"m": ["a"]}}
    body |= {"masks": {"lac": [[[1, 1], [0, 1]]]}, "levels": [0.8, 0.95]}
    assert read(body, "json").reading.levels == {"lac_80": 0.8, "lac_95": 0.95}


def test_parquet_may_state_classes_and_levels():
    stated = {"classes": json.dumps(["b", "a"]), "levels": json.dumps({"lac": 0.9})}
    table = pa.table({"label": ["a"], "lac": [["a"]], "probs": [[0.25, 0.75]]}, metadata=stated)
    content = read(written(lambda file: pq.write_table(table, file)), "parquet")
    assert content.probabilities == [{"b": 0.25, "a": 0.75}]
    assert content.reading.levels == {"lac": 0.9}


def test_an_archive_is_never_unpickled(monkeypatch):
    data = written(np.savez, labels=np.array(["a"], dtype=object), pred=["a"])
    monkeypatch.delattr(pickle, "load")
    refusal(data, "npz", saying="never unpickled")


def test_one_late_error_shows_that_a_model_is_no_copy():
    k = Known(TREES, 300)
    table = pd.DataFrame({"label": k.labels, "mine": k.labels, "lac": k.sets})
    with small_batches():
        assert refusal(table.to_csv(), saying="equals the label in every row").field == "mine"
        assert codes(read(table.to_csv(), models=("mine", "lac"))) == [("always_right", "mine")]
        table.loc[299, "mine"] = "oak" if k.labels[-1] == "ash" else "ash"
        assert codes(read(table.to_csv())) == []


def test_a_model_is_found_in_a_file_sorted_by_its_predictions():
    k = Known(FROM_0, 400, order="prediction")
    with limited(BATCH_ROWS=50):
        content = read(written_as({"label": k.labels, "mine": k.top}, "csv"))
    assert list(content.models) == ["mine"]


def test_a_late_label_shows_that_a_mark_does_not_join_classes():
    k = Known(TREES, 100)
    data = written_as({"label": [*k.labels[:-1], "ash/elm"], "set": k.joined("/")}, "csv")
    with small_batches():
        assert refusal(data, saying="separates the classes of a set").row == 100


@pytest.mark.parametrize("lacking", TREES)
def test_a_class_that_no_label_has_is_kept_where_sets_vouch_for_it(lacking):
    k = Known(TREES, 60)
    table = {"label": k.labels, "pred": k.top, "typed": k.joined(", "), **k.spread("in_{}", k.mask)}
    rows = pd.DataFrame(table | {"sets": k.sets}).query("label != @lacking")
    content = read(rows.drop(columns="sets").to_csv())
    assert content.models["typed"] == content.models["in"] == list(map(set, rows.sets))
    assert ("never_a_label", "pred") in codes(content)


def test_a_small_sample_of_many_classes_may_lack_some():
    k = Known(range(100), 200)
    rows = pd.DataFrame({"label": k.labels, "pred": k.top})[100:]
    assert len(set(rows.pred) - set(rows.label)) > 10
    assert read(rows.to_csv()).models["pred"] == [{str(name)} for name in rows.pred]


def test_a_label_that_is_always_the_likeliest_class_is_warned_of():
    k = Known(TREES, 20)
    content = read(written_as({"label": k.top, **k.spread("{}", k.chances)}, "csv"))
    assert codes(content) == [("always_right", None)]


def test_a_label_that_is_the_likeliest_class_gives_way_to_the_truth_in_other_words():
    k = Known(TREES, 40)
    table = {"species": k.labels, "Label": k.chances.argmax(1), **k.spread("Score_{i}", k.chances)}
    content, refusals = read_following_advice(file := File(table, [], probabilities=True), k)
    assert ("label=species" in refusals[0], content.having("display")) == (True, [])
    assert_right(content, file, k)


@pytest.mark.parametrize("hints", [{}, {"id": ""}])
def test_two_tables_one_below_the_other_are_not_pooled(hints):
    k = Known(TREES, 40)
    parts = [pd.DataFrame({"id": k.ids, "y": k.labels, "set": s}) for s in (k.sets, k.wide)]
    file = File(pd.concat(parts), [k.sets, k.wide], hints=hints)
    assert_right(read_following_advice(file, k)[0], file, k)


def test_probabilities_are_not_taken_for_logits():
    k = Known(TREES, 20)
    data = written_as({"label": k.labels, **k.spread("p_{}", k.chances)}, "csv")
    refusal(data, logits=("p_*",), saying="not logits")


def test_rows_by_index_may_outnumber_the_columns_allowed():
    k = Known(TREES, 30)
    with limited(MAX_COLUMNS=10), small_batches():
        data = pd.DataFrame({"label": k.labels, "set": k.sets}, k.ids).to_json(orient="index")
        assert read(data, "json").ids == k.ids


@pytest.mark.parametrize("classes", [(1, 2, 3), (0, 1), (False, True)])
@pytest.mark.parametrize("first", [1, 2])
def test_numbered_models_are_not_taken_for_a_column_for_each_class(classes, first):
    k = Known(classes, 200)
    table = {"label": k.labels, f"model_{first}": k.top, f"model_{first + 1}": k.top}
    assert len(read(written_as(table, "csv")).models) == 2


def test_what_models_names_is_no_more_and_no_less():
    k = Known(FROM_0, 40)
    ranks = {f"top_{at + 1}": [row[at] for row in k.ranking] for at in range(2)}
    content = read(written_as({"label": k.labels, **ranks}, "csv"), models=("top_1",))
    assert content.models == {"top_1": [{str(name)} for name in k.top]}
    table = {"label": k.labels, "prob_0": k.top, "prob_1": k.top}
    assert len(read(written_as(table, "csv"), models=("prob_*",)).models) == 2


def test_labels_in_a_cycle_do_not_make_a_long_table():
    table = {"label": [*"abc"] * 20, "pred": [*"ab"] * 30, "site": ["north"] * 30 + ["south"] * 30}
    assert read(written_as(table, "csv")).having("display") == ["site"]


def test_a_summary_does_not_depend_on_how_the_file_was_cut(tmp_path):
    k = Known(TREES, 2000, order="label")
    table = {"label": k.labels, "lac": k.sets, "probabilities": k.scored(k.ranking), "text": k.ids}
    (path := tmp_path / "file.jsonl").write_text(written_as(table, "jsonl"))
    whole, examples = summarise(ingest.read(path, "application/x-ndjson"))
    with limited(BATCH_ROWS=350):
        joined, same_examples = summarise(ingest.read(path, "application/x-ndjson"))
    assert same_examples == examples
    assert [m.coverage for m in joined.statistics.models] == [
        m.coverage for m in whole.statistics.models
    ]


def test_an_order_of_classes_is_assumed_only_if_the_labels_bear_it_out():
    k = Known(FROM_0, 100)
    data = written_as({"label": k.labels, "probs": k.chances[:, [2, 0, 3, 1]].tolist()}, "csv")
    assert refusal(data, saying="which is which").field == "classes"


def test_a_shuffled_long_table_without_ids_is_not_pooled():
    k = Known(TREES, 40)
    parts = {"lac": k.sets, "aps": k.wide}
    table = pd.concat(pd.DataFrame({"y": k.labels, "method": m, "set": parts[m]}) for m in parts)
    refusal(table.sample(frac=1, random_state=0).to_csv(index=False), saying="long table")


def test_a_copy_of_the_label_with_gaps_must_be_settled():
    k = Known(TREES, 40)
    table = {"label": k.labels, "label_text": ["", *k.labels[1:]], "pred": k.top}
    refusal(written_as(table, "csv"), saying="display=label_text")


def test_flags_that_say_nothing_of_the_label_must_be_settled():
    k = Known(TREES, 200)
    table = {"label": k.labels, "pred": k.top, **k.spread("near_{}", k.mask[::-1])}
    refusal(written_as(table, "csv"), saying="display=near_")


def test_quotes_as_r_escapes_them():
    data = '"truth"\t"set"\n"1"\t"a"\t"c(\\"a\\", \\"b\\")"\n'
    assert read(data).models == {"set": [{"a", "b"}]}


def test_a_true_label_may_be_in_every_set():
    k = Known(TREES, 40)
    covering = [sorted({*members, label}) for members, label in zip(k.sets, k.labels, strict=True)]
    table = {"label": k.labels, "doctor": k.top[::-1], "lac_99": covering}
    assert list(read(written_as(table, "csv")).models) == ["doctor", "lac_99"]
