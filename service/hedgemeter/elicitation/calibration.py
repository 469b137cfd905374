"""Recalibrate a classifier's probabilities on labelled rows.

With x the logarithms of a row's probabilities, the calibrated row is

    softmax(x / temperature + biases + matrix · x)

There are three nested families: a temperature alone (Guo et al., 2017), with a bias for each class
(Alexandari et al., 2020), and with a ridge-penalised matrix too (Kull et al., 2019). Each is a
multinomial logistic regression, fitted by Newton's method, and cross-validation chooses among them.

With two classes a matrix could turn the classifier's order round, so that a rule would be no
threshold. There, an isotonic curve of the log-odds takes its place (Zadrozny and Elkan, 2002).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.data.probabilities import completed, softmax

FOLDS = 5
FEW_ROWS = 100
"""With fewer, only a temperature is fitted."""
ROWS_PER_CLASS = 20
"""With fewer, a temperature alone is chosen unless the biases are clearly better."""
MOST_MATRIX_CLASSES = 12
MOST_COUPLED = 200
"""With more coefficients, Newton's method uses only the diagonal of their curvature."""
SMALLEST = (0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-6, 1e-12, 1e-30)
USUAL_SMALLEST = 1e-6
LEAST_FLOAT32 = 1e-45
SCALE_SD, BIAS_SD, MATRIX_SD = 2.0, 2.0, 0.3
"""Of the normal priors on 1 / temperature, on a bias, and on a standardised entry of the matrix."""
SIMPLEST_MARGIN, WIDEST_MARGIN = 1.0, 2.0
"""By how many standard errors the simplest and the widest family must win in cross-validation."""
MOST_STEPS = 30
SEARCHED_CELLS = 400_000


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
        return replace(self, biases=self.biases + np.log(np.maximum(ratios, SMALLEST[-1])))


def calibrate(
    probabilities: Floats, labels: Ints, weights: Floats, folds: Ints
) -> tuple[Calibration, tuple[Calibration, ...]]:
    """The calibration fitted on every row, and for each fold the one fitted without it."""
    rows, classes = probabilities.shape
    # Classes come first, because numpy sums over a short last axis slowly.
    table = np.ascontiguousarray(completed(probabilities).T, dtype=np.float32)
    weights = (weights / weights.mean()).astype(np.float32)
    logs = np.maximum(table, SMALLEST[-1])
    np.log(logs, out=logs)
    constant = np.ones((1 if rows >= FEW_ROWS else 0, rows), dtype=np.float32)
    smallest, start = _best_smallest(logs, labels, weights, constant)
    np.maximum(logs, np.float32(np.log(smallest)), out=logs)

    def validated(family: _Family, start: _Fit) -> _Validated:
        return _Validated.of(family, family.fit(start, weights), weights, folds)

    family = _Family(logs, labels, smallest, constant[:0])
    simplest = validated(family, family.at(start[:1]))
    family, is_sparse = _Family(logs, labels, smallest, constant), rows < ROWS_PER_CLASS * classes
    if rows < FEW_ROWS or (
        is_sparse and not family.is_promising(family.like(simplest.on_all), weights)
    ):
        return simplest.on_all, simplest.without_fold
    usual, widest = validated(family, family.at(start)), None
    margin = -SIMPLEST_MARGIN if is_sparse else SIMPLEST_MARGIN
    chosen = simplest if simplest.beats(usual, weights, margin) else usual
    if classes == 2:
        widest = _isotonic(table, labels, weights, folds)
    elif classes <= MOST_MATRIX_CLASSES:
        family = family.with_matrix()
        fit = family.like(usual.on_all)
        widest = validated(family, fit) if family.is_promising(fit, weights) else None
    if widest and widest.beats(chosen, weights, WIDEST_MARGIN):
        chosen = widest
    return chosen.on_all, chosen.without_fold


@dataclass(frozen=True, eq=False)
class _Fit:
    """A point in a family, and what it makes of every row."""

    parameters: Floats
    """1 / temperature, then each class's coefficients of the family's features."""
    logs: Floats
    probabilities: Floats
    """(K, n)"""
    losses: Floats
    """(n,) Minus the logarithm of the label's probability."""

    @cached_property
    def moments(self) -> tuple[Floats, Floats, Floats]:
        """For each row: the mean and variance of its logs, and their covariance with each class."""
        means = np.einsum("kn,kn->n", self.probabilities, self.logs)
        covariances = self.logs - means
        covariances *= self.probabilities
        return means, np.einsum("kn,kn->n", covariances, self.logs).clip(0), covariances


