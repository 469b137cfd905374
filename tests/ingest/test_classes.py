import numpy as np
import pytest

from hedgemeter.class_names import class_name
from tests.ingest.known_table import FROM_0, TREES, Known, written_as
from tests.ingest.support import read, refusal, small_batches


@pytest.mark.parametrize(
    ("one", "other"), [("007", "7"), ("1e3", 1000), (True, 1), ("cat", "Cat"), (2**53, 2**53 + 1)]
)
def test_different_classes(one, other):
    assert class_name(one) != class_name(other)


def test_leading_zeros_survive_csv():
    content = read("label,pred\n007,7\n7,7\n8,8\n9,9\n")
    assert content.labels[:2] == ["007", "7"]
    assert content.models["pred"][0] == {"7"}


def test_true_is_not_1_in_one_column():
    body = {"classes": [1, True], "labels": [1, True], "predictions": {"m": [[True], [1]]}}
    assert read(body, "json").models["m"] == [{"true"}, {"1"}]


def test_classes_are_sorted_as_a_person_would_unless_they_are_listed():
    data = "label,pred\n10,10\n9,9\n2,10\n"
    assert read(data).classes == ("2", "9", "10")
    assert read(data, classes=("10", "9", "2", "1")).classes == ("10", "9", "2", "1")


def test_a_class_outside_the_list_is_refused():
    error = refusal("label,pred\na,a\na,c\n", classes=("a", "b"), saying="'c' is not among")
    assert (error.row, error.field) == (2, "pred")


def test_a_class_is_listed_once():
    refusal("label,pred\n3,3\n", classes=("3", "3.0"), saying="the same class")
    refusal("label,pred\n3,[3 3.0]\n", saying="'3' twice")


def test_two_lists_of_classes_must_agree():
    body = {"classes": ["a", "b"], "labels": ["a"], "masks": {"m": [[1, 0]]}}
    refusal(body, "json", classes=("b", "a"), saying="differs")


def test_a_class_may_be_missing_from_the_labels():
    body = {"classes": ["a", "b", "c"], "labels": ["a", "c"], "masks": {"m": [[1, 1, 0]] * 2}}
    assert read(body, "json").models["m"] == [{"a", "b"}] * 2
    assert read("label,a,b,c\na,.5,.25,.25\nc,.1,.1,.8\n").classes == ("a", "b", "c")


def test_a_class_may_first_appear_late():
    early = {"label": "a", "probabilities": {"a": 1}}
    late = {"label": "b", "probabilities": {"a": 0.25, "b": 0.75}}
    with small_batches():
        content = read([early] * 40 + [late], "jsonl")
    assert content.probabilities == [{"a": 1}] * 40 + [late["probabilities"]]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,a\nb,a c\n", "looks like a set"),
        ('"a, b","[a, b, c]"\nc,[c]\n', "cut in parts"),
        ("0.50,0.5\n1.00,1\n", "only in case or form"),
        ("0,cat\n1,dog\n", "column indices"),
    ],
)
def test_labels_and_predictions_that_do_not_fit_are_refused(rows, cause):
    refusal("label,pred\n" + rows, models=("pred",), saying=cause)


def test_a_class_may_look_like_a_list():
    assert read('label,pred\n"[0, 5]","[0, 5]"\n').models["pred"] == [{"[0, 5]"}]


def test_quotes_leave_no_doubt():
    assert read("label,pred\nlion,['sea lion']\n").models["pred"] == [{"sea lion"}]


def test_a_model_that_is_never_right_is_read():
    assert read("label,a,b\ncat,cat,dog\ndog,dog,cat\n").models["b"] == [{"dog"}, {"cat"}]


def test_true_is_not_1_in_a_later_batch():
    rows = [{"label": label, "pred": 1} for label in [1] * 50 + [True]]
    with small_batches():
        assert read(rows, "jsonl", classes=("1", "true")).labels[-2:] == ["1", "true"]


def test_listing_the_classes_settles_a_doubt():
    assert read("label,pred\na,a\na,a;c\n", classes=("a", "c")).models["pred"][1] == {"a", "c"}
    assert read("label,pred\na,a\n?,a\n", classes=("a", "?")).labels == ["a", "?"]


def with_last(cells, last):
    return [*cells[:-1], last(cells[-1])]


