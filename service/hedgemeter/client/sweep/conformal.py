"""The conformal methods, as MAPIE and crepes calibrate them. This needs the extra `sweep`.

A method turns calibration rows into steps: functions that lead, one after another, from class
probabilities to a mask. Every function belongs to MAPIE, crepes or a library that they need, so
steps are pickled without any code. None draws random numbers, so a row always gets the same set.
"""

import warnings
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from crepes import ConformalClassifier
from crepes.extras import hinge
from mapie.classification import SplitConformalClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, normalize
from sklearn.utils.extmath import softmax

Steps: TypeAlias = list[Callable[[Any], Any]]

LIFTING: Steps = [partial(np.add, 1e-6), partial(normalize, norm="l1")]
"""MAPIE's APS and RAPS never list a class under 1e-8, which breaks their coverage wherever a
classifier gives zeros, as trees, forests and nearest neighbours do."""
ROUNDING = 1e-13
"""Rounding moves a probability by less than this between batches, and must not change a set."""


class CalibrationRows(NamedTuple):
    probabilities: np.ndarray
    """(n, K)"""
    columns: np.ndarray
    """(n,) The column of each row's true class."""
    seed: int


class NotApplicable(Exception):
    """The method cannot be calibrated on these rows at this level. The message says why."""


def to_probabilities(logits: bool) -> Steps:
    """Steps from scores to float64 probabilities. MAPIE refuses sums that float32 has rounded."""
    scaling = softmax if logits else partial(normalize, norm="l1")
    return [partial(np.asarray, dtype=np.float64), scaling]


def chained(steps: Steps) -> Callable[[Any], Any]:
    """The steps as one function. A pipeline, unlike a closure, is pickled without any code."""
    pipeline = make_pipeline(*map(FunctionTransformer, steps)).set_output(transform="default")
    transform: Callable[[Any], Any] = pipeline.transform
    return transform


def by_mapie(score: str, rows: CalibrationRows, level: float) -> Steps:
    class_count = rows.probabilities.shape[1]
    if score != "lac" and class_count == 2:
        raise NotApplicable("MAPIE does not offer it for two classes.")
    # To MAPIE the probabilities are the features. So the classifier runs once for all methods,
    # takes any kind of input, and RAPS keeps none of the user's rows.
    identity = SimpleNamespace(
        classes_=np.arange(class_count), predict_proba=np.asarray, fit=None, predict=None
    )
    lifting = LIFTING if score in ("aps", "raps") else []
    probabilities = chained([np.asarray, *lifting])(rows.probabilities)
    mapie = SplitConformalClassifier(identity, level, score, random_state=rows.seed)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # It warns of classes with few rows.
            mapie.conformalize(probabilities, rows.columns)
        mapie.predict_set(probabilities[:1])  # Only now does it check the number of rows.
    except ValueError as error:
        raise NotApplicable("There are too few calibration rows, or too few of a class.") from error
    predict_set = partial(SplitConformalClassifier.predict_set, mapie)
    return [*lifting, predict_set, itemgetter(1), partial(np.squeeze, axis=2)]


def class_conditional(rows: CalibrationRows, level: float) -> Steps:
    """The sets of crepes' class-conditional predictor, without smoothing.

    crepes loops in Python over rows × classes². Its verdict changes only at a calibration score,
    so it is asked once about those, and each class keeps the highest score that it accepts. A
    class with too few rows for the level is accepted at any score, and so is in every set.
    """
    classes = np.arange(rows.probabilities.shape[1])
    scores = hinge(rows.probabilities, classes, rows.columns)
    conformal = ConformalClassifier().fit(scores, bins=rows.columns)
    asked, bins = np.append(scores, np.full(len(classes), np.inf)), np.append(rows.columns, classes)
    accepted = conformal.predict_set(asked, bins, confidence=level, smoothing=False).astype(bool)
    highest = np.full(len(classes), -np.inf)
    np.maximum.at(highest, bins[accepted], asked[accepted])
    return [hinge, partial(np.greater_equal, highest + ROUNDING)]


METHODS: dict[str, Callable[[CalibrationRows, float], Steps]] = {
    "lac": partial(by_mapie, "lac"),
    "class_conditional": class_conditional,
    "aps": partial(by_mapie, "aps"),
    "raps": partial(by_mapie, "raps"),
    "top_k": partial(by_mapie, "top_k"),
}
