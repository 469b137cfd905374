import numpy as np
import pandas as pd
import pytest

from hedgemeter.class_names import NotAClass, class_name, in_natural_order

SPELLINGS = {
    "3": [3, 3.0, "3", "3.0", " 3 ", np.int8(3), np.float32(3), "np.int64(3)", "tensor(3)"],
    "true": [True, np.True_, "True", "TRUE"],
    "0.1": [0.1, np.float32(0.1), "0.1"],
    "10000000000000000": [1e16, 10**16],
    "café": ["café", "cafe\u0301", np.str_("café")],
    "007": ["007"],
    "Cat": ["Cat"],
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_of_a_class_has_one_name(name):
    assert {class_name(value) for value in [name, *SPELLINGS[name]]} == {name}
    assert {type(class_name(value)) for value in SPELLINGS[name]} == {str}


@pytest.mark.parametrize(
    "value", [None, " ", np.nan, np.float32("nan"), pd.NA, ["a"], {"a": 1}, b"a", "a\0", "a" * 257]
)
def test_what_is_no_class_is_refused(value):
    with pytest.raises(NotAClass):
        class_name(value)


def test_numbers_are_ordered_by_value_and_come_before_words():
    assert in_natural_order(["b", "10", "A", "9"]) == ["9", "10", "A", "b"]
