import json
import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgemeter.ingest.cells.set_text import parse_plain_lists, parse_set
from hedgemeter.ingest.faults import BadCell

ALPHABET = "ab1 ,'\"\\[]().\n\b\x7f\xa0é猫🐈\U000e0001"
PIECES = [
    *"[]{}()'\",|; \n\\.=<>a1",
    "np.int64(",
    "array(",
    "set(",
    "\\x",
    "\\ud83d",
    "dtype=",
    "...",
]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        *((empty, []) for empty in ["", " ", "[]", "set()", "()", "{}", "∅", "character(0)"]),
        ("['bus' 'opel']", ["bus", "opel"]),
        ("['bus'\n 'opel']", ["bus", "opel"]),
        ("[np.int64(3), np.str_('a)')]", ["3", "a)"]),
        (str(pd.array(["a", "b"])), ["a", "b"]),
        (str(pd.Index(["a", "b"])), ["a", "b"]),
        ("(3,)", ["3"]),
        ("[ 1. 10.]", ["1.", "10."]),
        ("array(['a'], dtype='<U4')", ["a"]),
        ("tensor([1, 2], device='cuda:0')", ["1", "2"]),
        ('c("a", "b")', ["a", "b"]),
        ("{sea lion, seal}", ["sea lion", "seal"]),
        ("sea lion|seal", ["sea lion", "seal"]),
        ("Smith, John", ["Smith, John"]),
        ("(0, 5]", ["(0, 5]"]),
    ],
)
def test_cells(text, items):
    assert parse_set(text) == items


def test_known_classes_settle_what_is_one_class():
    assert parse_set("a, b", {"a", "b"}) == ["a", "b"]
    assert parse_set("[0, 5]", {"[0, 5]"}) == ["[0, 5]"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[0 1 ... 8 9]", "left out"), ("['a', 'b'", "never closed"), ("['a''b']", "cannot be read")],
)
def test_faulty_cells(text, cause):
    with pytest.raises(BadCell, match=cause):
        parse_set(text)


@given(st.lists(st.text(ALPHABET, min_size=1).filter(lambda name: name != "...")))
def test_what_programs_print_comes_back(names):
    array = np.array(names)
    for text in (str(names), str(tuple(names)), json.dumps(names), str(array), str(list(array))):
        assert parse_set(text) == names
        assert parse_plain_lists([text]) in (None, [names])


def test_any_text_is_read_or_refused():
    generator = random.Random(0)
    read = 0
    for _ in range(30_000):
        text = "".join(generator.choices(PIECES, k=generator.randrange(10)))
        with suppress(BadCell):
            items = parse_set(generator.choice(["{}", "[{}]", "['{}']"]).format(text), {"a"})
            assert all(isinstance(item, str) for item in items)
            read += 1
    assert 0 < read < 30_000
