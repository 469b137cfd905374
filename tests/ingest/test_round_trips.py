"""Random data sets come back from every format, and damaged files never crash a reader."""

import json
import random
from contextlib import nullcontext, suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hedgemeter.errors import InvalidInput
from tests.ingest.support import AWKWARD, Content, read, small_batches, written

NAMES = [*AWKWARD, "007", "7", "a;b", "[x]", "back\\slash", "猫", "🐈", "two\nlines", "{", "set()"]
TEXT = st.text(st.characters(categories=["L", "N", "P", "Zs"], exclude_characters="=#"), max_size=9)


@st.composite
def data_sets(draw):
    pool = draw(st.sampled_from([NAMES, range(-1, 12)]))
    classes = draw(st.lists(st.sampled_from(pool), min_size=2, max_size=6, unique=True))
    generator = random.Random(draw(st.integers(0, 999)))
    models, texts = draw(st.integers(1, 3)), draw(st.lists(TEXT, min_size=1, max_size=3))
    rows = []
    for row in range(draw(st.integers(1, 40))):
        draws = generator.choices(classes, k=8)
        sets = [
            generator.sample(classes, generator.randint(0, len(classes))) for _ in range(models)
        ]
        rows.append(
            {
                "id": f"row {row}",
                "label": draws[0],
                "predictions": {f"m{at}": members for at, members in enumerate(sets)},
                "probabilities": {str(name): draws.count(name) / 8 for name in classes},
                "text": f"“{generator.choice(texts)}\\”",
            }
        )
    return classes, rows


def flat(rows):
    return pd.json_normalize(rows).rename(columns=lambda name: name.removeprefix("predictions."))


def arrays(classes, rows, key):
    def cell(members):
        return [name in members for name in classes] if key == "masks" else members

    return {
        "classes": classes,
        "ids": [row["id"] for row in rows],
        "labels": [row["label"] for row in rows],
        key: {m: [cell(row["predictions"][m]) for row in rows] for m in rows[0]["predictions"]},
        "probabilities": [list(row["probabilities"].values()) for row in rows],
        "display": [{"text": row["text"]} for row in rows],
    }


WRITERS = {
    "instances.jsonl": lambda _, rows: "\n".join(map(json.dumps, rows)),
    "instances.json": lambda _, rows: json.dumps({"instances": rows}, indent=1),
    "instances.parquet": lambda _, rows: pd.DataFrame(rows).to_parquet(),
    "arrays.json": lambda classes, rows: json.dumps(arrays(classes, rows, "predictions")),
    "masks.json": lambda classes, rows: json.dumps(arrays(classes, rows, "masks")),
    "columns.json": lambda _, rows: flat(rows).to_json(),
    "flat.jsonl": lambda _, rows: flat(rows).to_json(orient="records", lines=True),
    "flat.csv": lambda _, rows: flat(rows).to_csv(),
    "flat.tsv": lambda _, rows: flat(rows).to_csv(sep="\t", decimal=","),
    "flat.parquet": lambda _, rows: flat(rows).to_parquet(row_group_size=7),
    "flat.xlsx": lambda _, rows: written(flat(rows).to_excel),
}


@pytest.mark.parametrize("name", WRITERS)
def test_round_trip(name):
    @settings(max_examples=8 if name.endswith("xlsx") else 25)
    @given(data_sets(), st.booleans())
    def check(data_set, in_parts):
        classes, rows = data_set
        models = tuple(rows[0]["predictions"])
        # Among the classes 0 and 1, only `models` can say that `[0, 1]` is a set.
        hints = {"models": models} if {0, 1} <= set(classes) else {}
        with small_batches(1000) if in_parts else nullcontext():
            content = read(WRITERS[name](classes, rows), name, **hints)
        assert content == Content(
            [str(row["label"]) for row in rows],
            {m: [set(map(str, row["predictions"][m])) for row in rows] for m in models},
            [{name: p for name, p in row["probabilities"].items() if p} for row in rows],
        )
        assert content.ids == [row["id"] for row in rows]
        assert content.displays == [{"text": row["text"]} for row in rows]

    check()


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.endswith("xlsx")])
def test_a_damaged_file_is_read_or_refused(name):
    row = {"predictions": {"m": ["a", "b"]}, "probabilities": {"a": 0.5, "b": 0.5}, "text": "é"}
    rows = [{"id": f"row {at}", "label": label, **row} for at, label in enumerate("aba")]
    whole = WRITERS[name](["a", "b"], rows)
    whole = whole.encode() if isinstance(whole, str) else whole
    generator = random.Random(0)
    refused = 60
    for _ in range(60):
        data = bytearray(whole)
        data[generator.randrange(len(data))] = generator.choice(b"\0\xff\"'[]{},:\n0a\\")
        with suppress(InvalidInput):
            read(bytes(data), name)
            refused -= 1
    assert refused
