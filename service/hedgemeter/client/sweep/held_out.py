"""Rows that a classifier was not trained on."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hedgemeter.class_names import class_name
from hedgemeter.client.arrays import class_order, in_order, scores_of
from hedgemeter.client.columns import check_lengths, label_column, shared_index
from hedgemeter.errors import InvalidInput

ENOUGH_FOR_CALIBRATION = 20_000
ENOUGH_OF_EACH_CLASS = 200


@dataclass(frozen=True)
class HeldOut:
    """A classifier's scores on some labelled rows."""

    classes: np.ndarray
    scores: np.ndarray
    """Probabilities or logits, with a column for each of the classes."""
    logits: bool
    columns: np.ndarray
    """The column of each row's true class."""
    ids: np.ndarray
    """pandas' index if it tells the rows apart, or else their positions."""

    @classmethod
    def of(
        cls, source: Any, features: Any, labels: Any, classes: Any = None, logits: bool = False
    ) -> Self:
        """`source` is a fitted classifier, or its scores for the rows."""
        if labels is None:
            raise InvalidInput("Pass the true classes too, as `labels=`.", "labels")
        index = shared_index({"labels": labels, "features": features, "scores": source})
        coded = label_column(labels)
        if is_classifier(source):
            if not (hasattr(source, "predict_proba") and hasattr(source, "classes_")):
                raise InvalidInput(
                    "The classifier needs `predict_proba` and `classes_`. Fit it first. If it "
                    "gives no probabilities, wrap it in scikit-learn's `CalibratedClassifierCV`.",
                    "classifier",
                )
            if features is None or logits:
                fix = "Pass a classifier with its features, or else pass its logits in its place."
                raise InvalidInput(fix, "features")
            classes = np.asarray(source.classes_).tolist()
            scores = np.asarray(source.predict_proba(features), float)
            check_lengths({"labels": coded, "features": scores})
        else:
            matrix = scores_of(source, field := "logits" if logits else "probabilities")
            check_lengths({"labels": coded, field: matrix.values})
            _check_scores(matrix.values, field)
            classes = class_order(classes, {field: matrix}, coded)
            if (scores := in_order(field, matrix, classes)) is not matrix.values:
                fix = "Predictors take scores by position, so give the two in one order."
                raise InvalidInput(f"The columns are not in the order of `classes`. {fix}", field)
        if len(scores) < 2:
            raise InvalidInput("There is only one row. Hold out more.", "features")
        has_ids = index is not None and index.nlevels == 1 and index.is_unique
        ids = np.asarray(index if has_ids else range(len(coded)))
        return cls(np.asarray(classes), scores, logits, _columns(coded, classes), ids)

    @property
    def labels(self) -> np.ndarray:
        return self.classes.take(self.columns)

    @property
    def probabilities(self) -> np.ndarray:
        values = self.scores
        values = np.exp(values - values.max(axis=1, keepdims=True)) if self.logits else values
        return np.asarray(values / values.sum(axis=1, keepdims=True))

    def split(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the rows to calibrate on, and of those to compare on.

        Each class is divided alike: in half, until calibration has more rows than it can use.
        """
        count = len(self.columns)
        enough = max(ENOUGH_FOR_CALIBRATION, ENOUGH_OF_EACH_CLASS * len(self.classes))
        random = np.random.default_rng(seed)
        by_class = np.lexsort((random.permutation(count), self.columns))
        picks = np.arange(random.random(), count // 2, max(1, count / 2 / enough))
        calibrating = np.sort(by_class[2 * picks.astype(int) + random.integers(2)])
        return calibrating, np.setdiff1d(np.arange(count), calibrating)


def is_classifier(source: Any) -> bool:
    return any(hasattr(source, name) for name in ("fit", "predict", "predict_proba"))


def _check_scores(values: np.ndarray, field: str) -> None:
    """Refuse scores that would break a conformal method. The service makes the other checks."""
    is_wrong = ~np.isfinite(highest := values.max(axis=1))
    if field == "probabilities":
        is_wrong |= (highest <= 0) | (highest > 1.01) | (values.min(axis=1) < 0)
    for row in (np.flatnonzero(is_wrong)[:1] + 1).tolist():
        fix = "Remove rows that lack a number. For logits, pass `logits=True`."
        raise InvalidInput(f"Row {row} does not hold {field}. {fix}", field, row)


def _columns(labels: Any, classes: list[Any]) -> np.ndarray:
    column_of = {key: at for at, each in enumerate(classes) for key in (each, class_name(each))}
    known = [column_of.get(each, -1) for each in labels.dictionary.to_pylist()]
    columns = np.array([*known, -1])[labels.indices.fill_null(len(known)).to_numpy()]
    for row in np.flatnonzero(columns < 0)[:1].tolist():
        raise InvalidInput(
            f"The label {labels[row].as_py()!r} is not among the classifier's classes, such as "
            f"{classes[0]!r}. Pass labels as it was trained on them, and leave out rows of classes "
            "that it has never seen.",
            "labels",
            row + 1,
        )
    return np.asarray(columns)
