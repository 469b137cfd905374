"""What a session is for, and so what to ask and when to stop."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol

import numpy as np

from hedgemeter.elicitation.data.dataset import Model
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.ranking import least_regret, nearly_best, ranking
from hedgemeter.elicitation.paper.utility import EVERY_THETA, Interval
from hedgemeter.errors import InvalidInput

TINY = 1e-12
MARGIN = 0.85
"""Aim a little inside what the goal allows, since a noisy answer blurs the edge that it sets."""
TILES = np.arange(-2.5, 3)
NARROWEST_TILE = 0.08
PANEL_RISK = 0.002
"""A person counts in a panel once the chance that they click at random is below this. Choosing a
model takes so few answers that check questions are needed to get there."""


class Goal(Protocol):
    """What a session must find out."""

    @property
    def ending(self) -> Literal["converged", "decided"]: ...

    @property
    def clicking_risk(self) -> float:
        """The chance of random clicking at which a result may stand."""

    def doubt(self, interval: Interval) -> float:
        """How far the goal is. It is reached at 1 or less."""

    def doubts(self, interval: Interval, thresholds: Floats) -> Floats:
        """(2, n) The doubt that is left below and above each threshold in the interval."""

    def pivot(self, interval: Interval) -> float:
        """The best single cut of the interval, if the answer can be trusted."""

    def borders(self, estimate: float) -> Floats:
        """Divide [1, 3] into regions, such that being sure of one would reach the goal."""


class Measure:
    """Narrow the interval to the tolerance."""

    ending: Literal["converged"] = "converged"

    def __init__(self, options: Options, models: Sequence[Model]) -> None:
        self.clicking_risk = PANEL_RISK if options.study_id else 0.0035
        self._tolerance = options.tolerance

    def doubt(self, interval: Interval) -> float:
        return interval.width / self._tolerance

    def doubts(self, interval: Interval, thresholds: Floats) -> Floats:
        return np.array([thresholds - interval.beta, interval.gamma - thresholds]) / self._tolerance

    def pivot(self, interval: Interval) -> float:
        return interval.midpoint

    def borders(self, estimate: float) -> Floats:
        return estimate + TILES * max(MARGIN * self._tolerance, NARROWEST_TILE)


class ChooseModel:
    """Narrow the interval until one model is nearly best throughout it."""

    ending: Literal["decided"] = "decided"

    def __init__(self, options: Options, models: Sequence[Model]) -> None:
        if not models:
            raise InvalidInput("choose_model needs models to choose from. Give dataset_id.", "goal")
        self.clicking_risk = PANEL_RISK
        ranges = ranking(models, EVERY_THETA)
        self._models = models
        self._max_regret = max(options.max_regret, TINY)
        self._crossings = [best.beta for best in ranges[1:]]

    def doubt(self, interval: Interval) -> float:
        return least_regret(self._models, interval)[1] / self._max_regret

    def doubts(self, interval: Interval, thresholds: Floats) -> Floats:
        thetas = np.concatenate([interval, thresholds])
        utilities = np.array([model.intercept + model.slope * thetas for model in self._models])
        regrets = (utilities.max(axis=0) - utilities) / self._max_regret
        at_ends, at_thresholds = regrets[:, :2, None], regrets[:, None, 2:]
        return np.asarray(np.maximum(at_ends, at_thresholds).min(axis=0))

    def pivot(self, interval: Interval) -> float:
        inside = [theta for theta in self._crossings if interval.beta < theta < interval.gamma]
        middle = interval.midpoint
        return min(inside, key=lambda theta: abs(theta - middle), default=middle)

    def borders(self, estimate: float) -> Floats:
        leader = max(self._models, key=lambda model: model.utility(estimate))
        beta, gamma = nearly_best(leader, self._models, MARGIN * self._max_regret)
        beyond = [theta for theta in self._crossings if not beta <= theta <= gamma]
        return np.sort([beta, gamma, *beyond])


GOALS: dict[str, Callable[[Options, Sequence[Model]], Goal]] = {
    "measure": Measure,
    "choose_model": ChooseModel,
}
