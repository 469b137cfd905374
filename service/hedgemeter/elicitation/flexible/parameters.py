"""A person is a point in the unit cube, and the prior is uniform on it.

Each coordinate is the quantile of one trait, so a sampler can move in the cube without knowing what
the traits are. `people` are always (dimensions, N): the `Trait`s, then a coordinate for the miss of
each class, then one for its alarm. `prior` turns them into costs, and `response` into habits.
"""

import math
from enum import IntEnum, auto

import numpy as np
from numpy.typing import ArrayLike

from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.flexible.tuning import Span


class Trait(IntEnum):
    PAIR = 0
    GROWTH = auto()
    POWER = auto()
    CEILING = auto()
    CAPPED = auto()
    CLIFF = auto()
    HARM = auto()
    HARM_LEVEL = auto()
    EMPTY = auto()
    GRADED = auto()
    SPREAD = auto()
    ITEMISED = auto()
    LINKED = auto()
    STRUCTURE = auto()
    """Whether the groups or the order matter. The next three say how."""
    NEARNESS = auto()
    DISTANCE = auto()
    DIRECTION = auto()
    NOISE = auto()
    LAPSES = auto()
    HESITATION = auto()
    COUNTING = auto()
    NUMBNESS = auto()
    WOBBLE = auto()


class Growth(IntEnum):
    """How handling grows with the size of a list."""

    PAPER = 0
    SATURATING = auto()
    POWER = auto()
    FLAT = auto()


class Harm(IntEnum):
    """What a wrong list costs."""

    A_MISS = 0
    UNDER_A_MISS = auto()
    HANDLING_AND_A_MISS = auto()
    HANDLING_AND_PART = auto()


def pick(quantiles: Floats, chances: ArrayLike, rows: Ints) -> Ints:
    """The case that each person falls in, by their own row of a table of the cases' chances."""
    limits = np.transpose(chances)[:-1].cumsum(axis=0, dtype=np.float32).take(rows, axis=1)
    return np.asarray((quantiles > limits).sum(axis=0, dtype=np.int8))


def uniform(quantiles: Floats, span: Span) -> Floats:
    return span[0] + (span[1] - span[0]) * quantiles


def log_uniform(quantiles: Floats, span: Span) -> Floats:
    return np.asarray(span[0] * np.exp(math.log(span[1] / span[0]) * quantiles))


def piecewise(quantiles: Floats, knots: tuple[float, ...], values: tuple[float, ...]) -> Floats:
    return np.interp(quantiles, knots, values).astype(np.float32)


def often_one(quantiles: Floats, span: Span) -> Floats:
    """Exactly 1 for half of people, and for the others uniform."""
    below = (1 - span[0]) / (span[1] - span[0]) / 2
    spread = np.minimum(quantiles, below) + np.maximum(quantiles - below - 0.5, 0)
    return uniform(2 * spread, span)


def upper_tail(quantiles: Floats, chance: float | Floats) -> Floats:
    """For a trait that few have: the quantile among those who have it, and 0 for all others."""
    return np.asarray(np.maximum(quantiles - (1 - chance), 0) / (chance + 1e-9))


def normal(quantiles: Floats) -> Floats:
    """Nearly standard normal, by a trimmed logistic, whose quantiles are cheap."""
    return np.asarray(0.58 * np.log((quantiles + 0.002) / (1.002 - quantiles)))
