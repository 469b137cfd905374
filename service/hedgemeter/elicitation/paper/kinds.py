"""Kinds of instance. Two instances are of one kind if two models have the same outcomes on both.

A kind is a number, `OUTCOMES * first + second`, for the outcomes of the first and second model.
"""

import math

import numpy as np

from hedgemeter.elicitation.paper.utility import lines

LARGEST_SET = 5
"""Questions show no larger set. One is hard to read, and the formula is least trustworthy there."""

OUTCOMES = LARGEST_SET + 1
KINDS = OUTCOMES * OUTCOMES

UNIT = math.lcm(*range(1, OUTCOMES)) ** 2
"""Counted in 1/UNIT of a right singleton, every utility is whole, so thresholds are exact."""

FIRST, SECOND = np.divmod(np.arange(KINDS), OUTCOMES)
MIRROR = OUTCOMES * SECOND + FIRST
"""The kind that an instance has when the models swap sides."""

INTERCEPT, SLOPE = (
    np.rint((part[FIRST] - part[SECOND]) * UNIT).astype(np.int64)
    for part in lines(np.arange(OUTCOMES))
)
"""By how much the first model leads on an instance of each kind, as a line in θ."""

FIRST_WINS = INTERCEPT + SLOPE > 0
SECOND_WINS = FIRST_WINS[MIRROR]

LABELS = np.maximum(FIRST, 1) + np.maximum(SECOND, 1)
"""How many labels a row of each kind has, if a wrong set is a singleton."""


def kind(first: int, second: int) -> int:
    """The kind of an instance on which two models have these outcomes."""
    return OUTCOMES * first + second
