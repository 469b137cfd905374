"""Whole rows of a test set: the label, the uploaded models' sets, and the probabilities.

`sampling` picks them. Each has a weight, so that together they stand for every row.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from hedgemeter.elicitation.calibration import Calibration, out_of_fold
from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data.cells import class_ratios
from hedgemeter.elicitation.data.predictions import Bools, Floats, Ints, Sets

YARDSTICK_ROWS = 2000
"""Excess is measured against a rule that was calibrated on so many rows."""


@dataclass(frozen=True, eq=False)
class WeightedRows:
    """n rows that, with their weights, stand for the whole test set."""

    labels: Ints
    weights: Floats
    """(n,) How many rows of the file each stands for."""
    sets: tuple[Sets, ...]
    """Each uploaded model's sets."""

    def costs(self, costs: Costs, models: Sequence[int]) -> Floats:
        """(len(models), n) What each row costs one person, with each of these uploaded models."""
        each = [costs.of_sets(self.labels, self.sets[model]) for model in models]
        return np.reshape(each, (len(models), len(self.labels)))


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
    runs: Ints | None = None
    """(n,) The length of the run of like rows from which each was drawn. None if all are 1."""

    @cached_property
    def probabilities(self) -> Floats:
        """(n, K) Each row, calibrated without the help of its own fold."""
        return out_of_fold(self.without_fold, self.raw, self.folds)

    @property
    def run_lengths(self) -> Floats:
        return np.ones(len(self.labels)) if self.runs is None else self.runs.astype(float)

    @property
    def doubt(self) -> float:
        """The excess that a rule is expected to have because its calibration saw so few rows.

        The formula is a rough fit to public data.
        """
        return max(float(self.class_counts.sum() ** -0.5 - YARDSTICK_ROWS**-0.5), 0)

    def mean(self, values: Floats | Bools) -> Floats:
        """(...) The estimate over the test set, from (..., n) values."""
        return np.asarray(values @ self.weights / self.weights.sum())

    def standard_error(self, values: Floats) -> Floats:
        """(...) Of `mean`: the error of all the runs' rows, and that of drawing one from each run.

        Neighbouring runs are alike, so their difference stands in for the spread within one.
        """
        shares, runs = self.weights / self.weights.sum(), self.run_lengths
        of_draws = np.square(np.diff(values)) @ (np.square(shares) * (1 - 1 / runs))[1:] / 2
        return np.asarray(np.hypot(standard_error(values, shares, runs), np.sqrt(of_draws)))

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


def standard_error(values: Floats, weights: Floats, seen: Floats | None = None) -> Floats:
    """(...) Of the weighted mean of (..., n) values. `seen` counts the rows that had each value."""
    seen = np.ones(len(weights)) if seen is None else seen
    total, rows = weights.sum(), seen.sum()
    deviations = values - (values @ weights / total)[..., None]
    variance = np.square(deviations) @ (np.square(weights) / seen) / total**2
    return np.asarray(np.sqrt(variance * rows / max(rows - 1, 1)))
