"""Fit a `Calibration` to labelled rows.

There are three nested families: a temperature alone (Guo et al., 2017), with a bias for each class
(Alexandari et al., 2020), and with a ridge-penalised matrix too (Kull et al., 2019). Each is a
multinomial logistic regression, fitted by Newton's method, and cross-validation chooses among them.

With two classes a matrix could turn the classifier's order round, so that a rule would be no
threshold. There, a rising curve of the log-odds takes its place: a penalised linear spline (Eilers
and Marx, 1996), which leaves the narrower family's straight line as far as the rows demand.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hedgemeter.elicitation.calibration import Calibration, out_of_fold
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.data.probabilities import completed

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
KNOTS = 24
KNOT_SD, KNOT_STEP_SD = 1.4, 0.4
"""Of the normal priors on how far the curve is from the line, and on its change at each knot."""
SIMPLEST_MARGIN, MATRIX_MARGIN, CURVE_MARGIN = 1.0, 2.0, -1.0
"""By how many standard errors each must win in cross-validation. The curve need only not lose."""
MOST_STEPS = 30
SEARCHED_CELLS = 400_000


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
    usual = validated(family, family.at(start))
    margin = -SIMPLEST_MARGIN if is_sparse else SIMPLEST_MARGIN
    chosen = simplest if simplest.beats(usual, weights, margin) else usual
    if classes == 2:
        curve = _bent(usual, table.T.astype(np.float64), labels, weights, folds)
        chosen = curve if curve.beats(chosen, weights, CURVE_MARGIN) else chosen
    elif classes <= MOST_MATRIX_CLASSES:
        family = family.with_matrix()
        if family.is_promising(fit := family.like(usual.on_all), weights):
            matrix = validated(family, fit)
            chosen = matrix if matrix.beats(chosen, weights, MATRIX_MARGIN) else chosen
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


def _bent(
    lines: _Validated, table: Floats, labels: Ints, weights: Floats, folds: Ints
) -> _Validated:
    """For two classes: each of these calibrations, with its straight line bent into a curve."""
    odds = _log_odds(np.maximum(table, LEAST_FLOAT32))
    # Each class places half of the knots, or a rare one would have none where its rows are.
    order = odds.argsort()
    shares = (weights / np.bincount(labels, weights)[labels])[order].cumsum()
    at_knots = order[shares.searchsorted(np.linspace(0, shares[-1], KNOTS))]
    knots, distinct = np.unique(odds[at_knots], return_index=True)
    identity = np.eye(len(knots))
    basis = np.array([np.interp(odds, knots, each) for each in identity])
    changes = np.diff(identity)
    precision = identity / KNOT_SD**2 + changes @ changes.T / KNOT_STEP_SD**2

    def fitted(line: Calibration, weights: Floats) -> Calibration:
        heights = straight = _log_odds(line(table[at_knots[distinct]]).clip(LEAST_FLOAT32))
        for _ in range(MOST_STEPS):
            chances = (1 + np.tanh(heights @ basis / 2)) / 2
            gradient = basis @ (weights * (chances - labels)) + precision @ (heights - straight)
            hessian = (basis * (weights * chances * (1 - chances))) @ basis.T + precision
            step = np.linalg.solve(hessian, gradient)
            heights = heights - step.clip(-1, 1)
            if gradient @ step < 0.1:
                break
        curve = np.column_stack([knots, np.maximum.accumulate(heights)])
        return Calibration(LEAST_FLOAT32, 1.0, np.zeros(2), curve=curve)

    without_fold = tuple(
        fitted(line, weights * (folds != fold)) for fold, line in enumerate(lines.without_fold)
    )
    of_labels = out_of_fold(without_fold, table, folds)[np.arange(len(labels)), labels]
    return _Validated(fitted(lines.on_all, weights), without_fold, -np.log(of_labels))


def _log_odds(table: Floats) -> Floats:
    """(n,) Of the second of two classes."""
    return np.asarray(np.log(table[:, 1] / table[:, 0]))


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
