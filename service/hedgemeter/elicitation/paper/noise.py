"""How people err: the chance of each reply, for a range of respondents.

A respondent compares θ with the threshold, with noise from a θ that *wobbles* and from
*misjudging* each row, which matters more the blunter the batch is. Within a *band* of the
threshold they call it a tie. Now and then they *slip*, and reply without regard to the question.
A *clicker* always does that.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.paper.utility import THETA_MAX, THETA_MIN

CELLS = 200
CELL = (THETA_MAX - THETA_MIN) / CELLS
EDGES = np.linspace(THETA_MIN, THETA_MAX, CELLS + 1).round(6)
THETAS = ((EDGES[:-1] + EDGES[1:]) / 2).round(6)

GRADES = 6
SHARPEST, GRADE_RATIO = 1.2, 1.6
GRADE_LIMITS = SHARPEST * GRADE_RATIO ** (np.arange(GRADES - 1) + 0.5)
BLUNTEST = SHARPEST * GRADE_RATIO ** (GRADES - 0.5)

DECISIVE, TIE, CAUTIOUS = range(3)
"""The replies: for the side that is better at a low θ, for neither, or for the other side."""

# Each trait's values, with their prior probabilities.
WOBBLES = {0.04: 0.4, 0.115: 0.3, 0.3: 0.3}
MISJUDGEMENTS = {0.005: 0.5, 0.035: 0.5}
SLIPS = {0.03: 0.5, 0.2: 0.5}
BANDS = {0.0: 0.7, 0.12: 0.25, 0.35: 0.05}
SLIPPED_REPLIES = np.array([0.48, 0.04, 0.48])

CLICKER_REPLIES = np.array([[0.495, 0.01, 0.495], [1 / 3, 1 / 3, 1 / 3]])
"""Some who click at random use the tie button, and some do not."""
CLICKER_PRIOR = np.array([0.025, 0.025])

LOGISTIC_SCALE = math.sqrt(3) / math.pi


class Cuts(NamedTuple):
    """n questions that could be asked, in ascending order of threshold."""

    thresholds: Floats
    grades: Ints
    """How blunt each is, as `grade` counts."""


def grade(bluntness: Floats) -> Ints:
    """Bluntness on a short scale, so that every likelihood can be tabulated."""
    return GRADE_LIMITS.searchsorted(bluntness)


def _tabulate() -> list[Floats]:
    traits = np.array(list(product(*(t.items() for t in (WOBBLES, MISJUDGEMENTS, SLIPS, BANDS)))))
    wobble, misjudgement, slip, band = traits[:, :, 0].T
    prior = traits[:, :, 1].prod(axis=1) * (1 - CLICKER_PRIOR.sum())
    bluntness = (SHARPEST * GRADE_RATIO ** np.arange(GRADES))[:, None, None]
    offsets = (np.arange(-CELLS, CELLS)[:, None] + 0.5) * CELL
    scale = LOGISTIC_SCALE * np.hypot(wobble, misjudgement * bluntness)
    cautious = (1 + np.tanh((offsets - band) / (2 * scale))) / 2
    decisive = cautious[:, ::-1]
    meant = np.stack([decisive, np.maximum(1 - decisive - cautious, 0), cautious], axis=1)
    slipped = SLIPPED_REPLIES[:, None] * slip
    replies = meant * (1 - slip) + slipped[:, None]
    check_replies = (np.arange(3) == CAUTIOUS)[:, None] * (1 - slip) + slipped
    return [table.astype(np.float32) for table in (prior, replies, check_replies)]


PRIOR, REPLIES, CHECK_REPLIES = _tabulate()
"""For the R respondents who pay attention:

PRIOR: (R,) how likely each is.
REPLIES: (GRADES, 3, 2 × CELLS, R) the chance of each reply, by θ less the threshold.
CHECK_REPLIES: (3, R) the same when the cautious side is plainly better.
"""