class _Family:
    """The regressions whose logits are scale × logs + coefficients · features.

    There are no features for a temperature alone. The first is constant, and its coefficients are
    the biases. The rest are the standardised logs, and theirs are the matrix.
    """

    def __init__(self, logs: Floats, labels: Ints, smallest: float, features: Floats) -> None:
        self.logs, self.labels, self.smallest, self.features = logs, labels, smallest, features
        self._at_labels = labels.astype(np.intp) * len(labels) + np.arange(len(labels))
        deviations = np.where(np.arange(len(features)), MATRIX_SD, BIAS_SD)
        self._precisions = np.append(SCALE_SD, np.tile(deviations, len(logs))) ** -2.0
        self._prior_mean = np.append(1.0, np.zeros(len(self._precisions) - 1))

    def with_matrix(self) -> "_Family":
        means, spread = self._standardisation()
        features = np.vstack([self.features, (self.logs - means[:, None]) / spread])
        return _Family(self.logs, self.labels, self.smallest, features)

    def like(self, narrower: Calibration) -> _Fit:
        """The point of this family that equals a calibration from a narrower one."""
        coefficients = np.zeros((len(self.logs), len(self.features)))
        coefficients[:, 0] = narrower.biases
        return self.at(np.append(1 / narrower.temperature, coefficients))

    def calibration(self, parameters: Floats) -> Calibration:
        coefficients = parameters[1:].reshape(len(self.logs), -1)
        biases, matrix = coefficients[:, :1].sum(axis=1), None
        if len(self.features) > 1:
            means, spread = self._standardisation()
            matrix = coefficients[:, 1:] / spread
            biases -= matrix @ means
        return Calibration(self.smallest, 1 / float(parameters[0]), biases, matrix)

    def at(self, parameters: Floats) -> _Fit:
        logits = self.logs * np.float32(parameters[0])
        if len(self.features):
            coefficients = parameters[1:].reshape(len(logits), -1).astype(np.float32)
            logits += coefficients @ self.features if len(self.features) > 1 else coefficients
        logits -= logits.max(axis=0)
        of_labels = logits.take(self._at_labels)
        # Products of smaller probabilities would be subnormal, which processors are slow at.
        powers = np.exp(np.maximum(logits, -30, out=logits), out=logits)
        totals = powers.sum(axis=0)
        powers /= totals
        return _Fit(parameters, self.logs, powers, np.log(totals, dtype=np.float64) - of_labels)

    def fit(self, start: _Fit, weights: Floats) -> _Fit:
        """The posterior mode, to well within its sampling error."""
        fit, enough = start, 0.2 * len(start.parameters)
        for _ in range(MOST_STEPS):
            gradient, curvature = self._derivatives(fit, weights)
            is_diagonal = curvature.ndim == 1
            step = gradient / curvature if is_diagonal else np.linalg.solve(curvature, gradient)
            scale, before = fit.parameters[0], self._objective(fit, weights)
            for length in (1, 0.3, 0.1, 0.01):
                parameters = fit.parameters - length * step
                parameters[0] = np.clip(parameters[0], scale / 3, scale * 3)
                if (gain := before - self._objective(moved := self.at(parameters), weights)) > 0:
                    fit = moved
                    break
                if gradient @ step < 1e-2:
                    break
            if gain <= 0 or gradient @ step / 2 < enough:
                break
        return fit

    def is_promising(self, start: _Fit, weights: Floats) -> bool:
        """Whether one step gains more than chance would: a score test, which saves five fits."""
        gradient, curvature = self._derivatives(start, weights)
        covariance = np.diag(1 / curvature) if curvature.ndim == 1 else np.linalg.inv(curvature)
        free_parameters = len(gradient) - covariance.diagonal() @ self._precisions
        return bool(gradient @ covariance @ gradient > 2 * free_parameters)

    def _objective(self, fit: _Fit, weights: Floats) -> float:
        penalty = self._precisions @ np.square(fit.parameters - self._prior_mean) / 2
        return float(fit.losses @ weights + penalty)

    def _derivatives(self, fit: _Fit, weights: Floats) -> tuple[Floats, Floats]:
        """The objective's gradient, and its Hessian or the diagonal of that."""
        chances, logs, size = fit.probabilities, self.logs, len(fit.parameters)
        (means, variances, covariances), weighted = fit.moments, (self.features * weights).T
        observed = [np.bincount(self.labels, each, len(logs)) for each in weighted.T]
        by_class = chances @ weighted - np.reshape(observed, (-1, len(logs))).T
        gradient = np.append((means - logs.take(self._at_labels)) @ weights, by_class)
        gradient += self._precisions * (fit.parameters - self._prior_mean)
        of_scale = variances @ weights
        if size > MOST_COUPLED:
            of_biases = chances @ weights - np.square(chances) @ weights
            return gradient, np.append(of_scale, of_biases) + self._precisions
        hessian = np.zeros((size, size))
        hessian[0] = hessian[:, 0] = np.append(of_scale, covariances @ weighted)
        if width := len(self.features):
            rooted = self.features * np.sqrt(weights)
            products = (chances[:, None] * rooted).reshape(size - 1, -1)
            hessian[1:, 1:] = -(products @ products.T)
            block = np.arange(1, size).reshape(-1, width)
            own = (products @ rooted.T).reshape(-1, width, width)
            hessian[block[:, :, None], block[:, None, :]] += own
        return gradient, hessian + np.diag(self._precisions)

    def _standardisation(self) -> tuple[Floats, float]:
        """Each class's mean log, and one spread for all, so that a rare class is not magnified."""
        return self.logs.mean(axis=1), max(float(self.logs.var(axis=1).mean()) ** 0.5, 0.1)


