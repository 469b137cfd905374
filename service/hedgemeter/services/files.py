"""The passes over a user's file. Each is a function of the file alone, so it can be offloaded."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np

from hedgemeter import ingest
from hedgemeter.elicitation.data.dataset import Dataset, Profile
from hedgemeter.elicitation.data.examples import Example
from hedgemeter.elicitation.data.predictions import Sets
from hedgemeter.elicitation.data.summary import mean_costs_of, summarise
from hedgemeter.elicitation.decisions.best_sets import best_sets
from hedgemeter.elicitation.notices import model_notices, question_notices, resolution
from hedgemeter.elicitation.stated import as_arrays
from hedgemeter.schemas import costs as wire
from hedgemeter.schemas.datasets import Notice, Scores
from hedgemeter.services.views.datasets import priced
from hedgemeter.store.formats.datasets import encode_dataset

REPLY_CELLS = 1 << 16
"""Sets are written for about so many probabilities at a time."""


def summarised(reading: ingest.Reading, name: str | None) -> tuple[Profile, Dataset, list[Example]]:
    """All that is kept of an upload."""
    dataset, examples = summarise(reading)
    profile = Profile(
        created_at=datetime.now(UTC),
        name=name or reading.name,
        classes=dataset.classes,
        statistics=dataset.statistics,
        resolution=resolution(dataset),
        notices=_likely_mistakes(reading, dataset) + question_notices(dataset),
        columns=reading.columns,
        has_counts=True,
        has_sample=dataset.sample is not None,
    )
    return profile, dataset, examples


def dataset_entries(
    path: Path, media_type: str, hints: ingest.Hints, name: str | None
) -> list[bytes]:
    """The entries of the record that stores this file."""
    return encode_dataset(*summarised(ingest.read(path, media_type, hints), name))


def scoring(path: Path, media_type: str, hints: ingest.Hints, values: float | wire.Costs) -> Scores:
    """Score every model in a file, by a θ or by costs."""
    reading = ingest.read(path, media_type, hints)
    dataset, _ = summarise(reading, with_examples=False)
    models = dataset.statistics.models
    if isinstance(values, wire.Costs):
        known = as_arrays(values, reading.classes)
        if known.names_matter:
            # A summary may not keep every class that the sets name, so the file is read again.
            costs = mean_costs_of(ingest.read(path, media_type, hints), reading.classes, known)
        else:
            costs = dataset.mean_costs(known, range(len(models)))
        theta, is_clipped = known.theta.value.item(), known.theta.clipped.item()
    else:
        costs = np.array([1 - model.utility(values) for model in models])
        theta, is_clipped = values, False
    scored, notices = priced(models, costs), _likely_mistakes(reading, dataset)
    return Scores(theta, is_clipped, dataset.statistics.size, scored, notices, reading.columns)


def best_sets_json(path: Path) -> Iterator[bytes]:
    """The sets for a request's probabilities, as parts of JSON, with its classes unchanged."""
    request = ingest.read_probabilities(path.read_bytes())
    if request.rule:
        mask = request.rule.predict(request.table, request.has_logits, request.names)
    else:
        mask = best_sets(request.table, classes=request.names, **request.settings)
    classes = np.array(request.classes, dtype=object)
    step = max(REPLY_CELLS // len(classes), 1)
    yield b'{"sets":['
    for start in range(0, len(mask), step):
        sets = Sets.from_mask(mask[start : start + step])
        members, ends = classes[sets.members].tolist(), [0, *sets.sizes.cumsum().tolist()]
        listed = msgspec.json.encode([members[first:end] for first, end in pairwise(ends)])
        yield b"," * bool(start) + listed[1:-1]
    yield b"]}"


def _likely_mistakes(reading: ingest.Reading, dataset: Dataset) -> list[Notice]:
    return [*reading.warnings, *model_notices(dataset, reading.levels)]