PLACES = {
    "label": lambda k, spell: {"label": with_last(k.labels, spell), "pred": k.top},
    "label beside scores": lambda k, spell: {
        "label": with_last(k.labels, spell),
        "probs": k.scored(k.ranking),
    },
    "prediction": lambda k, spell: {"label": k.labels, "pred": with_last(k.top, spell)},
    "label and prediction": lambda k, spell: {
        "label": with_last(k.labels, spell),
        "pred": [*k.top[:-1], spell(k.labels[-1])],
    },
    "set": lambda k, spell: {
        "label": k.labels,
        "lac": with_last(k.wide, lambda members: [spell(members[0]), *members[1:]]),
    },
    "rank": lambda k, spell: (
        {"label": k.labels}
        | k.ranked("set_{i}")
        | {"set_0": with_last(k.ranked("set_{i}")["set_0"], spell)}
    ),
    "key of a score": lambda k, spell: {
        "label": k.labels,
        "probs": with_last(k.scored(k.ranking), lambda c: {spell(n): p for n, p in c.items()}),
    },
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("stray", [str.title, "{}.".format, "'{}'".format, "{}\u200b".format])
def test_a_stray_spelling_is_refused_wherever_it_stands(place, stray):
    data = written_as(PLACES[place](Known(TREES, 40), stray), "jsonl")
    assert refusal(data, "jsonl", saying="only in case or form").row == 40


@pytest.mark.parametrize("classes", [TREES, FROM_0])
@pytest.mark.parametrize("extension", ["csv", "jsonl"])
@pytest.mark.parametrize("place", [p for p in PLACES if p not in ("set", "key of a score")])
def test_a_list_of_one_class_is_that_class(place, extension, classes):
    k = Known(classes, 40)
    clean, listed = (PLACES[place](k, spell) for spell in (lambda c: c, lambda c: [c]))
    assert read(written_as(listed, extension), extension) == read(written_as(clean, "csv"))


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet"])
def test_every_label_may_be_a_list_of_one(extension):
    k = Known(TREES, 40)
    data = written_as({"label": [[name] for name in k.labels], "pred": k.top}, extension)
    assert read(data, extension).labels == k.labels


def test_a_label_that_nothing_else_knows_is_warned_of():
    k = Known(TREES, 40)
    content = read(written_as({"label": [*k.labels[:-1], "oka"], "pred": k.top}, "csv"))
    assert "'oka' occurs once" in content.reading.warnings[0].message


def test_a_listed_class_may_look_like_a_list_of_one():
    body = {"classes": ["['a']", "a"], "labels": ["['a']", "a"], "masks": {"m": [[1, 0]] * 2}}
    assert read(body, "json").labels == ["['a']", "a"]


def grades(size=80):
    """Labels from 1 to 6, and ranges around a prediction."""
    random = np.random.default_rng(0)
    labels = random.integers(1, 7, size)
    guesses = (labels + random.normal(0, 0.7, size)).round().clip(1, 6).astype(int)
    return labels, [(max(guess - 1, 1), min(guess + 1, 6)) for guess in guesses.tolist()]


@pytest.mark.parametrize("form", ["[{}, {}]", "({}, {})", "{}-{}", "{}\u2013{}", "{}:{}"])
def test_a_range_is_not_read_as_a_pair(form):
    labels, ends = grades()
    cells = [form.format(*pair) for pair in ends]
    content = read(written_as({"label": labels, "pred_interval": cells}, "csv"))
    assert content.models["pred_interval"] == [{*map(str, range(a, b + 1))} for a, b in ends]
    if ":" not in form:
        data = written_as({"label": labels, "mine": cells}, "csv")
        refusal(data, saying="ends of a range")
        assert read(data, models=("mine",)).models["mine"] == [{*map(str, pair)} for pair in ends]


@pytest.mark.parametrize("column", ["range", "predictions.interval"])
def test_a_range_may_be_one_class_or_none(column):
    rows = [{"label": n, column: cell} for n, cell in enumerate([[1, 3], [2], [], [3, 3]], 1)]
    assert [*read(rows, "jsonl").models.values()] == [[{*"123"}, {"2"}, set(), {"3"}]]


def test_the_likeliest_two_in_order_are_a_pair():
    k = Known(range(8), 200)
    pairs = [sorted(row[:2]) for row in k.ranking]
    content = read(written_as({"label": k.labels, "mine": pairs}, "csv"))
    assert content.models["mine"] == [{*map(str, pair)} for pair in pairs]


def test_a_range_of_words_needs_their_order():
    data = 'label,range\nlow,"[low, high]"\nmid,"[mid, high]"\nhigh,"[high, high]"\n'
    assert refusal(data, saying="lowest to the highest").field == "classes"
    assert read(data, classes=("low", "mid", "high")).models["range"][0] == {"low", "mid", "high"}
