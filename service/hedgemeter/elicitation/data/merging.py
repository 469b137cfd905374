"""Large chunks from small ones: files are read fastest in small, and summarised in large."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hedgemeter.elicitation.data.predictions import Chunk, Description, Ints, Sets
from hedgemeter.elicitation.data.probabilities import stacked

ENOUGH_ROWS = 8000
MOST_PARTS = 16
WIDE_ROWS = 300
"""A chunk with so few rows was cut short by their size, and must not be held for long."""


def merged(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    waiting: list[Chunk] = []
    for chunk in chunks:
        waiting.append(chunk)
        rows = sum(len(each.labels) for each in waiting)
        if rows >= ENOUGH_ROWS or len(waiting) == MOST_PARTS or len(chunk.labels) <= WIDE_ROWS:
            yield _joined(waiting)
            waiting = []
    if waiting:
        yield _joined(waiting)


def _joined(chunks: Sequence[Chunk]) -> Chunk:
    if len(chunks) == 1:
        return chunks[0]
    classes = chunks[-1].classes
    starts = np.cumsum([0, *(len(chunk.labels) for chunk in chunks)])
    describers = [chunk.describe for chunk in chunks]

    def describe(rows: Ints) -> list[Description]:
        owners = np.searchsorted(starts, rows, side="right") - 1
        found = {
            owner: iter(describers[owner](rows[owners == owner] - starts[owner]))
            for owner in set(owners.tolist())
        }
        return [next(found[owner]) for owner in owners.tolist()]

    predictions = {
        model: Sets.joined([chunk.predictions[model] for chunk in chunks])
        for model in chunks[0].predictions
    }
    tables = [chunk.probabilities for chunk in chunks if chunk.probabilities is not None]
    labels = np.concatenate([chunk.labels for chunk in chunks])
    return Chunk(classes, labels, predictions, stacked(tables) if tables else None, describe)
