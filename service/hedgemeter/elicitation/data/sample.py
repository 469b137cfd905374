"""A bounded sample of whole rows: the label, the uploaded models' sets, and the probabilities.

A small file is kept whole. Of a large one, half the sample is spread evenly over the file, and half
is shared equally among strata: the rows of one class on which some model errs, and those on which
none does. So rare classes and rare mistakes stay, and each row's weight undoes the preference.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from hedgemeter.elicitation.calibration import Calibration, out_of_fold
from hedgemeter.elicitation.calibration_fitting import FOLDS, calibrate
from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data.cells import class_ratios
from hedgemeter.elicitation.data.predictions import Bools, Chunk, Floats, Ints, Sets
from hedgemeter.elicitation.data.priorities import Reservoir, priorities_of, ranks_in_strata
from hedgemeter.elicitation.data.probabilities import stacked

FEWEST_ROWS = 2000
MOST_MEMBERS = 2_000_000
"""The most classes that the sample's sets may name between them."""


class Bound(NamedTuple):
    """How large a sample may be. Many classes lower its rows, though not below `FEWEST_ROWS`."""

    rows: int
    cells: int
    """Rows × classes, which is what the work on a sample grows with."""


KEPT = Bound(5000, 100_000)
"""For the stored sample. Answers would be quicker with fewer rows, but high floors need them."""
FITTED = Bound(10_000, 400_000)
"""For the larger sample on which an upload's calibration is fitted."""
UNSTORED = Bound(100_000, 10_000_000)
"""For the sample of `fit_rule`, which stores nothing."""
WHOLE = Bound(sys.maxsize, sys.maxsize)
"""Keeps every row that was calibrated on."""


@dataclass(frozen=True, eq=False)
class WeightedRows:
    """n rows that, with their weights, stand for the whole test set."""

    labels: Ints
    weights: Floats
    """(n,) How many rows of the file each stands for."""
    sets: tuple[Sets, ...]
    """Each uploaded model's sets."""

    def select(self, rows: Ints) -> Self:
        sets = tuple(each.select(rows) for each in self.sets)
        return replace(self, labels=self.labels[rows], weights=self.weights[rows], sets=sets)

    def costs(self, costs: Costs, models: Sequence[int]) -> Floats:
        """(len(models), n) What each row costs one person, with each of these uploaded models."""
        each = [costs.of_sets(self.labels, self.sets[model]) for model in models]
        return np.reshape(each, (len(models), len(self.labels)))

    def mean(self, values: Floats | Bools) -> Floats:
        """(...) The estimate over the test set, from (..., n) values."""
        return np.asarray(values @ self.weights / self.weights.sum())

    def standard_error(self, values: Floats) -> Floats:
        """(...) The standard error of `mean`."""
        return standard_error(values, self.weights)


@dataclass(frozen=True, eq=False)
class Sample(WeightedRows):
    """Rows with a classifier's probabilities, and the calibration of those."""

    raw: Floats
    """(n, K) As they were uploaded, in float32."""
    folds: Ints
    calibration: Calibration
    """Fitted on every fold. It is the one that a rule uses."""
    without_fold: tuple[Calibration, ...]
    class_counts: Floats
    """(K,) How many rows of the whole test set each class has."""

    @cached_property
    def probabilities(self) -> Floats:
        """(n, K) Each row, calibrated without the help of its own fold."""
        return out_of_fold(self.without_fold, self.raw, self.folds)

    @property
    def doubt(self) -> float:
        """The excess that a rule is expected to have because its calibration saw so few rows.

        The yardstick is a rule from `FEWEST_ROWS` rows. The formula is a rough fit to public data.
        """
        return max(float(self.class_counts.sum() ** -0.5 - FEWEST_ROWS**-0.5), 0)

    def select(self, rows: Ints) -> Self:
        return replace(super().select(rows), raw=self.raw[rows], folds=self.folds[rows])

    def at(self, prevalence: Floats | None) -> Self:
        """The sample as it would be if the classes had these shares."""
        if prevalence is None:
            return self
        ratios = class_ratios(self.class_counts, prevalence)
        return replace(
            self,
            weights=self.weights * ratios[self.labels],
            calibration=self.calibration.shifted(ratios),
            without_fold=tuple(each.shifted(ratios) for each in self.without_fold),
            class_counts=self.class_counts * ratios,
        )


def sample_of(classes: Sequence[str], labels: Ints, probabilities: Floats) -> Sample:
    """The calibrated sample of rows that are all in memory."""
    sampler = RowSampler(fitted=UNSTORED, kept=WHOLE)
    chunk = Chunk(classes, labels, {}, probabilities)
    sampler.add(chunk, probabilities.argmax(axis=1) != labels, priorities_of(range(len(labels))))
    sample = sampler.finish(np.arange(len(classes)))
    assert isinstance(sample, Sample)
    return sample


