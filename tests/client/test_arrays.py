"""Whatever shape predictions come in, the service gets the same sets, or the caller an error."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
from crepes import WrapClassifier
from mapie.classification import SplitConformalClassifier
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression

from hedgemeter import ingest
from hedgemeter.client.arrays import as_parquet, from_arrays
from hedgemeter.errors import InvalidInput

NAMES = np.array(["bus", "opel", "saab", "van"])


def sample(classes=NAMES, count=400, seed=0):
    """Labels, probabilities, and a mask that mostly covers the labels."""
    random = np.random.default_rng(seed)
    chances = random.dirichlet(np.full(len(classes), 0.15), count)
    columns = (chances.cumsum(axis=1) < random.random((count, 1))).sum(axis=1)
    return np.asarray(classes)[columns], chances, chances > 0.1


def lists(mask, classes=NAMES):
    return [np.asarray(classes)[row].tolist() for row in mask]


def figures(labels, sets):
    """Coverage and mean set size, counted without the product."""
    held = [label in each for label, each in zip(labels, sets, strict=True)]
    return pytest.approx((np.mean(held), np.mean([len(each) for each in sets])))


def measured(dataset, name):
    return dataset.models[name].coverage, dataset.models[name].mean_set_size


LABELS, CHANCES, MASK = sample()
SHAPES = {
    "lists": lists(MASK),
    "tuples": tuple(map(tuple, lists(MASK))),
    "sets": list(map(set, lists(MASK))),
    "frozen sets": list(map(frozenset, lists(MASK))),
    "arrays": [NAMES[row] for row in MASK],
    "a generator": (row for row in lists(MASK)),
    "classes among lists": [row[0] if len(row) == 1 else row for row in lists(MASK)],
    "a series of lists": pd.Series(lists(MASK)),
    "a series of text": pd.Series(lists(MASK)).astype(str),
    "an Arrow array": pa.chunked_array([lists(MASK)]),
    "a mask": MASK,
    "a mask of integers": MASK.astype(int),
    "a mask of floats": MASK.astype(np.float32),
    "a mask by column": np.asfortranarray(MASK),
    "a mask as lists": MASK.tolist(),
    "a mask as lists of integers": MASK.astype(int).tolist(),
    "a series of masks": pd.Series(list(MASK)),
    "a sparse mask": scipy.sparse.csr_matrix(MASK),
    "one level": MASK[:, :, None],
    "one level as lists": MASK[:, :, None].tolist(),
    "one level as arrays": list(MASK[:, :, None]),
    "a frame without names": pd.DataFrame(MASK),
    "a frame with names": pd.DataFrame(MASK, columns=NAMES)[["van", "bus", "saab", "opel"]],
    "a frame of nullable flags": pd.DataFrame(MASK, columns=NAMES).astype("boolean"),
    "an Arrow table": pa.table(dict(zip(NAMES, MASK.T, strict=True))),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_sets(api, shape):
    dataset = api.upload_dataset(LABELS, {"model": SHAPES[shape]})
    assert measured(dataset, "model") == figures(LABELS, lists(MASK))
    assert set(dataset.classes) == set(NAMES)


@pytest.mark.parametrize(
    "shaped",
    [
        list,
        tuple,
        pd.Series,
        pd.Categorical,
        pd.Index,
        pd.DataFrame,
        pa.array,
        lambda labels: pd.Series(labels, dtype=pd.CategoricalDtype([*NAMES[::-1], "unused"])),
        lambda labels: labels[:, None],
        lambda labels: labels.astype(object),
    ],
)
def test_every_shape_of_labels_and_single_classes(api, shaped):
    top = NAMES[CHANCES.argmax(axis=1)]
    dataset = api.upload_dataset(shaped(LABELS), {"top": shaped(top), "model": MASK})
    assert measured(dataset, "top") == figures(LABELS, top[:, None])
    assert measured(dataset, "model") == figures(LABELS, lists(MASK))


@pytest.mark.parametrize(
    "classes",
    [
        [0, 1, 2, 3],
        [1, 2, 10, 20],
        ["1", "10", "2", "20"],
        [0.5, 1.0, 1.5],
        [False, True],
        [0, 1],
        [-1, 1],
        ["a, b", "a|b", "sea lion", "é"],
        ['"a"', "'b'", "None", "a\\b", "nan", "x]", "y\xa0z\tz"],
        ["(0, 5]", '["a"]', "[]", "a"],
    ],
    ids=str,
)
def test_columns_are_in_sorted_order_as_in_scikit_learn(api, classes):
    labels, chances, mask = sample(classes)
    top = np.asarray(classes)[chances.argmax(axis=1)]
    models = {"mask": mask, "integers": mask.astype(int), "lists": lists(mask, classes)}
    dataset = api.upload_dataset(labels, models | {"top": top}, probabilities=chances)
    for name in models:
        assert measured(dataset, name) == figures(labels, lists(mask, classes))
    assert measured(dataset, "top") == figures(labels, top[:, None])
    assert "probability" in dataset.columns.values()


@pytest.mark.parametrize("order", [[1, 0, 2, 3], [1, 2, 3, 0]])
def test_columns_in_another_order_are_never_read_as_sorted(api, order):
    dataset = api.upload_dataset(LABELS, {"model": MASK[:, order]}, classes=NAMES[order])
    assert measured(dataset, "model") == figures(LABELS, lists(MASK))
    for arguments in (
        {"predictions": {"sorted": MASK, "model": MASK[:, order]}},
        {"predictions": MASK[:, order].astype(int)},
        {"probabilities": CHANCES[:, order]},
        {"logits": np.log(CHANCES[:, order] + 1e-9)},
    ):
        with pytest.raises(InvalidInput, match=r"in the order.*classes_"):
            api.upload_dataset(LABELS, **arguments)


def test_a_class_that_is_always_or_never_included_is_not_taken_for_disorder(api):
    for flag in (True, False):
        mask = MASK.copy()
        mask[:, 1] = flag
        assert measured(api.upload_dataset(LABELS, mask), "sets") == figures(LABELS, lists(mask))


def test_a_class_that_no_label_names_must_be_placed(api):
    labels, mask = LABELS[LABELS != "opel"], MASK[LABELS != "opel"]
    with pytest.raises(InvalidInput, match=r"4 columns.*3 classes.*classes_"):
        api.upload_dataset(labels, {"model": mask})
    dataset = api.upload_dataset(labels, {"model": mask}, classes=NAMES)
    assert measured(dataset, "model") == figures(labels, lists(mask))


def test_a_thousand_classes_keep_their_order(api):
    classes = [f"intent number {number}" for number in range(1000)][::-1]
    mask = np.eye(1000, dtype=bool)
    dataset = api.upload_dataset(classes, {"model": mask | mask[::-1]}, classes=classes)
    assert (list(dataset.classes), measured(dataset, "model")) == (classes, (1, 2))


def test_a_matrix_of_classes_is_no_mask(api):
    labels, chances, _ = sample(range(4))
    top_two = np.argsort(-chances)[:, :2]
    shapes = {"array": top_two, "lists": top_two.tolist(), "frame": pd.DataFrame(top_two)}
    dataset = api.upload_dataset(labels, shapes)
    for name in shapes:
        assert measured(dataset, name) == figures(labels, top_two)
    with pytest.raises(InvalidInput, match="indices"):
        api.upload_dataset(NAMES[labels], {"model": top_two})


def test_zeros_and_ones_of_two_classes(api):
    labels, chances, _ = sample([0, 1])
    single = (chances > 0.5).astype(int)
    for ambiguous in (single, single.tolist()):
        with pytest.raises(InvalidInput, match="set of both classes or a mask"):
            api.upload_dataset(labels, {"model": ambiguous})
    models = {
        "mask": single.astype(bool),
        "named": pd.DataFrame(single, columns=["0", "1"]),
        "thresholded": chances[:, 1] > 0.5,
        "sets": [set(row) for row in single],
        "always": [[0, 1]] * len(labels),
        "second": [[False, True]] * len(labels),
    }
    dataset = api.upload_dataset(labels, models)
    for name in ("mask", "named", "thresholded"):
        assert measured(dataset, name) == figures(labels, lists(single > 0, [0, 1]))
    assert measured(dataset, "sets") == measured(dataset, "always") == (1, 2)
    assert measured(dataset, "second") == pytest.approx((labels.mean(), 1))


def test_sets_that_are_all_empty(api):
    models = {"lists": [[]] * len(LABELS), "mask": MASK & False, "model": MASK}
    dataset = api.upload_dataset(LABELS, models)
    assert measured(dataset, "lists") == measured(dataset, "mask") == (0, 0)


@pytest.fixture(scope="module")
def iris():
    features, labels = load_iris(return_X_y=True)
    features, labels = features[:, :2], np.array(["setosa", "versicolor", "virginica"])[labels]
    return LogisticRegression().fit(features[::3], labels[::3]), features, labels


def test_mapies_pair(api, iris):
    model, features, labels = iris
    levels = [0.95, 0.8]
    mapie = SplitConformalClassifier(model, levels).conformalize(features[1::3], labels[1::3])
    pair, labels = mapie.predict_set(features[2::3]), labels[2::3]
    dataset = api.upload_dataset(labels, {"lac": pair, "again": pair}, levels=levels)
    assert list(dataset.models) == ["precise", "lac_95", "lac_80", "again_95", "again_80"]
    assert measured(dataset, "precise") == figures(labels, pair[0][:, None])
    assert measured(dataset, "lac_80") == figures(labels, lists(pair[1][:, :, 1], model.classes_))
    assert "sets_95" in api.upload_dataset(labels, pair, levels=levels).models
    for wrong, advice in [((), "2 levels"), ([0.8, 0.95], "order"), ([0.05, 0.2], "alphas")]:
        with pytest.raises(InvalidInput, match=advice):
            api.upload_dataset(labels, {"lac": pair}, levels=wrong)


def test_crepes_masks_and_lists(api, iris):
    model, features, labels = iris
    crepes = WrapClassifier(model).calibrate(features[1::3], labels[1::3], class_cond=True, seed=1)
    as_lists, as_mask = (crepes.predict_set(features[2::3], labels=flag) for flag in (True, False))
    dataset = api.upload_dataset(labels[2::3], {"lists": as_lists, "mask": as_mask})
    assert measured(dataset, "lists") == figures(labels[2::3], as_lists)
    assert dataset.models["mask"] == dataset.models["lists"]


def test_coverage_far_under_a_models_level_is_flagged(api):
    dataset = api.upload_dataset(LABELS, {"low": CHANCES > 0.6, "fine": MASK}, levels={"low": 0.99})
    assert any(each.model == "low" and "99" in each.message for each in dataset.warnings)


def test_a_frame_of_models_and_a_frame_of_everything(api):
    frame = pd.DataFrame({"truth": LABELS, "model": map(set, lists(MASK)), "length": CHANCES[:, 0]})
    frame.index = frame.index[::-1] * 3
    apart = api.upload_dataset(frame.truth, frame[["model"]], display=frame[["length"]])
    whole = api.upload_dataset(frame, label="truth", models=["model"])
    for dataset in (apart, whole):
        assert measured(dataset, "model") == figures(LABELS, lists(MASK))
        assert sorted(dataset.columns.values()) == ["display", "id", "label", "model"]


@pytest.mark.parametrize(
    ("other_index", "is_refused"),
    [
        (lambda index: index, False),
        (lambda index: None, False),
        (lambda index: index[::-1], True),
        (lambda index: index + 1, True),
    ],
)
def test_indexes_must_agree(other_index, is_refused):
    labels = pd.Series(LABELS, index=np.arange(len(LABELS)) * 2)
    other = pd.DataFrame(MASK, index=other_index(labels.index))
    for arguments in ({"predictions": {"m": other}}, {"predictions": MASK, "display": other}):
        if is_refused:
            with pytest.raises(InvalidInput, match="different indexes"):
                from_arrays(labels, **arguments)
        else:
            assert from_arrays(labels, **arguments)[0]["id"].to_pylist() == list(labels.index)


def test_a_shuffled_index_does_not_pass_beside_the_default_one():
    labels = pd.Series(LABELS).sample(frac=1, random_state=0)
    with pytest.raises(InvalidInput, match="different indexes"):
        from_arrays(labels, {"top": pd.Series(LABELS)})


@pytest.mark.parametrize(
    ("display", "shown"),
    [
        (["<b>one</b>", "two"], b'{"text":"<b>one</b>"}'),
        (pd.Series(["one", "two"], name="review"), b'{"text":"one"}'),
        (pd.Series([5, 6], name="age"), b'{"fields":{"age":5}}'),
        (np.array([[1.5, 2], [3, 4]]), b'{"fields":{"x0":1.5,"x1":2.0}}'),
        ([[1, "a"], [2, "b"]], b'{"fields":{"x0":1,"x1":"a"}}'),
        ([{"age": 5}, {"sex": "f"}], b'{"fields":{"age":5}}'),
        ({"label": ["a", "b"], "a": [1.0, 0.0]}, b'{"fields":{"label":"a","a":1.0}}'),
        (pd.DataFrame({"mixed": [1, "x"], "gap": [np.nan, 1]}), b'{"fields":{"mixed":"1"}}'),
        (
            {"text": ["one", "two"], "image": ["https://x.test/1.png"] * 2},
            b'{"text":"one","image":"https://x.test/1.png"}',
        ),
    ],
)
def test_what_is_displayed(tmp_path, display, shown):
    table, query = from_arrays(["a", "b"], {"top": ["a", "a"]}, display=display, ids=[7, 9])
    (path := tmp_path / "rows.parquet").write_bytes(as_parquet(table))
    hints = ingest.Hints(**query | {"display": (query["display"],)})
    (chunk,) = ingest.read(path, ingest.media_type_of("", path.name), hints)
    assert chunk.describe(np.array([0])) == [("7", shown)]


@pytest.mark.parametrize(
    ("labels", "predictions", "arguments", "advice"),
    [
        (LABELS, None, {}, "pass predictions"),
        ([], {"m": []}, {}, "empty"),
        (LABELS, {"m": []}, {}, "0 rows"),
        (LABELS, {"m": MASK[:-1]}, {}, "399 rows"),
        (LABELS, {"m": MASK.T}, {}, "4 rows"),
        (LABELS, {"m": MASK}, {"display": ["one"]}, "1 rows"),
        (LABELS, {"m": CHANCES}, {}, "probabilities"),
        (LABELS, {"m": CHANCES[:, 0]}, {}, "probabilities"),
        (LABELS, {"m": CHANCES[:, :, None]}, {}, "only booleans"),
        (LABELS, {"m": MASK}, {"classes": NAMES[:3]}, "4 columns"),
        (LABELS, {"m": MASK}, {"classes": range(4)}, "not among the classes"),
        (LABELS, {"m": MASK}, {"levels": [90]}, "between 0 and 1"),
        (LABELS, {"m": MASK}, {"probabilities": CHANCES[:, 0]}, "predict_proba"),
        (LABELS, {"m": MASK}, {"probabilities": CHANCES * 100}, "between 0 and 1|percent"),
        (LABELS, {"m": MASK}, {"label": "y"}, "only for a file"),
        (LABELS, {"m": pd.DataFrame(MASK, columns=list("wxyz"))}, {}, "not the classes"),
        (LABELS, {"m": "opel"}, {}, "is a str"),
        (LABELS, {"m": None}, {}, "is a NoneType"),
        (LABELS, {"m": [None, *lists(MASK)[1:]]}, {}, "missing"),
        (LABELS, {"m": [np.nan, *LABELS[1:]]}, {}, "missing"),
        (LABELS, {"": MASK}, {}, "Rename"),
        (LABELS, {1: MASK, "1": MASK}, {}, "Rename"),
        (MASK, {"m": MASK}, {}, "one-hot"),
        (MASK.tolist(), {"m": MASK}, {}, "one-hot"),
        ([np.nan, *LABELS[1:]], {"m": MASK}, {}, "missing"),
        ("label", {"m": MASK}, {}, "labels themselves"),
        ("no-such.csv", None, {}, "no file"),
    ],
)
def test_bad_input_gets_advice_and_stores_nothing(api, labels, predictions, arguments, advice):
    with pytest.raises(InvalidInput, match=advice):
        api.upload_dataset(labels, predictions, **arguments)
    assert not list(api.list_datasets())


def test_a_misspelt_argument_is_refused(api):
    with pytest.raises(TypeError, match="clases"):
        api.study(LABELS, {"m": MASK}, clases=NAMES)


def test_a_file_is_read_by_its_name_and_the_hints(api, tmp_path):
    path = tmp_path / 'prévu "2".csv.gz'
    frame = pd.DataFrame({"truth": LABELS, "a, b": lists(MASK), "other": LABELS})
    frame.to_csv(path, index=False)
    dataset = api.upload_dataset(path, label="truth", models=["a, b"], classes=NAMES)
    assert list(dataset.models) == ["a, b"]
    assert measured(dataset, "a, b") == figures(LABELS, lists(MASK))
