"""Whatever its shape, an upload gives the right result or names the cause, and advice is sound."""

import re

import numpy as np
import pytest

from hedgemeter.ingest import in_plain_words
from tests.ingest.known_table import (
    BINARY,
    FROM_0,
    FROM_1,
    HAM,
    SPACED,
    TREES,
    File,
    Known,
    assert_right,
    read_following_advice,
)
from tests.ingest.shapes import BOOKKEEPING, SHAPES, records
from tests.ingest.support import limited

API_WORDS = r"`(label|id|models|probabilities|logits|display|ignore|classes|levels)[`=]"
KEYS = {"smiles", "row", "id", "obs_id"}


def check(name, size, seed=0, order=None):
    classes, write = SHAPES[name]
    file = write(known := Known(classes, size, seed, order))
    content, refusals = read_following_advice(file, known)
    assert not refusals or (file.refused and re.search(file.refused, refusals[0])), refusals
    assert not any(re.search(API_WORDS, in_plain_words(each)) for each in refusals), refusals
    assert (content is None) == file.final, refusals or content.columns
    if content:
        assert_right(content, file, known)
        assert set(content.having("display")) - KEYS == set(file.shown)
        warned = " ".join(notice.message for notice in content.reading.warnings)
        dropped = set(content.having("ignored")) - set(content.reading.layout.hints.ignore)
        assert all(repr(name) in warned for name in dropped), warned


@pytest.mark.parametrize("name", SHAPES)
def test_a_small_file(name):
    check(name, 36)


@pytest.mark.parametrize("name", SHAPES)
def test_a_sorted_file_of_many_batches(name):
    with limited(BATCH_ROWS=60, BATCH_BYTES=3000):
        check(name, 300, order="label")


# In a dozen rows, a true label may well be in every set.
@pytest.mark.parametrize("name", [name for name in SHAPES if "is in every set" not in name])
def test_a_tiny_file_is_never_misread(name):
    classes, write = SHAPES[name]
    file = write(known := Known(classes, 12))
    content, _ = read_following_advice(file, known)
    if content and not file.final:
        assert_right(content, file, known)


def random_layout(known, random):
    """The models, each in a form of its own, among columns that are no model."""

    def pick(*choices):
        return choices[random.integers(len(choices))]

    def forms(name, sets, mask):
        return pick(
            {name: sets},
            {name: known.joined(pick("|", "/", ", ", " or ", "+"), sets)},
            {name: known.scored(sets)},
            {name: records(known, sets)},
            {name: mask.tolist()},
            known.spread(pick(name + "_{}", "{}." + name), mask.astype(pick(int, bool))),
        )

    models = [known.sets]
    parts = [{pick("label", "y_true", "Truth"): known.labels}]
    parts.append(forms(pick("lac", "mine", "pred_set"), known.sets, known.mask))
    if pick(True, False):
        models.append(known.wide)
        parts.append(forms(pick("aps", "theirs"), known.wide, known.wide_mask))
    models.append(known.top)
    parts.append({pick("y_pred", "forest", "prediction"): known.top})
    if probabilities := pick(True, False):
        packed = {"proba": pick(known.chances.tolist(), known.scored(known.ranking))}
        parts.append(pick(packed, known.spread(pick("p_{}", "{}_prob", "P({})"), known.chances)))
    extras = {name: cells(known) for name, cells in BOOKKEEPING.items()} | {
        "id": known.ids,
        "label_text": known.labels,
        "girth": known.girth,
        "age": random.integers(18, 90, known.size),
        "fold": random.integers(3, size=known.size),
        "site": random.choice(["north", "south"], known.size),
        "text": [f"Seen by the ash, day {n}." for n in range(known.size)],
        "embedding": random.normal(size=(known.size, 4)).tolist(),
        "input_ids": random.integers(30_000, size=(known.size, 5)).tolist(),
    }
    parts += [{name: extras[name]} for name in random.choice(list(extras), 6, replace=False)]
    table = {
        name: cells for at in random.permutation(len(parts)) for name, cells in parts[at].items()
    }
    return File(
        table, models, probabilities, pick("csv", "jsonl", "parquet"), not_models=(*extras,)
    )


@pytest.mark.parametrize("seed", range(200))
def test_a_random_layout_gives_the_known_result_or_a_refusal(seed):
    random = np.random.default_rng(seed)
    classes = [TREES, SPACED, FROM_0, FROM_1, BINARY, HAM][seed % 6]
    known = Known(
        classes, random.choice([8, 40, 200]), seed, random.choice([None, "label", "prediction"])
    )
    file = random_layout(known, random)
    with limited(BATCH_ROWS=64):
        content, refusals = read_following_advice(file, known)
    if content:
        assert_right(content, file, known)
    else:
        # Only a mask of two classes can be mistaken for a set in a way that no parameter settles.
        assert known.size < 10 or "may be a set of two classes or a mask" in refusals[0], refusals
