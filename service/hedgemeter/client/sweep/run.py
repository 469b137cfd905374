"""The sweep: calibrate conformal methods on some of the rows, and make their sets for the rest."""

from collections.abc import Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import product
from typing import Any

import numpy as np

from hedgemeter.client.arrays import PRECISE, Matrix, checked_levels, level_name
from hedgemeter.client.columns import check_lengths, is_table, named_columns, shared_index, take
from hedgemeter.client.connection import progress_bar
from hedgemeter.client.sweep.held_out import HeldOut, is_classifier
from hedgemeter.client.sweep.predictor import OWN_PREDICT, Candidates
from hedgemeter.errors import InvalidInput, Misconfigured

EXTRA = ("crepes", "mapie")
LEVELS = (0.8, 0.9, 0.95, 0.98, 0.99)
MOST_PAIRS = 30
"""The most pairs of a method and a level. `precise` and a deployed model make the service's 32."""
MOST_FEATURES_SHOWN = 50
BLOCK_CELLS = 2**20
"""Sets are made for so many probabilities at a time, as MAPIE copies its input a dozen times."""


class Sweep:
    """The candidates for a classifier or its scores, and the upload on which they are compared."""

    def __init__(
        self,
        source: Any,
        features: Any,
        labels: Any,
        progress: bool = False,
        *,
        classes: Any = None,
        logits: bool = False,
        levels: Sequence[float] = LEVELS,
        methods: Sequence[str] | None = None,
        display: Any = True,
        seed: int = 0,
    ) -> None:
        self.left_out: dict[str, str] = {}
        """Why each other pair of a method and a level is no candidate."""
        if missing := [name for name in EXTRA if find_spec(name) is None]:
            lack = f"The conformal methods need `pip install {' '.join(missing)}`."
            if methods:
                raise Misconfigured(lack)
            self.left_out["conformal"] = lack
        pairs = [] if missing else _pairs(methods, checked_levels(levels))
        self._held_out = held_out = HeldOut.of(source, features, labels, classes, logits)
        self._shown = _shown(features, labels, display)
        self._calibrating = self.rows = np.arange(len(held_out.columns))
        """The positions of the rows that are uploaded."""
        if pairs:
            self._calibrating, self.rows = held_out.split(seed)
        self.labels = held_out.labels[self.rows]
        classifier = source if is_classifier(source) else None
        self.candidates = Candidates(classifier, seed, {}, held_out.classes, logits)
        self._features = None if classifier is None else take(features, self.rows)
        self.sets: dict[str, np.ndarray] = {}
        if not missing:
            self._calibrate(pairs, progress)

    @property
    def predictions(self) -> dict[str, Matrix]:
        rules, classes = self.candidates.rules, self._held_out.classes.tolist()
        names = sorted(rules, key=lambda n: (rules[n][1] is not None, n != PRECISE, *rules[n][:2]))
        return {name: Matrix(self.sets[name], classes) for name in names}

    @property
    def details(self) -> dict[str, Any]:
        """The arguments of the upload, apart from its labels and predictions."""
        held_out = self._held_out
        return {
            "logits" if held_out.logits else "probabilities": held_out.scores[self.rows],
            "classes": held_out.classes,
            "levels": {name: at for name, (_, at, _) in self.candidates.rules.items() if at},
            "ids": held_out.ids[self.rows],
            "display": None if self._shown is None else take(self._shown, self.rows),
        }

    def sets_of(self, deployed: Any) -> Any:
        """The sets of a predictor, or sets for every row, on the rows that are uploaded."""
        if not hasattr(deployed, "predict"):
            check_lengths({"labels": self._held_out.columns, "deployed": deployed})
            return take(deployed, self.rows)
        if self.candidates.classifier is None:
            raise InvalidInput(
                "The deployed predictor needs the old classifier's scores. Pass its sets for these "
                "rows, as in `deployed=predictor.predict(old_scores)`.",
                "deployed",
            )
        return deployed.predict(self._features)

    def _calibrate(self, pairs: list[tuple[str, float]], progress: bool) -> None:
        from hedgemeter.client.sweep import conformal

        candidates, rules = self.candidates, self.candidates.rules
        probabilities, columns = self._held_out.probabilities, self._held_out.columns
        rows = conformal.CalibrationRows(
            probabilities[self._calibrating], columns[self._calibrating], candidates.seed
        )
        compared = probabilities[self.rows]
        blocks = np.array_split(compared, -(-compared.size // BLOCK_CELLS))

        one_hot = np.eye(compared.shape[1], dtype=bool)
        rules[PRECISE] = PRECISE, None, [partial(np.argmax, axis=1), one_hot.__getitem__]
        self.sets[PRECISE] = one_hot[compared.argmax(axis=1)]
        # With a tuned threshold, what a model predicts is not its most likely class.
        if callable(getattr(candidates.classifier, "predict", None)):
            own = np.reshape(candidates.classifier.predict(self._features), (len(compared), -1))
            mask = own[:, :1] == candidates.classes_
            if mask.any(axis=1).all() and not np.array_equal(mask, self.sets[PRECISE]):
                rules[OWN_PREDICT], self.sets[OWN_PREDICT] = (OWN_PREDICT, None, []), mask

        with progress_bar(progress, "Calibrating", len(pairs)) as bar:
            for method, level in pairs:
                name = level_name(method, level)
                try:
                    steps = conformal.METHODS[method](rows, level)
                    mask = np.concatenate(list(map(conformal.chained(steps), blocks)))
                    if mask.all():
                        raise conformal.NotApplicable("Every set holds every class.")
                    for twin in (n for n, sets in self.sets.items() if np.array_equal(mask, sets)):
                        raise conformal.NotApplicable(f"Its sets are those of {twin}.")
                    rules[name], self.sets[name] = (method, level, steps), mask
                except conformal.NotApplicable as reason:
                    self.left_out[name] = str(reason)
                bar.update()


def _pairs(methods: Sequence[str] | None, levels: list[float]) -> list[tuple[str, float]]:
    """Each method with each level, highest first. If two give the same sets, the first is kept."""
    from hedgemeter.client.sweep.conformal import METHODS

    methods = list(METHODS) if methods is None else methods
    if isinstance(methods, str) or not METHODS.keys() >= set(methods):
        raise InvalidInput(f"`methods` is a list of some of {', '.join(METHODS)}.", "methods")
    pairs = list(product(dict.fromkeys(methods), sorted(levels, reverse=True)))
    if len(pairs) > MOST_PAIRS:
        raise InvalidInput(
            f"The methods and levels make {len(pairs)} candidates, and a study takes at most "
            f"{MOST_PAIRS}. Change `levels` or `methods`.",
            "levels",
        )
    return pairs


def _shown(features: Any, labels: Any, display: Any) -> Any:
    """What respondents see of each row: by default the features, if a person could read them."""
    if display is True and features is not None:
        first_row: Any = features[0] if isinstance(features, list | tuple) else 0
        shape = features.shape[1:] if hasattr(features, "shape") else np.shape(first_row)
        display = features if len(shape) <= 1 and sum(shape) <= MOST_FEATURES_SHOWN else None
    if display is None or isinstance(display, bool):
        return None
    is_by_column = is_table(display) or isinstance(display, Mapping)
    parts = named_columns(display, "display") if is_by_column else {"display": display}
    parts = {"labels": labels} | {f"display.{name}": part for name, part in parts.items()}
    shared_index({"features": features} | parts)
    check_lengths(parts)
    return display
