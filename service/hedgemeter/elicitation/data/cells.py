"""Exact counts of a test set's predictions, from which the mean of any costs follows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data.outputs import Outcomes
from hedgemeter.elicitation.data.predictions import Bools, Floats, Ints

BITS = 16
"""How many bits a size or a class takes in a cell's key."""


class Counts(NamedTuple):
    """How many instances there are in each of C cells. Empty cells are left out."""

    models: Ints
    labels: Ints
    sizes: Ints
    counts: NDArray[Any]
    """Whole numbers, unless they have been weighted."""

    def select(self, cells: Bools) -> "Counts":
        return Counts(*(column[cells] for column in self))

    def totals(self, by: Ints, models: int, width: int) -> NDArray[Any]:
        """(models, width) The counts summed for each model and each value of `by`."""
        places = np.ravel_multi_index((self.models, by), (models, width))
        totals = np.bincount(places, self.counts, models * width)
        return totals.astype(self.counts.dtype).reshape(-1, width)


@dataclass(frozen=True, eq=False)
class Cells:
    """The predictions of M models over K classes, counted by true class and set size."""

    class_counts: NDArray[Any]
    """(K,) How many instances each class has."""
    size_counts: NDArray[Any]
    """(M, largest size + 1) How many sets of each size each model has, right or wrong."""
    missed: Counts
    """The sets that leave out the true class, in order of model and size."""
    held: Counts
    """The sets that hold it."""

    @cached_property
    def instances(self) -> int:
        return round(float(self.class_counts.sum()))

    def at(self, prevalence: Floats | None) -> "Cells":
        """The counts that a test set of this size would have with these shares of the classes."""
        if prevalence is None:
            return self
        ratios = class_ratios(self.class_counts, prevalence)
        missed, held = (
            part._replace(counts=part.counts * ratios[part.labels])
            for part in (self.missed, self.held)
        )
        shape = self.size_counts.shape
        size_counts = missed.totals(missed.sizes, *shape) + held.totals(held.sizes, *shape)
        return Cells(self.class_counts * ratios, size_counts, missed, held)

    @cached_property
    def missed_by_class(self) -> NDArray[Any]:
        """(M, K) How many instances of each class each model misses."""
        return self.missed.totals(self.missed.labels, len(self.size_counts), len(self.class_counts))

    def mean_costs(self, costs: Costs, models: Sequence[int] | None = None) -> Floats:
        """(..., M) What an instance costs on average with each model, or with those given.

        Only misses, handling and harm count. The curves by size need reach only to the largest set.
        Draws in float32 stay in float32.
        """
        precision = costs.miss.dtype
        misses, owners, sizes = self._columns
        chosen = np.arange(len(self.size_counts)) if models is None else np.asarray(models)
        owned = (owners[:, None] == chosen).astype(precision)
        harms = (costs.miss @ misses.astype(precision, copy=False)) * costs.harm[..., sizes]
        size_counts = self.size_counts[chosen].T.astype(precision)
        totals = costs.handling[..., : len(size_counts)] @ size_counts + harms @ owned
        return np.asarray(totals / self.instances)

    @cached_property
    def _columns(self) -> tuple[Floats, Ints, Ints]:
        """(K, J) The misses by class in each of J columns, then each column's model and size."""
        models, labels, sizes, counts = self.missed
        starts = np.diff(models.astype(np.int64) << BITS | sizes, prepend=-1) > 0
        misses = np.zeros((len(self.class_counts), starts.sum()), dtype=np.float32)
        misses[labels, starts.cumsum() - 1] = counts
        return misses, models[starts], sizes[starts]


def class_ratios(class_counts: NDArray[Any], prevalence: Floats | None) -> Floats:
    """(K,) How many times as common each class is in production as it is among these counts."""
    if prevalence is None:
        return np.ones(len(class_counts))
    return np.asarray(prevalence * class_counts.sum() / np.where(class_counts, class_counts, 1))


class CellCounter:
    """Counts `Cells` while rows stream past."""

    def __init__(self) -> None:
        self._keys: Ints = np.empty(0, dtype=np.int64)
        """Sorted. From the high bits down: the model, the size, whether it is held, the class."""
        self._counts: Ints = np.empty(0, dtype=np.int64)

    def add(self, block: Outcomes) -> None:
        keys, counts = [self._keys], [self._counts]
        for model, codes in enumerate(2 * block.sizes + block.held):
            cells, count = np.unique(
                codes.astype(np.int32) << BITS | block.labels, return_counts=True
            )
            keys.append(cells.astype(np.int64) | model << 2 * BITS)
            counts.append(count)
        self._keys, slots = np.unique(np.concatenate(keys), return_inverse=True)
        self._counts = np.bincount(slots, np.concatenate(counts)).astype(np.int64)

    def finish(self, class_order: Ints) -> Cells:
        """The cells of all the rows. `class_order` gives the final index of each class."""
        models, codes, labels = (self._keys >> shift & 2**BITS - 1 for shift in (2 * BITS, BITS, 0))
        sizes, held = codes // 2, codes % 2 > 0
        every = Counts(models, class_order[labels], sizes, self._counts)
        size_counts = every.totals(sizes, models[-1] + 1, sizes.max() + 1)
        class_counts = every.totals(every.labels, models[-1] + 1, len(class_order))[0]
        return Cells(class_counts, size_counts, every.select(~held), every.select(held))
