"""Where the marks of a chart go, as percentages, so that it fits any width."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hedgemeter.elicitation.paper.utility import THETA_MAX, THETA_MIN, U65, U80
from hedgemeter.schemas.datasets import Dataset, ModelStatistics
from hedgemeter.schemas.decisions import PlainCounts

MOST_LINES = 8
LABEL_SPACING = 7.0
MARGIN = 0.06
MOST_STEPS = 5


class Axis(NamedTuple):
    """A scale from 0, with ticks at round numbers."""

    ticks: list[int]

    @classmethod
    def up_to(cls, highest: float) -> "Axis":
        steps = (digit * 10**power for power in range(4) for digit in (1, 2, 5))
        step = next(each for each in steps if highest <= each * MOST_STEPS)
        return cls([step * tick for tick in range(max(math.ceil(highest / step), 1) + 1)])

    def place(self, value: float) -> float:
        return round(100 * value / self.ticks[-1], 2)


def lists_and_misses(candidates: Sequence[PlainCounts]) -> tuple[Axis, Axis]:
    """The axes of the picture of candidates. No answer counts with the lists, and not as a miss."""
    lists = Axis.up_to(max((each.hedged or 0) + each.empty for each in candidates))
    return lists, Axis.up_to(max(each.missed - each.empty for each in candidates))


class Line(NamedTuple):
    """A model's utility from θ = 1 to 3. Places are measured from the top."""

    model: str
    start: float
    end: float
    label: float


class Lines(NamedTuple):
    """A chart of utilities, with the values at its bottom and top."""

    lines: list[Line]
    low: float
    high: float


def across(theta: float) -> float:
    """How far across a chart this θ lies."""
    return round(100 * (theta - THETA_MIN) / (THETA_MAX - THETA_MIN), 2)


def utilities(dataset: Dataset, models: Sequence[str]) -> Lines:
    """The lines of the first of these models, the highest at θ = 3 first."""
    ends = {name: _ends(dataset.models[name]) for name in models[:MOST_LINES]}
    low, high = min(start for start, _ in ends.values()), max(end for _, end in ends.values())
    margin = max(MARGIN * (high - low), 0.005)
    low, high = low - margin, high + margin
    lines: list[Line] = []
    label = -LABEL_SPACING / 2
    for name in sorted(ends, key=lambda name: -ends[name][1]):
        start, end = (round(100 * (high - value) / (high - low), 2) for value in ends[name])
        # Labels keep apart, and leave room for those below.
        label = min(
            max(end, label + LABEL_SPACING), 100 - LABEL_SPACING * (len(ends) - len(lines) - 1)
        )
        lines.append(Line(name, start, end, label))
    return Lines(lines, low, high)


def _ends(model: ModelStatistics) -> tuple[float, float]:
    slope = (model.u80 - model.u65) / (U80 - U65)
    return model.u65 + slope * (THETA_MIN - U65), model.u65 + slope * (THETA_MAX - U65)
