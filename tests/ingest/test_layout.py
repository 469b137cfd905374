"""What each column is taken for."""

import numpy as np
import pandas as pd
import pytest

from tests.ingest.support import read, refusal, small_batches


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=200)
    return pd.DataFrame(
        {
            "label": labels,
            "forest": np.where(random.random(200) < 0.7, labels, 0),
            "hedging": [[label, (label + 1) % 3] for label in labels.tolist()],
            "age": random.integers(90, size=200),
            "fold": random.integers(3, size=200),
            "embedding": [[0.0, value] for value in random.random(200).tolist()],
            "text": "A sentence, with a comma.",
        }
    )


def test_the_usual_table_needs_no_options(frame):
    assert read(frame.to_csv()).columns == {
        "Unnamed: 0": "id",
        "label": "label",
        "forest": "model",
        "hedging": "model",
        "age": "display",
        "fold": "display",
        "embedding": "display",
        "text": "display",
    }


@pytest.mark.parametrize("name", ["Label", "Y_TRUE", "yTrue", "target", "Ground Truth", "y"])
def test_names_of_the_label(name):
    assert read(f"{name},y_pred\na,a\n").having("label") == [name]


def test_the_label_can_be_named():
    assert refusal("species,pred\na,a\n", saying="label is missing").field == "label"
    assert read("species,pred\na,b\nb,b\n", label="species").labels == ["a", "b"]
    refusal("label,target,pred\na,x,a\n", saying="label=target")


def test_a_feature_with_few_of_the_classes_is_no_model(frame):
    assert read(frame.assign(pixel=0).to_csv()).columns["pixel"] == "display"


def test_models_that_are_not_chosen_are_not_shown_either(frame):
    content = read(frame.to_csv(), models=("hedg*",), ignore=("age",))
    assert list(content.models) == ["hedging"]
    assert set(content.displays[0]["fields"]) == {"fold", "embedding"}


@pytest.mark.parametrize("parameter", ["models", "probabilities", "display", "ignore"])
def test_a_parameter_must_name_a_column(parameter):
    error = refusal("label,pred\na,a\n", saying="'nothing'", **{parameter: ("nothing",)})
    assert error.field == parameter


def test_something_must_be_predicted():
    refusal("label,age\ncat,3\n", saying="no predictions or probabilities")


def test_ids():
    assert read("ID,label,pred\n007,a,a\n7,a,a\n").ids == ["007", "7"]
    assert read("label,pred\na,a\na,a\n").ids == ["1", "2"]
    assert read("id,label,pred\nx,a,a\nx,a,a\n", id="").ids == ["1", "2"]
    assert read("file,label,pred\nx,a,a\n", id="file").ids == ["x"]


def test_an_id_repeated_far_apart_is_found():
    rows = [{"id": row, "label": "a", "pred": "a"} for row in [*range(40), 2, *range(50, 70)]]
    with small_batches():
        assert refusal(rows, "jsonl", saying="also that of row 3").row == 41


def test_a_pair_of_0_and_1_must_be_settled():
    data = 'label,m\n0,"[0, 1]"\n1,"[1, 0]"\n'
    refusal(data, classes=("0", "1"), saying="set of two classes or a mask")
    assert read(data, models=("m",)).models["m"] == [{"0", "1"}] * 2
    masks = data.replace("m", "masks.m")
    assert read(masks, classes=("0", "1")).models["m"] == [{"1"}, {"0"}]


def test_classes_that_look_like_a_prefix_and_an_index():
    content = read("label,class_0,class_1\nclass_0,.75,.25\nclass_1,0,1\n")
    assert content.probabilities == [{"class_0": 0.75, "class_1": 0.25}, {"class_1": 1}]


def test_numbered_probabilities_for_named_classes_need_the_order():
    data = "label,0,1\ncat,.75,.25\ndog,0,1\n"
    refusal(data, saying="list the names in their order")
    assert read(data, classes=("dog", "cat")).probabilities[1] == {"cat": 1}


def test_one_of_several_sets_of_probabilities_must_be_chosen():
    data = "label,svm_a,svm_b,tree_a,tree_b\na,.75,.25,.5,.5\nb,.1,.9,.2,.8\n"
    assert refusal(data, saying="several sets").field == "probabilities"
    content = read(data, probabilities=("tree_*",))
    assert content.probabilities[0] == {"a": 0.5, "b": 0.5}
    assert content.having("ignored") == ["svm_a", "svm_b"]


def test_numbered_features_are_not_probabilities():
    content = read("label,pred,pixel_0,pixel_1\n0,0,12,200\n1,1,7,31\n")
    assert content.having("display") == ["pixel_0", "pixel_1"]


def test_probabilities_in_one_cell_need_the_order():
    data = "label,proba\na,[0.75 0.25]\n"
    assert refusal(data, saying="which is which").field == "classes"
    assert read(data, classes=("b", "a")).probabilities == [{"b": 0.75, "a": 0.25}]


def test_a_file_sorted_by_label_keeps_the_columns_of_later_classes():
    with small_batches():
        content = read("label,a,b,c\n" + "a,.8,.1,.1\n" * 100 + "c,.1,.1,.8\n")
    assert content.probabilities[-1] == {"a": 0.1, "b": 0.1, "c": 0.8}
