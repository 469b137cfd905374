"""What a sweep keeps on the user's machine, and the predictors that are made from it."""

import io
import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from operator import eq, methodcaller
from os import PathLike
from pathlib import Path
from types import MethodType, SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

import cloudpickle
import numpy as np

import hedgemeter
from hedgemeter.client.presentation import TAILORED
from hedgemeter.client.sweep.held_out import HeldOut
from hedgemeter.errors import InvalidInput, Misconfigured, NotFound

if TYPE_CHECKING:
    from hedgemeter import Rule
    from hedgemeter.client.sweep.conformal import Steps

OWN_PREDICT = "own_predict"


@dataclass(frozen=True, eq=False)
class Predictor:
    """A classifier with the tailored rule, or with one calibrated conformal method.

    Pickled by any library, it loads where Hedgemeter is not installed.
    """

    name: str
    level: float | None
    """The confidence level of a conformal method."""
    classes_: np.ndarray = field(repr=False)
    predict_set: Callable[[Any], np.ndarray] = field(repr=False)
    """From n rows to an (n, K) mask, whose columns are `classes_`."""
    predict: Callable[[Any], list[list[Any]]] = field(repr=False)
    """From n rows to n lists of classes."""
    rule: "Rule | None" = field(default=None, repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file that `pickle.load` or `joblib.load` reads."""
        Path(path).write_bytes(_Pickler.pickled(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (_Pickler.pickled(self),)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """It copies the code that a predictor needs, from this package and from the user's script."""

    @classmethod
    def pickled(cls, predictor: Predictor) -> bytes:
        if package := sys.modules.get("hedgemeter"):  # A copy of this code may run without it.
            cloudpickle.register_pickle_by_value(package)
        try:
            cls(file := io.BytesIO()).dump(predictor)
        finally:
            if package:
                cloudpickle.unregister_pickle_by_value(package)
        return file.getvalue()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Predictor):
            # A conformal method needs none of this package's code, and so becomes a namespace.
            fields = vars(value)
            return (Predictor, (*fields.values(),)) if value.rule else (SimpleNamespace, (), fields)
        # These two as pickle writes them, so that a file without code needs no cloudpickle.
        if value is SimpleNamespace:
            return NotImplemented
        if isinstance(value, MethodType):
            return value.__reduce__()
        # cloudpickle cannot copy these two.
        if isinstance(value, cached_property):
            return cached_property, (value.func,), {"attrname": value.attrname}
        if hasattr(value, "cache_clear") and value.__module__.startswith("hedgemeter."):
            return lru_cache, (value.__wrapped__,)
        return super().reducer_override(value)


@dataclass(frozen=True)
class Candidates:
    """What a sweep made. Its file names no class of this package, so later releases read it."""

    classifier: Any
    """None if the sweep was given scores, which its predictors then take in place of features."""
    seed: int
    rules: dict[str, tuple[str, float | None, "Steps"]]
    """Each candidate's method and level, and its steps from probabilities to a mask."""
    classes: Any = None
    """The classes of those scores."""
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
        return Predictor(
            TAILORED,
            None,
            self.classes_,
            lambda rows: rule.predict(scores(rows), **layout),
            lambda rows: rule.predict_sets(scores(rows), **layout),
            rule,
        )

    def predictor(self, name: str, calibration: tuple[Any, Any] | None = None) -> Predictor:
        """Another candidate's; with `calibration`, calibrated again on those rows."""
        if name not in self.rules:
            known = ", ".join([TAILORED, *self.rules])
            raise NotFound(f"The sweep made no {name!r}. It has {known}.")
        from hedgemeter.client.sweep import conformal

        (method, level, steps), classes = self.rules[name], self.classes_
        if calibration is not None and level is not None:
            fresh = self._held_out(*calibration)
            rows = conformal.Calibration(fresh.probabilities, fresh.columns, self.seed)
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
