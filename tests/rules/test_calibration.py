"""Calibration recovers true probabilities from distorted ones."""

import numpy as np
import pytest
from scipy.special import expit, logit, softmax

from hedgemeter import fit_rule
from hedgemeter.elicitation.calibration_fitting import FOLDS, calibrate
from hedgemeter.elicitation.data.sampling import sample_of
from tests.rules.support import classified, names

ROWS = 2000


def fitted(labels, given, rows=ROWS):
    return calibrate(given[:rows], labels[:rows], np.ones(rows), np.arange(rows) % FOLDS)[0]


def divergence(truth, found):
    """With p parameters fitted on n rows, it is expected to be p / 2n."""
    return np.mean(np.sum(truth * np.log((truth + 1e-300) / found), axis=1))


@pytest.mark.parametrize("classes", [2, 5, 40, 250])
@pytest.mark.parametrize(("temperature", "tilt"), [(1, 0), (0.4, 2), (3, 5), (1, 8)])
def test_a_temperature_and_biases_are_undone(classes, temperature, tilt):
    labels, given, truth = classified(2 * ROWS, classes, 1, temperature, tilt, sharpness=1.5)
    calibration = fitted(labels, given)
    assert calibration.matrix is None
    assert divergence(truth[ROWS:], calibration(given[ROWS:])) < (classes + 10) / ROWS


def test_a_calibrated_classifier_with_many_classes_gets_no_biases():
    assert not fitted(*classified(ROWS, 100)[:2]).biases.any()


def test_evidence_that_leaks_between_classes_gets_a_matrix():
    labels, _, truth = classified(2 * ROWS, 4, sharpness=1.5)
    mixing = np.diag([2.0, 0.5, 1, 1]) + np.eye(4, k=1) * 0.6
    given = softmax(np.log(truth) @ mixing, axis=1)
    calibration = fitted(labels, given)
    assert calibration.matrix is not None
    assert divergence(truth[ROWS:], calibration(given[ROWS:])) < 0.03


def test_two_classes_with_a_bent_scale_get_a_rising_curve():
    labels, _, truth = classified(2 * ROWS, 2, sharpness=1.3)
    odds = logit(truth[:, 1])
    bent = np.where(odds < 1, 8 * (odds - 1), (odds - 1) / 8)
    given = np.column_stack([expit(-bent), expit(bent)])
    calibration = fitted(labels, given)
    assert (np.diff(calibration.curve, axis=0) >= 0).all()
    assert divergence(truth[ROWS:], calibration(given[ROWS:])) < 0.015


def test_zeros_are_not_taken_for_impossibilities():
    labels, _, truth = classified(2 * ROWS, 6, sharpness=1.5)
    votes = np.random.default_rng(0).multinomial(10, truth) / 10
    calibrated, unseen = fitted(labels, votes)(votes[ROWS:]), votes[ROWS:] == 0
    happened = unseen[np.arange(ROWS), labels[ROWS:]].sum()
    assert calibrated[unseen].sum() == pytest.approx(happened, abs=4 * (2 * happened) ** 0.5)


def test_what_truncated_rows_leave_unassigned_goes_to_the_other_classes():
    labels, given, _ = classified(2 * ROWS, 8, sharpness=1.5)
    top = given * (given == given.max(axis=1, keepdims=True))
    confidence = fitted(labels, top)(top[ROWS:])[top[ROWS:] > 0]
    assert np.abs(confidence - given[ROWS:].max(axis=1)).mean() < 0.04


def test_few_rows_get_only_a_temperature_and_more_doubt():
    labels, given, _ = classified(ROWS, 3, tilt=3)
    few, many = (sample_of(names(3), labels[:rows], given[:rows]) for rows in (40, ROWS))
    assert not few.calibration.biases.any()
    assert many.calibration.biases.any()
    assert few.doubt > 0.1 > 0.01 > many.doubt


def test_a_folds_own_labels_have_next_to_no_say_in_its_probabilities():
    """They only choose the family, and the point from which the fold's fit starts."""
    labels, given, _ = classified(1000, 20, tilt=6, sharpness=1.5)
    folds = np.arange(1000) % FOLDS
    spoilt = np.where((folds == 0) & (labels < 3), 19, labels)
    before, after = (calibrate(given, each, np.ones(1000), folds) for each in (labels, spoilt))
    on_all = np.abs(before[0](given) - after[0](given)).mean()
    assert np.abs(before[1][0](given) - after[1][0](given)).mean() < on_all / 5


@pytest.mark.parametrize(
    ("labels", "given"),
    [
        ([0], [[1]]),
        ([1], [[0.5, 0.5]]),
        ([0] * 150, [[1, 0]] * 150),
        ([0, 1] * 100, [[0.5, 0.5]] * 200),
        ([0, 1] * 100, [[1, 0], [0, 1]] * 100),
        ([0, 1] * 100, [[0, 1], [1, 0]] * 100),
        ([0, 1] * 100, [[0, 1, 0], [1, 0, 0]] * 100),
        ([0, 1, 2] * 60, [[1, 1e-300, 0], [0, 1, 1e-40], [0.4, 0.3, 0.3]] * 60),
    ],
)
def test_degenerate_rows_give_a_rule_that_can_be_filed(labels, given):
    rule = fit_rule(labels, given, 1.6)
    assert rule.from_dict(rule.to_dict()).calibrated(given).sum(axis=1) == pytest.approx(1)
