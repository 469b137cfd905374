"""Reduce a test set of any size to a `Dataset`, in one pass."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Protocol

import numpy as np

from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data.cells import CellCounter
from hedgemeter.elicitation.data.dataset import NO_POOL, Dataset
from hedgemeter.elicitation.data.examples import Example, ExampleSampler
from hedgemeter.elicitation.data.named import NamedCounter
from hedgemeter.elicitation.data.outputs import Outcomes, Outputs, derived_names
from hedgemeter.elicitation.data.patterns import PatternCounter
from hedgemeter.elicitation.data.predictions import Chunk, Description, Floats, Ints, Sets
from hedgemeter.elicitation.data.priorities import priorities_of
from hedgemeter.elicitation.data.probabilities import stacked
from hedgemeter.elicitation.data.sample import WeightedRows
from hedgemeter.elicitation.data.sampling import RowSampler
from hedgemeter.elicitation.data.statistics import Totals

COUNTED_ROWS = 1 << 16
"""Rows are counted so many at a time, whatever the chunks, so every format gives one result."""
ENOUGH_ROWS = 8000
MOST_PARTS = 16
WIDE_ROWS = 300
"""A chunk with so few rows has large ones, so it is not held in memory to wait for others."""


class Source(Protocol):
    """At least one chunk, and then the classes in the order that the user knows them."""

    @property
    def classes(self) -> Sequence[str]: ...

    def __iter__(self) -> Iterator[Chunk]: ...


def summarise(source: Source, with_examples: bool = True) -> tuple[Dataset, list[Example]]:
    """A test set's `Dataset` and examples. Without examples, it has only counts and no sample."""
    chunks = _merged(source)
    chunk = next(chunks)
    uploaded, names = len(chunk.predictions), [*chunk.predictions, *derived_names(chunk)]
    counter, named = _Counter(names, uploaded), NamedCounter(uploaded)
    examples, rows, seen = ExampleSampler(uploaded, len(names)), RowSampler(), 0
    chunks = chain([chunk], chunks)
    for chunk in chunks:
        outputs = Outputs(chunk)
        counter.add(outputs.outcomes)
        if with_examples:
            priorities = priorities_of(range(seen, seen := seen + len(chunk.labels)))
            examples.add(chunk, outputs, priorities)
            named.add(chunk.labels, list(chunk.predictions.values()))
            # The first derived model, if there is one, gives the likeliest class.
            rows.add(chunk, np.any(~outputs.outcomes.held[: uploaded + 1], axis=0), priorities)
    class_order = _class_order(chunk, source.classes)
    dataset = counter.dataset(source.classes, class_order)
    if not with_examples:
        return dataset, []
    pool, kept = examples.finish(class_order)
    labels = np.array([example.label for example in kept], dtype=np.int16)
    sampled, counted = rows.finish(class_order), named.finish(class_order)
    return replace(dataset, pool=pool, example_labels=labels, rows=sampled, counted=counted), kept


def mean_costs_of(chunks: Iterable[Chunk], classes: Sequence[str], costs: Costs) -> Floats:
    """(M,) What a row costs on average with each model, derived ones too, priced row by row."""
    totals, rows = [], 0
    for chunk in _merged(chunks):
        class_order = _class_order(chunk, classes)
        labels, every = class_order[chunk.labels], Outputs(chunk).sets()
        totals.append([costs.of_sets(labels, sets.relabelled(class_order)).sum() for sets in every])
        rows += len(labels)
    return np.asarray(np.sum(totals, axis=0) / rows)


def of_sets(classes: Sequence[str], labels: Ints, predictions: Mapping[str, Sets]) -> Dataset:
    """A data set without examples, from sets that are all in memory. It scores any costs."""
    sets = tuple(predictions.values())
    sizes = np.array([each.sizes for each in sets], dtype=np.int16)
    held = np.array([each.hold(labels) for each in sets])
    dataset = tabulate(list(predictions), classes, Outcomes(labels.astype(np.int16), sizes, held))
    return replace(dataset, rows=WeightedRows(labels, np.ones(len(labels)), sets))


def tabulate(models: Sequence[str], classes: Sequence[str], outcomes: Outcomes) -> Dataset:
    """A data set without examples, from outcomes that are all in memory."""
    counter = _Counter(models, len(models))
    counter.add(outcomes)
    return counter.dataset(classes, np.arange(len(classes)))


class _Counter:
    """All that is counted over every row."""

    def __init__(self, names: Sequence[str], uploaded: int) -> None:
        self._totals = Totals(names, uploaded)
        self._cells = CellCounter()
        self._patterns = PatternCounter(len(names))
        self._waiting = Outcomes.none(len(names))

    def add(self, outcomes: Outcomes) -> None:
        self._totals.add(outcomes)
        self._waiting = self._waiting.joined(outcomes)
        while len(self._waiting.labels) > COUNTED_ROWS:
            self._count_block()

    def dataset(self, classes: Sequence[str], class_order: Ints) -> Dataset:
        """`class_order` gives the final index of each class."""
        self._count_block()
        cells, patterns = self._cells.finish(class_order), self._patterns.finish(class_order)
        statistics = self._totals.statistics()
        return Dataset(tuple(classes), statistics, NO_POOL, cells, patterns)

    def _count_block(self) -> None:
        block = self._waiting.select(slice(COUNTED_ROWS))
        self._waiting = self._waiting.select(slice(COUNTED_ROWS, None))
        self._cells.add(block)
        self._patterns.add(block)


def _class_order(chunk: Chunk, classes: Sequence[str]) -> Ints:
    """The final index of each class, by the index under which it was met."""
    index_of = {name: index for index, name in enumerate(classes)}
    return np.array([index_of[name] for name in chunk.classes], dtype=np.int16)


def _merged(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Large chunks from small ones: files are read fastest in small, and summarised in large."""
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
