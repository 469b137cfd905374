"""Pick a bounded sample of whole rows from a file of any size. A small file is kept whole.

Rows are *gathered* as they stream past. Half are spread evenly over the file, and half are shared
equally among strata: the rows of one class on which some model errs, and those on which none does.
So rare classes and rare mistakes stay, and each row's weight undoes the preference.

Probabilities are calibrated on all the gathered rows, which are then *thinned*, since every answer
works on those that are kept. Each stratum is sorted by its label's calibrated probability and cut
into runs, and one row of each run is kept. Rows of one run cost much the same, so little is lost.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hedgemeter.elicitation.calibration_fitting import FOLDS, calibrate
from hedgemeter.elicitation.data.predictions import Bools, Chunk, Floats, Ints, Sets
from hedgemeter.elicitation.data.priorities import Reservoir, priorities_of, ranks_in_strata
from hedgemeter.elicitation.data.probabilities import stacked
from hedgemeter.elicitation.data.sample import Sample, WeightedRows

KEPT_ROWS = 2000
"""The most rows with probabilities that are stored."""
MOST_MEMBERS = 2_000_000
"""The most classes that the sample's sets may name between them."""
RUN_POWER = 0.7
"""The hardest share h of a stratum gets the share h to this power of its runs. They are short
there, because those rows hold most of the cost, and decide whether a floor holds."""


class Bound(NamedTuple):
    """How many rows to gather. Many classes lower that, though not below `KEPT_ROWS`."""

    rows: int
    cells: int
    """Rows × classes, which is what the work on a sample grows with."""

    def rows_with(self, classes: int) -> int:
        return min(max(self.cells // classes, KEPT_ROWS), self.rows)


SETS_ONLY = Bound(5000, 100_000)
"""For an upload without probabilities, which has nothing to be thinned by."""
FITTED = Bound(10_000, 400_000)
"""For an upload with probabilities."""
UNSTORED = Bound(100_000, 10_000_000)
"""For `fit_rule`, which stores nothing, and so thins nothing."""


def sample_of(classes: Sequence[str], labels: Ints, probabilities: Floats) -> Sample:
    """The calibrated sample of rows that are all in memory."""
    sampler = RowSampler(UNSTORED, kept_rows=sys.maxsize)
    chunk = Chunk(classes, labels, {}, probabilities)
    sampler.add(chunk, probabilities.argmax(axis=1) != labels, priorities_of(range(len(labels))))
    sample = sampler.finish(np.arange(len(classes)))
    assert isinstance(sample, Sample)
    return sample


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
    """Gathers rows while they stream past, and then makes the sample of them."""

    def __init__(self, fitted: Bound = FITTED, kept_rows: int = KEPT_ROWS) -> None:
        self._fitted, self._kept_rows = fitted, kept_rows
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
        bound = SETS_ONLY if chunk.probabilities is None else self._fitted
        wanted = min(self._wanted, bound.rows_with(classes), self._rows_naming(2 * MOST_MEMBERS))
        self._wanted = wanted

        kept = self._reservoir.add(priorities, strata, wanted, max(wanted // len(counts), 1))
        every = _Arrivals(priorities, strata, sets, chunk.probabilities)
        self._parts.append(every.select(np.flatnonzero(kept)))
        if sum(len(part.strata) for part in self._parts) > 2 * len(self._reservoir.priorities):
            self._parts = [self._still_wanted()]

    def finish(self, class_order: Ints) -> WeightedRows:
        """The sample, calibrated if it has probabilities. `class_order` gives the final classes."""
        part, room = self._still_wanted(), self._rows_naming(MOST_MEMBERS)
        strata, labels = part.strata, class_order[part.strata // 2].astype(np.int16)

        def rows(kept: Ints, runs: Ints | None = None) -> tuple[Ints, Floats, tuple[Sets, ...]]:
            sets = tuple(each.select(kept).relabelled(class_order) for each in part.sets)
            return labels[kept], self._weights(strata[kept], runs), sets

        if part.probabilities is None:
            return WeightedRows(*rows(_first_in_turns(strata, min(self._wanted, room))))

        columns = class_order.argsort()
        raw = part.probabilities.take(columns, axis=1)
        # Folds that were balanced by class would give away how common each rare class is.
        folds = (np.random.default_rng(0).permutation(len(labels)) % FOLDS).astype(np.uint8)
        calibration, without_fold = calibrate(raw, labels, self._weights(strata), folds)
        class_counts = self._counts.reshape(-1, 2).sum(axis=1, dtype=np.float64)[columns]
        kept: Ints = np.arange(len(labels))
        runs = None
        if len(kept) > (most := min(self._kept_rows, room)):
            kept, runs = _thinned(strata, calibration(raw)[kept, labels], most)
        fitted = calibration, without_fold, class_counts
        return Sample(*rows(kept, runs), raw[kept], folds[kept], *fitted, runs)

    def _rows_naming(self, members: int) -> int:
        """About how many rows it takes for their sets to name so many classes."""
        return members * int(self._counts.sum()) // max(self._members, 1)

    def _still_wanted(self) -> _Arrivals:
        """The rows of the reservoir, in order of priority."""
        part = _Arrivals.joined(self._parts)
        order = part.priorities.argsort()
        return part.select(order[part.priorities[order].searchsorted(self._reservoir.priorities)])

    def _weights(self, strata: Ints, runs: Ints | None = None) -> Floats:
        weights = self._counts[strata] / np.bincount(strata, runs)[strata]
        weights *= 1 if runs is None else runs
        # With very long sets, there may be no room for a row of every stratum.
        return np.asarray(weights * (self._counts.sum() / weights.sum()))


def _first_in_turns(strata: Ints, most: int) -> Ints:
    """So many rows: one of each stratum, and then by turns the next of all and the next of each."""
    ranks = ranks_in_strata(strata.astype(np.uint16))
    turns = np.minimum(np.arange(len(ranks)), ranks * np.count_nonzero(ranks == 0))
    return np.sort(np.lexsort((turns, ranks > 0))[:most])


def _thinned(strata: Ints, of_labels: Floats, most: int) -> tuple[Ints, Ints]:
    """One row of each of so many runs, like beside like, and the runs' lengths."""
    sizes = np.bincount(strata)
    quotas = np.bincount(strata[_first_in_turns(strata, most)], minlength=len(sizes))
    order = np.lexsort((of_labels, strata, strata % 2))
    order = order[quotas[strata[order]] > 0]
    own = strata[order]
    ranks = ranks_in_strata(own.astype(np.uint16))
    # Rounding up gives a stratum's hardest row a run of its own, on which the highest floors rest.
    run_numbers = np.minimum(ranks, np.ceil((quotas[own] - 1) * (ranks / sizes[own]) ** RUN_POWER))
    starts = np.flatnonzero((ranks == 0) | (np.diff(run_numbers, prepend=0) > 0))
    # Rows are in order of priority, so the first of a run is as good as a random one.
    return np.minimum.reduceat(order, starts), np.diff(starts, append=len(order)).astype(np.int32)
