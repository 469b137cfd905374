"""What a session is for, and so when it may stop."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol

import numpy as np

from hedgemeter.elicitation.dataset import Model
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.predictions import Floats
from hedgemeter.elicitation.ranking import least_regret, ranking
from hedgemeter.elicitation.utility import EVERY_THETA, Interval
from hedgemeter.errors import InvalidInput

TINY = 1e-12


class Goal(Protocol):
    @property
    def ending(self) -> Literal["converged", "decided"]: ...

    @property
    def borders(self) -> Sequence[float] | None:
        """The values of θ at which the answer to the goal changes. None if all values matter."""

    def doubt(self, interval: Interval) -> float:
        """How far the goal is. It is reached at 1 or less."""

    def doubts(self, interval: Interval, thresholds: Floats) -> Floats:
        """(2, n) The doubt that is left below and above each threshold in the interval."""


class Measure:
    """Narrow the interval to the tolerance."""

    ending: Literal["converged"] = "converged"
    borders = None

    def __init__(self, options: Options, models: Sequence[Model]) -> None:
        self._tolerance = options.tolerance

    def doubt(self, interval: Interval) -> float:
        return interval.width / self._tolerance

    def doubts(self, interval: Interval, thresholds: Floats) -> Floats:
        return np.array([thresholds - interval.beta, interval.gamma - thresholds]) / self._tolerance


class ChooseModel:
    """Narrow the interval until one model is nearly best throughout it."""

    ending: Literal["decided"] = "decided"

    def __init__(self, options: Options, models: Sequence[Model]) -> None:
        if not models:
            raise InvalidInput("choose_model needs models to choose from. Give dataset_id.", "goal")
        self._models = models
        self._max_regret = max(options.max_regret, TINY)
        self.borders = [reign.interval.beta for reign in ranking(models, EVERY_THETA)[1:]]

    def doubt(self, interval: Interval) -> float:
        return least_regret(self._models, interval)[1] / self._max_regret

    def doubts(self, interval: Interval, thresholds: Floats) -> Floats:
        thetas = np.concatenate([interval, thresholds])
        utilities = np.array([model.intercept + model.slope * thetas for model in self._models])
        regrets = (utilities.max(axis=0) - utilities) / self._max_regret
        at_ends, at_thresholds = regrets[:, :2, None], regrets[:, None, 2:]
        return np.asarray(np.maximum(at_ends, at_thresholds).min(axis=0))


GOALS: dict[str, Callable[[Options, Sequence[Model]], Goal]] = {
    "measure": Measure,
    "choose_model": ChooseModel,
}