class _Validated(NamedTuple):
    """A family's calibrations, and the loss of each row under the one that did not see it."""

    on_all: Calibration
    without_fold: tuple[Calibration, ...]
    losses: Floats

    @classmethod
    def of(cls, family: _Family, fit: _Fit, weights: Floats, folds: Ints) -> "_Validated":
        losses, without_fold = np.empty(len(folds)), []
        for fold in range(FOLDS):
            refit = family.fit(fit, weights * (folds != fold))
            np.copyto(losses, refit.losses, where=folds == fold)
            without_fold.append(family.calibration(refit.parameters))
        return cls(family.calibration(fit.parameters), tuple(without_fold), losses)

    def beats(self, other: "_Validated", weights: Floats, margin: float) -> bool:
        """Whether its loss is lower by so many standard errors."""
        gains = (other.losses - self.losses) * weights
        return bool(gains.mean() > margin * gains.std() / len(gains) ** 0.5)


def _isotonic(table: Floats, labels: Ints, weights: Floats, folds: Ints) -> _Validated:
    """The rising curve that fits two classes best, by pooling adjacent violators."""
    first, second = np.log(np.maximum(table, LEAST_FLOAT32, dtype=np.float64))
    values, places = np.unique(second - first, return_inverse=True)

    def fitted(weights: Floats) -> Calibration:
        rows, positives = (np.bincount(places, each) for each in (weights, weights * labels))
        seen = rows > 0
        rows, positives, odds = rows[seen], positives[seen], values[seen]
        # Half a contrary row at each end keeps the curve from certainty.
        positives[0] += 0.5
        np.add.at(rows, [0, -1], 0.5)
        starts = np.arange(len(rows))
        while True:
            rates = np.add.reduceat(positives, starts) / np.add.reduceat(rows, starts)
            if (rising := np.diff(rates, prepend=-1) > 0).all():
                break
            starts = starts[rising]
        ends = rows.cumsum()
        middles = ends.searchsorted((ends - rows)[starts] + np.add.reduceat(rows, starts) / 2)
        curve = np.column_stack([odds[middles], np.log(rates / (1 - rates))])
        return Calibration(LEAST_FLOAT32, 1.0, np.zeros(2), curve=curve)

    without_fold = tuple(fitted(weights * (folds != fold)) for fold in range(FOLDS))
    losses = np.empty(len(labels))
    for fold, calibration in enumerate(without_fold):
        rows = np.flatnonzero(folds == fold)
        losses[rows] = -np.log(calibration(table.T[rows])[np.arange(len(rows)), labels[rows]])
    return _Validated(fitted(weights), without_fold, losses)


def _best_smallest(
    logs: Floats, labels: Ints, weights: Floats, features: Floats
) -> tuple[float, Floats]:
    """The smallest probability that suits the classifier, and a family's parameters with it.

    A forest's zero means "under a vote in a hundred", while naive Bayes can mean something by
    1e-20. From the usual value, the search tries higher ones while the fit improves clearly. If
    none does, it tries lower ones while the fit improves a little.
    """
    rows = slice(SEARCHED_CELLS // len(logs))
    logs, weights, lowest = logs[:, rows], weights[rows], np.exp(logs.min())

    def fitted(smallest: float, start: Floats) -> tuple[float, Floats]:
        raised = np.maximum(logs, np.float32(np.log(smallest)))
        family = _Family(raised, labels[rows], smallest, features[:, rows])
        fit = family.fit(family.at(start), weights)
        return float(fit.losses @ weights), fit.parameters

    best, usual = USUAL_SMALLEST, SMALLEST.index(USUAL_SMALLEST)
    least, parameters = fitted(best, np.append(1.0, np.zeros(len(logs) * len(features))))
    for values, least_gain in ((SMALLEST[usual - 1 :: -1], 2), (SMALLEST[usual + 1 :], 0.5)):
        for smallest in values if best == USUAL_SMALLEST else ():
            if max(smallest, best) <= lowest:
                break
            loss, tried = fitted(smallest, parameters)
            if loss >= least - least_gain:
                break
            best, least, parameters = smallest, loss, tried
    return best, parameters
