"""What a sweep keeps on the user's machine, and the predictors that are made from it."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from operator import eq, methodcaller
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

import cloudpickle
import numpy as np

import hedgemeter
from hedgemeter.client.presentation import TAILORED
from hedgemeter.client.sweep.held_out import HeldOut
from hedgemeter.client.sweep.portable import PortableRule
from hedgemeter.errors import InvalidInput, Misconfigured, NotFound

if TYPE_CHECKING:
    from hedgemeter import Rule
    from hedgemeter.client.sweep.conformal import Steps

OWN_PREDICT = "own_predict"


@dataclass(frozen=True, eq=False)
class Predictor:
    """A classifier with the tailored rule, or with one calibrated conformal method.

    Pickled by any library, it becomes a plain namespace with the same fields, which loads where
    Hedgemeter is not installed.
    """

    name: str
    level: float | None
    """The confidence level of a conformal method."""
    classes_: np.ndarray = field(repr=False)
    predict_set: Callable[[Any], np.ndarray] = field(repr=False)
    """From n rows to an (n, K) mask, whose columns are `classes_`."""
    predict: Callable[[Any], list[list[Any]]] = field(repr=False)
    """From n rows to n lists of classes."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file that `pickle.load` or `joblib.load` reads."""
        Path(path).write_bytes(self._pickled())

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._pickled(),)

    def _pickled(self) -> bytes:
        plain = SimpleNamespace(**vars(self))
        with suppress(pickle.PicklingError, AttributeError):
            if b"__main__" not in (content := pickle.dumps(plain)):
                return content
        # Only cloudpickle takes a lambda, or what the user's script has defined.
        return bytes(cloudpickle.dumps(plain))


@dataclass(frozen=True)
class Candidates:
    """What a sweep made. Its file names no class of this package, so later releases read it."""

    classifier: Any
    """None if the sweep was given scores, which its predictors then take in place of features."""
    seed: int
    rules: dict[str, tuple[str, float | None, "Steps"]]
    """Each candidate's method and level, and its steps from probabilities to a mask."""
    classes: Any = None
    """The class of each column, if the sweep was given scores."""
    logits: bool = False

    @property
    def classes_(self) -> np.ndarray:
        return np.asarray(getattr(self.classifier, "classes_", self.classes))

    def tailored(self, rule: "Rule", calibration: tuple[Any, Any] | None = None) -> Predictor:
        """The rule's predictor; with `calibration`, fitted again on those features and labels."""
        if calibration is not None:
            fresh = self._held_out(*calibration)
            terms = {**rule.fitted_with, "classes": fresh.classes}
            rule = hedgemeter.fit_rule(fresh.labels, fresh.probabilities, **terms)
        scores = np.asarray if self.classifier is None else self.classifier.predict_proba
        layout = {"classes": self.classes_.tolist(), "logits": self.logits}
        to_mask = PortableRule.of(rule, "predict", scores, **layout)
        to_lists = PortableRule.of(rule, "predict_sets", scores, **layout)
        return Predictor(TAILORED, None, self.classes_, to_mask, to_lists)

    def predictor(self, name: str, calibration: tuple[Any, Any] | None = None) -> Predictor:
        """The predictor of any other candidate. With `calibration`, it is calibrated again."""
        if name not in self.rules:
            known = ", ".join([TAILORED, *self.rules])
            raise NotFound(f"The sweep made no {name!r}. It has {known}.")
        from hedgemeter.client.sweep import conformal

        (method, level, steps), classes = self.rules[name], self.classes_
        if calibration is not None and level is not None:
            fresh = self._held_out(*calibration)
            rows = conformal.CalibrationRows(fresh.probabilities, fresh.columns, self.seed)
            try:
                steps = conformal.METHODS[method](rows, level)
            except conformal.NotApplicable as reason:
                raise InvalidInput(f"{name} is not calibrated. {reason}", "calibration") from None
        if method == OWN_PREDICT:
            steps = [self.classifier.predict, np.asarray, methodcaller("reshape", -1, 1)]
            steps += [partial(eq, classes)]
        else:
            scores = [] if self.classifier is None else [self.classifier.predict_proba]
            steps = [*scores, *conformal.to_probabilities(self.logits), *steps]
        listing: Steps = [
            partial(map, classes.__getitem__),
            partial(map, methodcaller("tolist")),
            list,
        ]
        to_mask, to_lists = conformal.chained(steps), conformal.chained([*steps, *listing])
        return Predictor(name, level, classes, to_mask, to_lists)

    def save(self, path: Path) -> None:
        """Keep a copy as it is now, which later training of the classifier cannot change."""
        try:
            for folder in (path.parent.parent, path.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Unlike pickle, it takes the functions and classes that a notebook defines.
            path.write_bytes(cloudpickle.dumps(vars(self)))
        except OSError as error:
            raise Misconfigured(f"Give `data_dir` a folder that can be written. {error}") from None
        except (pickle.PicklingError, TypeError) as error:
            raise InvalidInput(
                f"The classifier cannot be pickled ({error}), so it could not be kept until "
                "people have answered. Pass its probabilities in its place.",
                "classifier",
            ) from error

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls(**pickle.loads(path.read_bytes()))
        except FileNotFoundError:
            raise NotFound(
                f"There is no {path}. Only a study that `Client.sweep` opened has predictors, and "
                "they stay on the machine that ran it: copy that file from there. `study.rule()` "
                "works anywhere."
            ) from None

    def _held_out(self, features: Any, labels: Any) -> HeldOut:
        source = features if self.classifier is None else self.classifier
        return HeldOut.of(source, features, labels, self.classes, self.logits)
