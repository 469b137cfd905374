"""The map that recalibrates a classifier's probabilities. `calibration_fitting` finds one.

With x the logarithms of a row's probabilities, the calibrated row is

    softmax(x / temperature + biases + matrix · x)
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.data.probabilities import completed, softmax

LEAST_RATIO = 1e-30


@dataclass(frozen=True, eq=False)
class Calibration:
    """A map from a classifier's probabilities to calibrated ones, over K classes."""

    smallest: float
    """A lower probability counts as this one, so that a zero has a logarithm."""
    temperature: float
    biases: Floats
    """(K,)"""
    matrix: Floats | None = None
    """(K, K) By calibrated class, and then by the classifier's."""
    curve: Floats | None = None
    """(J, 2) For two classes: points from the second's log-odds to what they should be."""

    def __call__(self, probabilities: Floats) -> Floats:
        """(n, K) The calibrated rows, in the precision of those given."""
        logs = np.maximum(completed(probabilities), self.smallest)
        np.log(logs, out=logs)
        logits = logs / self.temperature
        if self.curve is not None:
            logits[:, 1] = logits[:, 0] + np.interp(logs[:, 1] - logs[:, 0], *self.curve.T)
        logits += self.biases.astype(logs.dtype)
        if self.matrix is not None:
            logits += logs @ self.matrix.T.astype(logs.dtype)
        return softmax(logits)

    def shifted(self, ratios: Floats) -> "Calibration":
        """For a population in which each class is so many times as common (Bayes' rule)."""
        return replace(self, biases=self.biases + np.log(np.maximum(ratios, LEAST_RATIO)))


def out_of_fold(without_fold: Sequence[Calibration], probabilities: Floats, folds: Ints) -> Floats:
    """(n, K) Each row, under the calibration that was fitted without its fold."""
    calibrated = np.empty_like(probabilities)
    for fold, calibration in enumerate(without_fold):
        rows = np.flatnonzero(folds == fold)
        # Column by column in memory, because numpy is slow along short rows.
        calibrated[rows] = calibration(np.asfortranarray(probabilities.take(rows, axis=0)))
    return calibrated