def standard_error(values: Floats, weights: Floats, seen: Floats | None = None) -> Floats:
    """(...) Of the weighted mean of (..., n) values. `seen` counts the rows that had each value."""
    seen = np.ones(len(weights)) if seen is None else seen
    total, rows = weights.sum(), seen.sum()
    deviations = values - (values @ weights / total)[..., None]
    variance = np.square(deviations) @ (np.square(weights) / seen) / total**2
    return np.asarray(np.sqrt(variance * rows / max(rows - 1, 1)))


@dataclass(frozen=True, eq=False)
class _Arrivals:
    """Rows that entered the reservoir. Later rows may since have displaced them."""

    priorities: Ints
    strata: Ints
    """Twice the class, plus 1 for a mistake."""
    sets: Sequence[Sets]
    probabilities: Floats | None

    @classmethod
    def joined(cls, parts: Sequence["_Arrivals"]) -> Self:
        tables = [part.probabilities for part in parts if part.probabilities is not None]
        return cls(
            np.concatenate([part.priorities for part in parts]),
            np.concatenate([part.strata for part in parts]),
            [Sets.joined(each) for each in zip(*(part.sets for part in parts), strict=True)],
            stacked(tables) if tables else None,
        )

    def select(self, rows: Ints) -> "_Arrivals":
        table = None if self.probabilities is None else self.probabilities.take(rows, axis=0)
        return _Arrivals(
            self.priorities[rows],
            self.strata[rows],
            [each.select(rows) for each in self.sets],
            None if table is None else table.astype(np.float32, copy=False),
        )


class RowSampler:
    """Gathers the sample while rows stream past. It may calibrate on more rows than it keeps."""

    def __init__(self, fitted: Bound = FITTED, kept: Bound = KEPT) -> None:
        self._fitted, self._kept = fitted, kept
        self._reservoir = Reservoir()
        self._parts: list[_Arrivals] = []
        self._counts: Ints = np.zeros(0, dtype=np.int64)
        """How many rows each stratum has had."""
        self._members = 0
        self._wanted = fitted.rows

    def add(self, chunk: Chunk, mistaken: Bools, priorities: Ints) -> None:
        classes = len(chunk.classes)
        sets, strata = list(chunk.predictions.values()), 2 * chunk.labels + mistaken
        counts = np.bincount(strata, minlength=2 * classes)
        counts[: len(self._counts)] += self._counts
        self._counts = counts
        self._members += sum(len(each.members) for each in sets)
        bound = self._kept if chunk.probabilities is None else self._fitted
        wanted = self._wanted = min(self._wanted, self._most_rows(bound, 2 * MOST_MEMBERS))

        kept = self._reservoir.add(priorities, strata, wanted, max(wanted // len(counts), 1))
        every = _Arrivals(priorities, strata, sets, chunk.probabilities)
        self._parts.append(every.select(np.flatnonzero(kept)))
        if sum(len(part.strata) for part in self._parts) > 2 * len(self._reservoir.priorities):
            self._parts = [self._still_wanted()]

    def finish(self, class_order: Ints) -> WeightedRows:
        """The sample, calibrated if it has probabilities. `class_order` gives the final classes."""
        part = self._still_wanted()
        labels = class_order[part.strata // 2].astype(np.int16)
        ranks = ranks_in_strata(part.strata.astype(np.uint16))
        turns = np.minimum(np.arange(len(ranks)), ranks * np.count_nonzero(self._counts))
        most = self._most_rows(self._kept, MOST_MEMBERS)
        kept = np.sort(np.lexsort((turns, ranks > 0))[:most])
        sets = tuple(each.select(kept).relabelled(class_order) for each in part.sets)
        rows = labels[kept], self._weights(part.strata[kept]), sets
        if part.probabilities is None:
            return WeightedRows(*rows)

        columns = class_order.argsort()
        raw = part.probabilities.take(columns, axis=1)
        # Folds that were balanced by class would give away how common each rare class is.
        folds = (np.random.default_rng(0).permutation(len(labels)) % FOLDS).astype(np.uint8)
        fitted = calibrate(raw, labels, self._weights(part.strata), folds)
        class_counts = self._counts.reshape(-1, 2).sum(axis=1, dtype=np.float64)[columns]
        return Sample(*rows, raw[kept], folds[kept], *fitted, class_counts)

    def _most_rows(self, bound: Bound, members: int) -> int:
        classes = len(self._counts) // 2
        by_classes = min(max(bound.cells // classes, FEWEST_ROWS), bound.rows)
        return min(by_classes, members * int(self._counts.sum()) // max(self._members, 1))

    def _still_wanted(self) -> _Arrivals:
        """The rows of the reservoir, in order of priority."""
        part = _Arrivals.joined(self._parts)
        order = part.priorities.argsort()
        return part.select(order[part.priorities[order].searchsorted(self._reservoir.priorities)])

    def _weights(self, strata: Ints) -> Floats:
        weights = self._counts[strata] / np.bincount(strata)[strata]
        # With very long sets, there may be no room for a row of every stratum.
        return np.asarray(weights * (self._counts.sum() / weights.sum()))
