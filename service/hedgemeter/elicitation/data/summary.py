"""Reduce a test set of any size to a `Dataset`, in one pass."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Protocol

import numpy as np

from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data.cells import CellCounter
from hedgemeter.elicitation.data.dataset import NO_POOL, Dataset, Pool
from hedgemeter.elicitation.data.examples import Example
from hedgemeter.elicitation.data.merging import merged
from hedgemeter.elicitation.data.named import NamedCounter
from hedgemeter.elicitation.data.outputs import Outcomes, Outputs, derived_names
from hedgemeter.elicitation.data.patterns import PatternCounter
from hedgemeter.elicitation.data.predictions import Chunk, Floats, Ints, Sets
from hedgemeter.elicitation.data.sample import Rows, RowSampler
from hedgemeter.elicitation.data.sampling import Sampler
from hedgemeter.elicitation.data.statistics import Totals

COUNTED_ROWS = 1 << 16
"""Rows are counted so many at a time, whatever the chunks, so every format gives one result."""


class Source(Protocol):
    """At least one chunk, and then the classes in the order that the user knows them."""

    @property
    def classes(self) -> Sequence[str]: ...

    def __iter__(self) -> Iterator[Chunk]: ...


def summarise(source: Source, with_examples: bool = True) -> tuple[Dataset, list[Example]]:
    """A test set's `Dataset` and examples. Without those, it can be scored but not asked about."""
    chunks = merged(source)
    chunk = next(chunks)
    uploaded, names = len(chunk.predictions), [*chunk.predictions, *derived_names(chunk)]
    counter, sampler = _Counter(names, uploaded), Sampler(uploaded, len(names))
    named, rows = NamedCounter(uploaded), RowSampler()
    chunks = chain([chunk], chunks)
    for chunk in chunks:
        outputs = Outputs(chunk)
        counter.add(outputs.outcomes)
        if with_examples:
            sampler.add(chunk, outputs)
            named.add(chunk.labels, list(chunk.predictions.values()))
            rows.add(chunk, mistaken=np.any(~outputs.outcomes.held[: uploaded + 1], axis=0))
    index_of = {name: index for index, name in enumerate(source.classes)}
    class_order = np.array([index_of[name] for name in chunk.classes], dtype=np.int16)
    pool, outcomes, examples = sampler.finish(class_order)
    dataset = counter.dataset(source.classes, class_order, pool, outcomes)
    if with_examples:
        dataset = replace(dataset, rows=rows.finish(class_order), counted=named.finish(class_order))
    return dataset, examples


def mean_costs_of(chunks: Iterable[Chunk], classes: Sequence[str], costs: Costs) -> Floats:
    """(M,) What a row costs on average with each model, derived ones too, priced row by row."""
    index_of = {name: index for index, name in enumerate(classes)}
    totals, rows = [], 0
    for chunk in merged(chunks):
        class_order = np.array([index_of[name] for name in chunk.classes])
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
    return replace(dataset, rows=Rows(labels, np.ones(len(labels)), sets))


def tabulate(models: Sequence[str], classes: Sequence[str], outcomes: Outcomes) -> Dataset:
    """A data set without examples, from outcomes that are all in memory."""
    counter = _Counter(models, len(models))
    counter.add(outcomes)
    return counter.dataset(classes, np.arange(len(classes)), NO_POOL, Outcomes.none(len(models)))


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

    def dataset(
        self, classes: Sequence[str], class_order: Ints, pool: Pool, of_examples: Outcomes
    ) -> Dataset:
        """`class_order` gives the final index of each class."""
        self._count_block()
        cells, patterns = self._cells.finish(class_order), self._patterns.finish(class_order)
        statistics = self._totals.statistics()
        return Dataset(tuple(classes), statistics, pool, cells, of_examples, patterns)

    def _count_block(self) -> None:
        block = self._waiting.select(slice(COUNTED_ROWS))
        self._waiting = self._waiting.select(slice(COUNTED_ROWS, None))
        self._cells.add(block)
        self._patterns.add(block)
